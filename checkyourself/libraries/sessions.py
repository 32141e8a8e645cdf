"""The calls that tell who the caller is."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import (
    FROM_CALLER,
    KNOWS_TOKEN,
    PLAUSIBLE,
    SIGNED,
    SIGNED_IN,
    UNPROVEN,
    Act,
    Field,
    Origin,
    Proofs,
    Source,
)
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.values import (
    CALLABLE,
    NONE,
    UNKNOWN,
    Kind,
    Value,
    as_field,
    choices,
    condition,
    data,
    origins_of,
    primary,
    proven,
    request_value,
)
from checkyourself.libraries.call import Call, Meaning
from checkyourself.vocabulary import words

_FAILURES = frozenset(("error", "err", "is_anonymous", "isUnauthenticated"))
# Reading one of these from a missing user throws, which turns the caller away.
_OF_A_USER = frozenset(("id", "email", "uid", "sub", "_id", "claims", "role"))
# The parts of a verified user that the user can set to anything.
EDITABLE = ("user_metadata", "unsafeMetadata", "unsafe_metadata")
# A session that is itself null for a stranger, not an object with a null user.
NULLABLE = "current session"
UNVERIFIED = "unverified token"
_CALLERS = frozenset("user currentUser current_user session viewer me identity principal".split())
_names_user = words.Words("^(?:user|admin)(?:_?(?:id|name|email))?$ ^uid$ ^logged_in$")
_is_ticket = words.Words("authorization token api_?key sid session auth admin")


def session(name: str = "") -> Value:
    origins = frozenset((Origin(Source.SESSION, name),))
    return Value(Kind.SESSION, name, origins, if_true=SIGNED_IN)


def member(value: Value, name: str) -> Value:
    if name in _FAILURES:
        return condition(UNPROVEN, SIGNED_IN)
    if name == "supabase":
        return Value(Kind.EXTERNAL, "?supabase")
    return session(f"{value.text}.{name}" if value.text in EDITABLE else name)


def method(call: Call) -> Value | None:
    if call.name == "protect":
        return require(call)
    if call.name == "get" and (key := call.argument(0).constant):
        return member(call.receiver, key)
    if call.name in ("toString", "toLowerCase", "lower", "trim", "strip"):
        return call.receiver
    if call.name.startswith("redirect"):
        return Value(Kind.RESPONSE, "redirect")
    return None if call.name in ("includes", "some", "startsWith") else session(call.name)


def proven_by_reading(holder: Value, name: str) -> Proofs:
    """What `user.id` proves where `user` would be null for a stranger."""
    if name not in _OF_A_USER and not (holder.text == NULLABLE and name == "userId"):
        return UNPROVEN
    for choice in choices(holder):
        nullable = choice.kind is Kind.SESSION and choice.text not in ("session", "data")
        if not nullable and choice.kind is not Kind.LITERAL and not choice.given:
            return UNPROVEN
    return proven(holder, True) or UNPROVEN


def proven_by_key(key: Value) -> Proofs:
    """Python's `session["user_id"]` raises for a stranger."""
    return SIGNED_IN if _names_user(key.constant or "") else UNPROVEN


def is_role(value: Value) -> bool:
    return value.kind is Kind.SESSION and words.is_role_name(value.text)


def looked_up(found: Value, keys: Iterable[Value]) -> Value:
    """What unread code finds by the caller's token may well be their session."""
    sent = (origin for origin in origins_of(keys) if origin.source in FROM_CALLER)
    if any(o.name.startswith(("headers.", "cookies.")) and _is_ticket(o.last) for o in sent):
        return found._replace(if_true=PLAUSIBLE)
    return found


def as_named(name: str, value: Value) -> Value:
    """A `user` that unread code gives, with no say from the caller, may well be the caller."""
    if name in _CALLERS and value.origins and all(o.source is Source.UNREAD for o in value.origins):
        return value._replace(if_true=value.if_true | PLAUSIBLE)
    return value


def read(call: Call) -> Value | None:
    """Gives the user or nothing. It is up to the handler to turn a stranger away."""
    if any(argument.kind in CALLABLE for argument in call.arguments):
        return None
    insists = call.option("or", "ensureSignedIn", "failureRedirect")
    if insists and insists.text not in ("false", "return-null", "anonymous"):
        return require(call)
    call.record(Act.GUARD)
    return session()


def require(call: Call) -> Value:
    """Gives the user or throws."""
    call.record(Act.GUARD)
    if (done := call.arguments[-1] if call.arguments else NONE).kind in CALLABLE:
        call.apply(done, condition(UNPROVEN, SIGNED_IN), session())
        return UNKNOWN
    call.walk.prove(SIGNED_IN)
    return session()


def _decode(call: Call) -> Value:
    """Only Python's `decode` verifies, and only when it is given a key."""
    options = call.option("options")
    switch = call.option("verify") or (options and options.field("verify_signature"))
    keyed = call.site.path.endswith(".py") and (call.argument(1).origins or len(call.arguments) > 1)
    if keyed and not (switch and switch.text == "false"):
        return require(call)
    if "supabase/functions/" in call.site.path:  # The gateway has verified it.
        return read(call) or UNKNOWN
    if not call.argument(0).comes_from(*FROM_CALLER, Source.SESSION):
        return UNKNOWN
    call.record(Act.UNVERIFIED_TOKEN)
    return request_value(UNVERIFIED)


def _user_of_token(call: Call) -> Value | None:
    """Firebase's `getUser(uid)` looks anyone up, but Supabase's takes a token."""
    return None if "firebase" in call.name or "admin.auth." in call.name else read(call)


def _get_auth(call: Call) -> Value | None:
    return (
        None
        if "firebase" in call.name or call.name.startswith(("?admin", "google", "express-"))
        else read(call)
    )


def _passport(call: Call) -> Value | None:
    """With a callback, it is the callback that decides."""
    done = call.arguments[-1] if call.arguments else NONE
    if done.kind not in CALLABLE or call.walk.mode is Mode.SETUP:
        return None
    call.record(Act.GUARD)
    call.perhaps(done, UNKNOWN, session(), UNKNOWN)
    return Value(Kind.EXTERNAL, "passport.authenticate")


def _password(call: Call) -> Value:
    call.record(Act.PASSWORD_TEST)
    if (done := call.arguments[-1] if call.arguments else NONE).kind in CALLABLE:
        call.apply(done, UNKNOWN, condition(KNOWS_TOKEN, UNPROVEN))
    return condition(KNOWS_TOKEN, UNPROVEN)


def _sign_in(call: Call) -> Value:
    call.record(Act.PASSWORD_TEST)
    if call.site.path.endswith(".py") and "django" not in call.name:
        call.walk.prove(KNOWS_TOKEN)
    return session()


def _signature(call: Call) -> Value | None:
    if call.walk.mode is Mode.SETUP:
        return None
    call.record(Act.SIGNATURE_TEST)
    call.walk.prove(SIGNED)
    return data(Source.PROVIDER, "event")


def _signature_verdict(call: Call) -> Value:
    """It answers yes or no, where the others throw."""
    call.record(Act.SIGNATURE_TEST)
    return condition(SIGNED, UNPROVEN)


def _unsealed(call: Call) -> Value | None:
    """A signed or encrypted token that throws unless the server made it."""
    if not any(origin.source in FROM_CALLER for origin in origins_of(call.arguments)):
        return None
    call.record(Act.PASSWORD_TEST)
    call.walk.prove(KNOWS_TOKEN)
    return session()


def _account(call: Call) -> Value:
    call.walk.record(Act.ACCOUNT, words.snake(call.method), call.site, (), _account_fields(call))
    return Value(Kind.DATA, "", frozenset((Origin(Source.ROW, "users.account", call.site.start),)))


def _account_fields(call: Call) -> tuple[Field, ...]:
    """The first argument of most of these calls says whose account it is."""
    first = primary(call.argument(0))
    if first.kind is Kind.OBJECT or not call.arguments:
        return call.fields()
    return (
        as_field("email" if "mail" in call.method else "user_id", call.argument(0)),
        *call.fields(1),
    )


MEANINGS: tuple[Meaning, ...] = (
    (
        r"\.auth\.admin\.\w+$|clerkClient\.users\.(?:delete|update|create|ban|getUserList)\w*$"
        r"|(?:firebase.*|admin\.auth)\.(?:createUser|updateUser|deleteUsers?|listUsers"
        r"|setCustomUserClaims|createCustomToken|generate\w+Link|create_user|update_user"
        r"|delete_user|set_custom_user_claims)$",
        _account,
    ),
    (r"\.auth\.(?:getUser|getSession|getClaims|get_session)$", _user_of_token),
    (r"(?:^|\.)(?:auth|getAuth)$", _get_auth),
    (r"^passport\.authenticate$", _passport),
    (r"^remix-auth\..*\.isAuthenticated$", read),
    (r"^(?:node-)?appwrite\..*Account\.get$", require),
    (
        r"(?:^|[.?])(?:currentUser|get_current_user|(?:unstable_)?getServerSession|getSession"
        r"|getIronSession|getUserSession|validateSession|get_jwt_identity|get_jwt"
        r"|authenticateRequest|serverSupabaseUser|getLoggedInUser|getSignedCookie"
        r"|get_signed_cookie)$|^next-auth/jwt\.getToken$"
        r"|^@(?:kinde|stackframe|workos|auth0|convex).*\.(?:getUser|isAuthenticated|withAuth)$"
        r"|^django\.contrib\.auth\.get_user$|\.getUserIdentity$",
        read,
    ),
    (
        r"^jsonwebtoken\.verify$|^hono/jwt\.verify$|^djwt\.verify$|\.auth\.(?:protect|get_user)$"
        r"|(?:^|\.)(?:jwtVerify|jwtDecrypt|verifyIdToken|verify_id_token|verifySessionCookie"
        r"|verify_session_cookie|verify_jwt_in_request|verify_oauth2_token|verify_firebase_token"
        r"|requireUserSession|verifyAuthToken)$|^@clerk.*\.verifyToken$|^aws-jwt-verify.*\.verify$"
        r"|^\??jwt(?:Service)?\.verify(?:Async)?$|simplejwt.*Token$|authenticate\.(?:admin"
        r"|webhook)$",
        require,
    ),
    (
        r"(?:^|\.)(?:jwt|jsonwebtoken)\.decode$|^jwt-decode|\.decodeJwt$|\.get_unverified_claims$",
        _decode,
    ),
    (
        r"bcrypt\w*\.(?:compare|compareSync|checkpw)$|argon2.*\.verify$|(?:CryptContext"
        r"|PasswordHash\w*(?:\.recommended)?)\.verify\w*$|passlib.*\.verify$"
        r"|\.check_password(?:_hash)?$|\.check_token$|(?:otp|OTP|authenticator)\w*\.(?:verify"
        r"|check)$|\.(?:compare|verify|match)Password$",
        _password,
    ),
    (
        r"\.(?:signInWithPassword|sign_in_with_password|verifyOtp|verify_otp"
        r"|exchangeCodeForSession)$|^django\.contrib\.auth\.authenticate$",
        _sign_in,
    ),
    (
        r"^itsdangerous.*\.(?:loads|unsign)$|^django\.core\.signing.*\.(?:loads|unsign)$"
        r"|\.unsealData$|createDecipheriv.*\.final$",
        _unsealed,
    ),
    (
        r"^razorpay.*\.validateWebhookSignature$|^twilio.*\.validate\w*$|crypto\.subtle\.verify$"
        r"|^discord-interactions\.verifyKey$",
        _signature_verdict,
    ),
    (
        r"\.(?:parseThinEvent|parseEventNotification|parse_event_notification)$"
        r"|\.construct_?[eE]vent(?:Async)?$|Webhook\.verify$|\.webhooks\.(?:unmarshal|unwrap"
        r"|verify\w*)$|Receiver\.verify$|(?i:\.(?:verify|validate|isValid)_?\w*(?:signature"
        r"|webhook)\w*$)|^@polar-sh.*\.validateEvent$"
        r"|crypto\.(?:createVerify.*\.)?verify$|nacl.*\.verify$"
        r"|\.verifyKey$|\.verifyAndDecode\w+$",
        _signature,
    ),
)
