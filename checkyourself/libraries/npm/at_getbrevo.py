"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { TransactionalEmailsApi } from '@getbrevo/brevo'",
    Model(
        "**.sendTransacEmail",
        services.message,
        "new TransactionalEmailsApi().sendTransacEmail({ to: input.to })",
        "message to=input",
    ),
)
