"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from sendgrid.helpers.mail import Mail",
    Model("**.Mail", services.message, "Mail(to_emails=input.to)", "message to_emails=input"),
)
