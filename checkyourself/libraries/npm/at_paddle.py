"""Paddle."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import { Paddle } from '@paddle/paddle-node-sdk'",
    Model(
        "**.webhooks.unmarshal",
        sessions.signature,
        "new Paddle(key).webhooks.unmarshal(input, key, signature)",
        "passed:signature",
    ),
    Model("**", payments.provider, "new Paddle(key).subscriptions.cancel(input.id)", "billing"),
)
