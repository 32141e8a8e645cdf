"""Appwrite for servers."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import appwrite

LIBRARY = Library(
    "import { Account } from 'node-appwrite'",
    *appwrite.LIBRARY.models,
)
