"""Razorpay."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import Razorpay from 'razorpay'",
    Model(
        "**.validate{WebhookSignature,PaymentVerification}",
        sessions.signature_verdict,
        "Razorpay.validateWebhookSignature(input, signature, key)",
        "if:signature !passed:signature",
    ),
    Model(
        "**",
        payments.provider,
        "new Razorpay({}).orders.create({ amount: input.amount })",
        "charge amount=input",
    ),
)
