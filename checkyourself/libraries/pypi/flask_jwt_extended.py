"""Tokens for Flask."""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware, Model
from checkyourself.dataflow.sources import session
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "import flask_jwt_extended as jwt",
    Model(
        "get_jwt get_jwt_identity get_current_user",
        sessions.read,
        "jwt.get_jwt_identity()",
        "if:sign-in !passed:sign-in",
    ),
    Model(
        "verify_jwt_in_request", sessions.require, "jwt.verify_jwt_in_request()", "passed:sign-in"
    ),
    Attribute("current_user", lambda _: session("user"), "jwt.current_user", "gives:Session"),
    Middleware("jwt_required", Admits.SIGNED_IN, "jwt.jwt_required()", "passed:sign-in"),
    Model(
        "create_{access,refresh}_token",
        minting.signed,
        "jwt.create_access_token(input.id)",
        "gives:minted",
    ),
)
