"""Sign-in for Remix."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Authenticator } from 'remix-auth'",
    Model(
        "**.isAuthenticated",
        sessions.read,
        "new Authenticator(store).isAuthenticated(request)",
        "if:sign-in",
        is_async=True,
    ),
)
