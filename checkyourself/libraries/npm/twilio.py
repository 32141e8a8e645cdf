"""Text messages and calls."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import services, sessions

LIBRARY = Library(
    "import twilio from 'twilio'",
    Model(
        "**.{messages,calls}.create",
        services.message,
        "twilio(id, key).messages.create({ to: input.to })",
        "message to=input",
    ),
    Model(
        "**.validate*Request*",
        sessions.signature_verdict,
        "twilio.validateRequest(key, signature, link, input)",
        "if:signature !passed:signature",
    ),
    Middleware("webhook", Admits.SIGNED, "twilio.webhook()", "passed:signature"),
)
