"""Password hashes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from passlib.context import CryptContext",
    Model(
        "**.verify{,_and_update}",
        sessions.password,
        "CryptContext().verify(input.password, stored)",
        "if:token",
    ),
)
