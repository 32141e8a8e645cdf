"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { Resend } from 'resend'",
    Model(
        "Resend.{emails,batch}.send",
        services.message,
        "new Resend(key).emails.send({ to: input.to })",
        "message to=input",
    ),
)
