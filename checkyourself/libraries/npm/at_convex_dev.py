"""Convex's sign-in."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { getAuthUserId } from '@convex-dev/auth/server'",
    Model(
        "**.{getAuthUserId,getUserId,isAuthenticated,safeGetAuthUser}",
        sessions.read,
        "getAuthUserId(request)",
        "if:sign-in",
        is_async=True,
    ),
    Model(
        "**.getAuthUser",
        sessions.require,
        "(await import('@convex-dev/better-auth')).createClient().getAuthUser(request)",
        "passed:sign-in",
        is_async=True,
    ),
)
