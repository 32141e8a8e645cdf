"""Stack Auth."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { StackServerApp } from '@stackframe/stack'",
    Model(
        "**.getUser",
        sessions.read,
        "new StackServerApp({}).getUser({ or: 'redirect' })",
        "passed:sign-in",
        is_async=True,
    ),
)
