"""Middleware that verifies a token."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import jwt from 'koa-jwt'",
    Middleware("default", Admits.SIGNED_IN, "jwt({ secret })", "passed:sign-in"),
)
