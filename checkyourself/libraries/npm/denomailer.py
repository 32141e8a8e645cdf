"""Mail for Deno."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { SMTPClient } from 'https://deno.land/x/denomailer/mod.ts'",
    Model(
        "SMTPClient.send",
        services.message,
        "new SMTPClient({}).send({ to: input.to })",
        "message to=input",
    ),
)
