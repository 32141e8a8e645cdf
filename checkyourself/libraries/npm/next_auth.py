"""Auth.js for Next.js."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import NextAuth, { getServerSession } from 'next-auth'\nimport { getToken } from "
    "'next-auth/jwt'",
    Model(
        "**.{getServerSession,unstable_getServerSession} {,NextAuth.}auth jwt.getToken",
        sessions.read,
        "getServerSession()",
        "if:sign-in !passed:sign-in",
        is_async=True,
    ),
    Middleware("**", Admits.ANYONE, "NextAuth({}).auth", "!guard"),
)
