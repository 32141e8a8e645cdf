"""Better Auth."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { betterAuth } from 'better-auth'\nconst auth = betterAuth({ secret: "
    "process.env.AUTH_SECRET })",
    Model(
        "**.api.getSession",
        sessions.read,
        "auth.api.getSession({ headers: request.headers })",
        "if:sign-in !opaque",
        is_async=True,
    ),
)
