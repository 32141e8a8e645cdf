"""Square."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import { SquareClient } from 'square'",
    Model("**", payments.provider, "new SquareClient({}).refunds.refundPayment(input)", "billing"),
)
