"""Auth0."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Auth0Client } from '@auth0/nextjs-auth0/server'",
    Model(
        "**.{getSession,getUser}",
        sessions.read,
        "new Auth0Client().getSession()",
        "if:sign-in !passed:sign-in",
    ),
    Middleware(
        "**.with{Api,Page}AuthRequired",
        Admits.SIGNED_IN,
        "new Auth0Client().withApiAuthRequired",
        "passed:sign-in",
    ),
)
