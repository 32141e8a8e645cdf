"""Node's buffers."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { Buffer } from 'node:buffer'",
    Model("Buffer.{from,concat}", builtins.unchanged, "Buffer.from(input.text)", "gives:input"),
)
