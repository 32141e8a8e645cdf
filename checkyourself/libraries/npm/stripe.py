"""Stripe."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import Stripe from 'stripe'\nconst stripe = new Stripe(process.env.STRIPE_KEY)",
    Model(
        "**.{constructEvent,parseThinEvent,parseEventNotification}",
        sessions.signature,
        "stripe.webhooks.constructEvent(input, signature, key)",
        "passed:signature",
    ),
    Model(
        "**.constructEventAsync",
        sessions.signature,
        "stripe.webhooks.constructEventAsync(input, signature, key)",
        "passed:signature",
        is_async=True,
    ),
    Model(
        "**",
        payments.provider,
        "stripe.refunds.create({ charge: input.id })",
        "billing refunds.create charge=input",
    ),
)
