"""Ids."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting

LIBRARY = Library(
    "import { nanoid } from 'nanoid'",
    Model("nanoid", minting.random(), "nanoid()", "gives:minted"),
)
