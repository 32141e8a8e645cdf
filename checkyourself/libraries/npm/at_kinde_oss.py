"""Kinde."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { getKindeServerSession } from '@kinde-oss/kinde-auth-nextjs/server'",
    Model(
        "**.{getUser,isAuthenticated,withAuth}",
        sessions.read,
        "getKindeServerSession().getUser()",
        "if:sign-in",
        is_async=True,
    ),
)
