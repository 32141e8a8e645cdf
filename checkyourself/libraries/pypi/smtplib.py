"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import smtplib",
    Model(
        "*.{sendmail,send_message}",
        services.message,
        "smtplib.SMTP(host).send_message(input)",
        "message",
    ),
)
