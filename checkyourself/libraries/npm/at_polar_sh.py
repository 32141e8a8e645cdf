"""Polar."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import { Polar } from '@polar-sh/sdk'\nimport { validateEvent } from '@polar-sh/sdk/webhooks'",
    Model(
        "**.validateEvent",
        sessions.signature,
        "validateEvent(input, headers, key)",
        "passed:signature",
    ),
    Model("**", payments.provider, "new Polar({}).refunds.create(input)", "billing"),
)
