"""Hono's other middleware."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import schemas

LIBRARY = Library(
    "import { otel } from '@hono/otel'",
    Model(
        "z.**", schemas.builder, "(await import('@hono/zod-openapi')).z.string()", "gives:Schema"
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "otel()", "!guard"),
)
