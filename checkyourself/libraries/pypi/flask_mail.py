"""Mail."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from flask_mail import Message",
    Model(
        "Message",
        services.message,
        "Message('Hi', recipients=[input.to])",
        "message recipients=input",
    ),
)
