"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import mail from '@sendgrid/mail'",
    Model(
        "**.{send,sendMultiple}",
        services.message,
        "mail.send({ to: input.to })",
        "message to=input",
    ),
)
