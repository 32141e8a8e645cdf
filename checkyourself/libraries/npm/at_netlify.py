"""Netlify's wrappers of functions."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { stream } from '@netlify/functions'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "stream", "!guard"),
)
