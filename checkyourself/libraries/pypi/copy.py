"""Copies."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import copy",
    Model("copy deepcopy", builtins.unchanged, "copy.deepcopy(input)", "gives:input"),
)
