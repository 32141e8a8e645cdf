"""Ids."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import uuid",
    Model("UUID", builtins.typed, "uuid.UUID(input.id)", "gives:typed"),
)
