"""Verifies the queue's requests."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { Receiver } from '@upstash/qstash'\nimport { verifySignatureAppRouter } "
    "from '@upstash/qstash/nextjs'",
    Model(
        "Receiver.verify",
        sessions.signature,
        "new Receiver({}).verify(input)",
        "passed:signature",
        is_async=True,
    ),
    Middleware("*.verifySignature*", Admits.SIGNED, "verifySignatureAppRouter", "passed:signature"),
)
