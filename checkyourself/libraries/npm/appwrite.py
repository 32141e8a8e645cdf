"""Appwrite."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Account } from 'appwrite'",
    Model(
        "Account.get",
        sessions.require,
        "new Account(client).get()",
        "passed:sign-in",
        is_async=True,
    ),
)
