"""Middleware that verifies a token."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { auth } from 'express-oauth2-jwt-bearer'",
    Middleware("auth requiredScopes", Admits.SIGNED_IN, "auth({})", "passed:sign-in"),
)
