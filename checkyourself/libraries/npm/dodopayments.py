"""Dodo Payments."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import DodoPayments from 'dodopayments'",
    Model("**", payments.provider, "new DodoPayments({}).refunds.create(input)", "billing"),
)
