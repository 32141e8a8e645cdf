"""Mollie."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import payments

LIBRARY = Library(
    "import { createMollieClient } from '@mollie/api-client'",
    Model("**", payments.provider, "createMollieClient({}).orders.create(input)", "charge"),
)
