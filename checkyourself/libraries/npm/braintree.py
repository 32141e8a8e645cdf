"""Braintree."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import braintree from 'braintree'",
    Model(
        "**",
        payments.provider,
        "new braintree.BraintreeGateway({}).transaction.sale(input)",
        "charge",
    ),
)
