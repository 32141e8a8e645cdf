"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { ServerClient } from 'postmark'",
    Model(
        "**.sendEmail*",
        services.message,
        "new ServerClient(key).sendEmail({ To: input.to })",
        "message To=input",
    ),
)
