"""Node's query strings."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { parse } from 'node:querystring'",
    Model("parse", builtins.parsed, "parse(input.text)", "gives:input"),
)
