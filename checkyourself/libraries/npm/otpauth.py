"""One-time codes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import { TOTP } from 'otpauth'",
    Model("{TOTP,HOTP}.validate", sessions.password, "new TOTP({}).validate(input)", "if:token"),
)
