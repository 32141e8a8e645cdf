"""PyJWT."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "import os, jwt",
    Model("decode", sessions.decode, "jwt.decode(jwt=input.token, key=key)", "passed:sign-in"),
    Model(
        "encode",
        minting.signed,
        "jwt.encode(input, os.environ['JWT_SECRET'])",
        "gives:minted !opaque",
    ),
)
