"""Middleware that reads the session."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import session from 'express-session'",
    Middleware("**", Admits.ANYONE, "session({})", "!guard"),
)
