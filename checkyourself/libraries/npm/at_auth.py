"""Auth.js for other frameworks."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { ExpressAuth, getSession } from '@auth/express'",
    Model("getSession", sessions.read, "getSession(request, {})", "if:sign-in", is_async=True),
    Middleware("**", Admits.ANYONE, "ExpressAuth({})", "!guard"),
)
