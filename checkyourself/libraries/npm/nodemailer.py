"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import nodemailer from 'nodemailer'",
    Model(
        "**.sendMail",
        services.message,
        "nodemailer.createTransport({}).sendMail({ to: input.to })",
        "message to=input",
    ),
)
