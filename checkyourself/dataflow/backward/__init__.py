"""Queries that start at one expression: where its value comes from, and who runs a function.

They read only what the answer needs, where the interpreter runs all that an entry point reaches.
They know no library and no language: `Flows` says how values pass through calls.
"""
