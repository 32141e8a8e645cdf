"""Verifies Discord's requests."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { verifyKey, verifyKeyMiddleware } from 'discord-interactions'",
    Model(
        "verifyKey",
        sessions.signature_verdict,
        "verifyKey(input.text, input.signature, time, key)",
        "if:signature !passed:signature",
    ),
    Middleware(
        "verifyKeyMiddleware", Admits.SIGNED, "verifyKeyMiddleware(key)", "passed:signature"
    ),
)
