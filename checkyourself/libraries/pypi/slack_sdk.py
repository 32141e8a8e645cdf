"""Slack."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from slack_sdk.signature import SignatureVerifier",
    Model(
        "**.SignatureVerifier.is_valid{,_request}",
        sessions.signature_verdict,
        "SignatureVerifier(key).is_valid_request(input, {})",
        "if:signature !passed:signature",
    ),
)
