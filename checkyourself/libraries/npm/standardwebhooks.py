"""Verifies webhooks."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import svix

LIBRARY = Library(
    "import { Webhook } from 'standardwebhooks'",
    *svix.LIBRARY.models,
)
