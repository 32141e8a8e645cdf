"""Signed text."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from itsdangerous import URLSafeSerializer",
    Model(
        "**.{loads,unsign}",
        sessions.unsealed,
        "URLSafeSerializer(key).loads(input.token)",
        "passed:token",
    ),
)
