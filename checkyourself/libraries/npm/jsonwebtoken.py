"""JSON web tokens."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "import jwt from 'jsonwebtoken'",
    Model("verify", sessions.require, "jwt.verify(input.token, key)", "passed:sign-in"),
    Model("decode", sessions.decode, "jwt.decode(input.token)", "unverified-token"),
    Model(
        "sign", minting.signed, "jwt.sign(input, process.env.JWT_SECRET)", "gives:minted !opaque"
    ),
)
