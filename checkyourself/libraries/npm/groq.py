"""Marks text as one of Sanity's queries."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import groq from 'groq'",
    Model("default defineQuery", builtins.unchanged, 'groq`*[_type == "note"]`', "gives:Text"),
)
