"""WorkOS's AuthKit."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { withAuth } from '@workos-inc/authkit-nextjs'",
    Model(
        "withAuth getUser",
        sessions.container,
        "withAuth({ ensureSignedIn: true })",
        "passed:sign-in",
    ),
)
