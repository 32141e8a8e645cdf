"""Passkeys."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.shapes import object_of
from checkyourself.libraries import externals, sessions

LIBRARY = Library(
    "import { verifyAuthenticationResponse } from '@simplewebauthn/server'",
    Model(
        "verify{Authentication,Registration}Response",
        lambda call: object_of((("verified", sessions.password(call)),), (externals.plain(call),)),
        "verifyAuthenticationResponse(input).verified",
        "if:token",
    ),
)
