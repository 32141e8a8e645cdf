"""Signed text."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "from itsdangerous import URLSafeSerializer",
    Model(
        "**.{loads,unsign}",
        sessions.unsealed,
        "URLSafeSerializer(key).loads(input.token)",
        "passed:token",
    ),
    Model("**.dumps", minting.signed, "URLSafeSerializer(key).dumps(input.email)", "gives:minted"),
)
