"""Ids."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, minting

LIBRARY = Library(
    "import uuid",
    Model("UUID", builtins.typed, "uuid.UUID(input.id)", "gives:typed"),
    Model("uuid4", minting.random(), "uuid.uuid4()", "gives:minted"),
)
