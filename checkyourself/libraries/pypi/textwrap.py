"""Indented text."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import textwrap",
    Model("dedent", builtins.unchanged, "textwrap.dedent(input.text)", "gives:input"),
)
