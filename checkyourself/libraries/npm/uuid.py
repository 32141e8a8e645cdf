"""Ids."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting

LIBRARY = Library(
    "import { v4 } from 'uuid'",
    Model("v4", minting.random(), "v4()", "gives:minted"),
)
