"""Stripe."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import stripe",
    Model(
        "**.{construct_event,parse_event_notification,verify_header}",
        sessions.signature,
        "stripe.Webhook.construct_event(input, signature, key)",
        "passed:signature",
    ),
    Model(
        "**",
        payments.provider,
        "stripe.Refund.create(charge=input.id)",
        "billing Refund.create charge=input",
    ),
)
