"""Razorpay."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments, sessions

LIBRARY = Library(
    "import razorpay",
    Model(
        "**.verify_*signature",
        sessions.signature,
        "razorpay.Client().utility.verify_payment_signature(input)",
        "passed:signature",
    ),
    Model("**", payments.provider, "razorpay.Client().order.create(input)", "charge"),
)
