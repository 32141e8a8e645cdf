"""Streams."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import io",
    Model("BytesIO", builtins.unchanged, "io.BytesIO(input.file)", "gives:input"),
)
