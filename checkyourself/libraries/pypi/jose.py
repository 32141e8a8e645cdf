"""python-jose."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "import os\nfrom jose import jwt",
    Model(
        "jwt.{decode,get_unverified_claims}",
        sessions.decode,
        "jwt.get_unverified_claims(input.token)",
        "unverified-token",
    ),
    Model(
        "jwt.encode",
        minting.signed,
        "jwt.encode(input, os.environ['JWT_SECRET'])",
        "gives:minted !opaque",
    ),
)
