"""Lucia."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Lucia } from 'lucia'",
    Model(
        "Lucia.validateSession",
        sessions.container,
        "new Lucia(adapter).validateSession(input.id)",
        "gives:Session !if:sign-in",
    ),
)
