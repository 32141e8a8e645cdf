"""Verifies Cognito's tokens."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { CognitoJwtVerifier } from 'aws-jwt-verify'",
    Model(
        "**.verify",
        sessions.require,
        "CognitoJwtVerifier.create({}).verify(input.token)",
        "passed:sign-in",
        is_async=True,
    ),
)
