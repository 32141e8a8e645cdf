"""python-jose."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals, sessions

LIBRARY = Library(
    "import os\nfrom jose import jwt",
    Model(
        "jwt.{decode,get_unverified_claims}",
        sessions.decode,
        "jwt.get_unverified_claims(input.token)",
        "unverified-token",
    ),
    Model("jwt.encode", externals.plain, "jwt.encode(input, os.environ['JWT_SECRET'])", "!opaque"),
)
