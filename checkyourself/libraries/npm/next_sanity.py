"""Sanity for Next.js."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins
from checkyourself.libraries.npm import at_sanity_client

LIBRARY = Library(
    "import { createClient, groq } from 'next-sanity'\nconst client = createClient({ "
    "token: process.env.SANITY_TOKEN })",
    *at_sanity_client.LIBRARY.models,
    Model(
        "groq defineQuery",
        builtins.unchanged,
        'client.fetch(groq`*[_type == "note"]`)',
        "read note",
    ),
)
