"""Text messages and calls."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services, sessions

LIBRARY = Library(
    "from twilio.rest import Client\nfrom twilio.request_validator import RequestValidator",
    Model(
        "**.{messages,calls}.create",
        services.message,
        "Client().messages.create(to=input.to)",
        "message to=input",
    ),
    Model(
        "**.RequestValidator.validate",
        sessions.signature_verdict,
        "RequestValidator(key).validate(link, input, signature)",
        "if:signature !passed:signature",
    ),
)
