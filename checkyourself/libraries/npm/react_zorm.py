"""Forms."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { parseFormAny } from 'react-zorm'",
    Model("parseFormAny", builtins.unchanged, "parseFormAny(input)", "gives:input"),
)
