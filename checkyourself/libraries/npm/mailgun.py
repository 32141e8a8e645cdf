"""Mail, through mailgun.js."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import Mailgun from 'mailgun.js'",
    Model(
        "**.messages.create",
        services.message,
        "new Mailgun(FormData).client({}).messages.create('site', { to: input.to })",
        "message to=input",
    ),
)
