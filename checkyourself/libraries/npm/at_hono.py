"""Hono's other middleware."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { otel } from '@hono/otel'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "otel()", "!guard"),
)
