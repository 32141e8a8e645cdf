"""Verifies webhooks."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from svix.webhooks import Webhook",
    Model(
        "**.Webhook.verify",
        sessions.signature,
        "Webhook(key).verify(input, {})",
        "passed:signature",
    ),
)
