"""Knex."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import supabase

LIBRARY = Library(
    "import knex from 'knex'\nconst db = knex({})",
    Model(
        "default knex",
        lambda call: supabase.from_table(call) if call.argument(0).constant else None,
        "db('notes').where('id', input.id).del()",
        "delete notes id=input",
    ),
)
