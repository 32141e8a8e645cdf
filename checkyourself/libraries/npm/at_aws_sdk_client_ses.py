"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { SendEmailCommand } from '@aws-sdk/client-ses'",
    Model(
        "SendEmailCommand",
        services.message,
        "new SendEmailCommand({ Destination: input.to })",
        "message Destination=input",
    ),
)
