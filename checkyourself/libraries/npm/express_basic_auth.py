"""Middleware that asks for a password."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import ask from 'express-basic-auth'",
    Middleware("default", Admits.SIGNED_IN, "ask({ users })", "passed:sign-in"),
)
