"""Signatures."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import nacl from 'tweetnacl'",
    Model(
        "sign.detached.verify",
        sessions.signature_verdict,
        "nacl.sign.detached.verify(input.text, input.signature, key)",
        "if:signature !passed:signature",
    ),
)
