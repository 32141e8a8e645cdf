"""Signatures."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from nacl.signing import VerifyKey",
    Model(
        "**.verify",
        sessions.signature,
        "VerifyKey(key).verify(input.text, input.signature)",
        "passed:signature",
    ),
)
