"""Verifies webhooks."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Webhook } from 'svix'",
    Model(
        "Webhook.verify",
        sessions.signature,
        "new Webhook(key).verify(input, {})",
        "passed:signature",
    ),
)
