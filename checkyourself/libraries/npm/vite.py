"""Vite's development server."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { createServer } from 'vite'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "(await createServer()).middlewares", "!guard"),
)
