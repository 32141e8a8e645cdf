"""JSON web tokens."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "import { jwtVerify, decodeJwt } from 'jose'",
    Model(
        "**.{jwtVerify,jwtDecrypt}",
        sessions.require,
        "jwtVerify(input.token, key)",
        "passed:sign-in",
        is_async=True,
    ),
    Model("**.decodeJwt", sessions.decode, "decodeJwt(input.token)", "unverified-token"),
    Model(
        "**.SignJWT.**.sign",
        minting.signed,
        "new (await import('jose')).SignJWT(input).sign(key)",
        "gives:minted",
    ),
)
