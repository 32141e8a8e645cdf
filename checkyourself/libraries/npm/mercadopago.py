"""Mercado Pago."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import { Preference } from 'mercadopago'",
    Model("**", payments.provider, "new Preference(client).create({ body: input })", "charge"),
)
