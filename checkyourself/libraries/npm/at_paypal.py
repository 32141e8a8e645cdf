"""PayPal."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import paypal from '@paypal/checkout-server-sdk'",
    Model("**", payments.provider, "new paypal.orders.OrdersGetRequest(input.id)", "confirm"),
)
