"""Vercel's helpers."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { waitUntil } from '@vercel/functions'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "waitUntil", "!guard"),
)
