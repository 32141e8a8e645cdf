"""Quoting for a shell."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import shlex",
    Model("quote", builtins.typed, "shlex.quote(input.name)", "gives:typed"),
)
