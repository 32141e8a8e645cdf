"""Remix's responses."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import react_router

LIBRARY = Library(
    "import { createCookieSessionStorage, data, redirect } from '@remix-run/node'",
    *react_router.LIBRARY.models,
)
