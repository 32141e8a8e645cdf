"""Middleware that verifies a token."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { expressjwt } from 'express-jwt'",
    Middleware("default expressjwt", Admits.SIGNED_IN, "expressjwt({ secret })", "passed:sign-in"),
)
