"""Middleware that signs users in."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { auth } from 'express-openid-connect'",
    Middleware("auth requiresAuth", Admits.SIGNED_IN, "auth({})", "passed:sign-in"),
)
