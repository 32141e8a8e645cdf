"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import resend",
    Model(
        "{Emails,Batch}.send",
        services.message,
        "resend.Emails.send({'to': input.to})",
        "message to=input",
    ),
)
