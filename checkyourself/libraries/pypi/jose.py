"""python-jose."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from jose import jwt",
    Model(
        "jwt.{decode,get_unverified_claims}",
        sessions.decode,
        "jwt.get_unverified_claims(input.token)",
        "unverified-token",
    ),
)
