"""PyJWT."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "import jwt",
    Model("decode", sessions.decode, "jwt.decode(input.token, key)", "passed:sign-in"),
)
