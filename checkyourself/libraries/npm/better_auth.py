"""Better Auth. Its endpoints check for themselves the session that they are given."""

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.guards import SIGNED_IN, UNGUARDED
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import fields_in, object_of, text
from checkyourself.dataflow.sources import STORED_SESSION, request_value, session
from checkyourself.dataflow.values import NONE, Value
from checkyourself.libraries import externals, sessions


def _permission(call: Call) -> Value:
    """It answers with an object either way. Given headers, it throws for a stranger."""
    asked = call.pick("body.permissions|body.permission") or NONE
    rights = (
        f"{name}:{one}" for name, part in fields_in(asked) for one in authorisation.labels_of(part)
    )
    if call.option("headers"):
        sessions.require(call)
    granted = sessions.permitted(call._replace(arguments=tuple(map(text, rights))))
    return object_of((("success", granted), ("error", NONE)))


def _api_key(call: Call) -> Value:
    call.record(Action.GUARD)
    return object_of(
        (("valid", session()), ("key", session("key")), ("error", condition(UNGUARDED, SIGNED_IN)))
    )


def _for_caller(call: Call) -> Value | None:
    return externals.plain(call) if call.option("headers") else None


LIBRARY = Library(
    "import { betterAuth } from 'better-auth'\nimport { getSessionCookie } from "
    "'better-auth/cookies'\nconst auth = betterAuth({ secret: process.env.AUTH_SECRET })",
    Model(
        "**.api.getSession",
        sessions.read,
        "auth.api.getSession({ headers: request.headers })",
        "if:sign-in !opaque",
        is_async=True,
    ),
    Model(
        "**.api.{hasPermission,userHasPermission}",
        _permission,
        "auth.api.hasPermission({ headers, body: { permissions: { note: ['delete'] } } }).success",
        "if:permission passed:sign-in",
    ),
    Model(
        "**.api.verifyApiKey",
        _api_key,
        "auth.api.verifyApiKey({ body: input }).valid",
        "if:sign-in",
    ),
    Model(
        "**.api.signIn{Email,Username}",
        sessions.sign_in,
        "auth.api.signInEmail({ body: input })",
        "password-test",
    ),
    Model(
        "**.api.signUpEmail",
        sessions.sign_up,
        "auth.api.signUpEmail({ body: input }).user",
        "gives:Session",
    ),
    Model(
        "**.api.*",
        _for_caller,
        "auth.api.updateUser({ headers: request.headers, body: input })",
        "!opaque",
    ),
    Model(
        "cookies.getSessionCookie",
        lambda _: request_value(STORED_SESSION),
        "getSessionCookie(request)",
        "gives:input !if:sign-in",
    ),
)
