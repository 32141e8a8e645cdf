"""File paths."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import pathlib",
    Model("Path", builtins.joined_path, "pathlib.Path('files', input.name)", "gives:input"),
)
