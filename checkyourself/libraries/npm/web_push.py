"""Push messages."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import push from 'web-push'",
    Model(
        "sendNotification",
        services.message,
        "push.sendNotification(input.to, input.text)",
        "message",
    ),
)
