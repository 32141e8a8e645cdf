"""Mail."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model

LIBRARY = Library(
    "from fastapi_mail import MessageSchema",
    Model(
        "MessageSchema",
        Does(
            Action.MESSAGE,
            named="fastapi_mail",
            keys="to=recipients",
            values="subject=subject body=body",
        ),
        "MessageSchema(recipients=[input.to])",
        "message to=input",
    ),
)
