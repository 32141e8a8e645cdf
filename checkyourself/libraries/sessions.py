"""The calls that tell who the caller is."""

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.effects import SIGN_UP, Action, Field, Refusal
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import (
    KNOWS_TOKEN,
    SIGNED,
    SIGNED_IN,
    UNGUARDED,
    GuardKind,
    any_of,
    guard,
)
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    data,
    is_keywords,
    list_of,
    primary,
    taints_of,
    unresolved,
    written,
)
from checkyourself.dataflow.sources import UNVERIFIED, request_value, session
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.taint import FROM_CALLER, Source, Taint
from checkyourself.dataflow.values import (
    CALLABLE,
    NONE,
    UNKNOWN,
    Data,
    Function,
    Object,
    Response,
    Session,
    Value,
    replace,
)
from checkyourself.libraries import gateway, stores
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.words import snake

_OF_MANAGERS = ("filter", "filter_by", "exclude", "all", "create", "order_by", "select_related")
_FAILURES = frozenset(("error", "err", "is_anonymous", "isUnauthenticated"))


def member(value: Session, name: str) -> Value:
    if name in _FAILURES:
        return condition(UNGUARDED, SIGNED_IN)
    if name == "supabase":
        return unresolved(name)
    return session(f"{value.name}.{name}" if value.name in callers.EDITABLE else name)


def _is_manager(call: Call, caller: Session) -> bool:
    """Whether it is a query on the rows that an ORM relates to the caller."""
    asks = call.name in _OF_MANAGERS or (call.name == "get" and is_keywords(call.argument(0)))
    is_own = caller.name and not callers.is_self(caller.name) and not is_role_name(caller.name)
    return asks and bool(is_own) and call.ecosystem == "pypi"


def call_back(call: Call) -> None:
    """Passport and `express-session` go on in a callback, which is given any error."""
    if call.arguments and isinstance(call.arguments[-1], Function):
        call.perhaps(call.arguments[-1], UNKNOWN)


def method(call: Call, caller: Session) -> Value | None:
    if _is_manager(call, caller):
        return stores.related(call, caller)
    if call.name in _FAILURES:
        return member(caller, call.name)
    if call.name == "protect":
        return require(call)
    if call.name == "get" and (key := call.argument(0).constant):
        return member(caller, key)
    if call.name in ("toString", "toLowerCase", "lower", "trim", "strip"):
        return caller
    if call.name.startswith("redirect"):
        return Response("redirect", Refusal.DENIED)
    if call.name in ("includes", "some", "find", "filter", "every", "map", "startsWith"):
        return None
    answer, labels = session(call.name), authorisation.labels_in(call.arguments)
    if labels and callers.asks_for_right(call.name):
        kind = GuardKind.ROLE if "role" in call.name.lower() else GuardKind.PERMISSION
        answer = replace(answer, if_true=SIGNED_IN.plus(guard(kind, *labels)))
    elif call.arguments and callers.asks_for_right(call.name):
        named = taints_of(call.arguments)
        owner = authorisation.owner_guard(Data(taints=named)) if named else UNGUARDED
        answer = replace(answer, if_true=answer.if_true.plus(owner))
    return replace(answer, taints=answer.taints | authorisation.label_taints(labels))


def read(call: Call) -> Value | None:
    """Gives the user or nothing. It is up to the handler to turn a stranger away."""
    if any(isinstance(argument, CALLABLE) for argument in call.arguments):
        return None
    insists = call.option("or", "ensureSignedIn", "failureRedirect")
    if insists and written(insists) not in ("false", "return-null", "anonymous"):
        return require(call)
    call.record(Action.GUARD)
    return session()


def container(call: Call) -> Value | None:
    """Gives an object for a stranger too. Only what it holds tells the two apart."""
    found = read(call)
    return found and always_there(found)


def always_there(caller: Value) -> Value:
    return replace(caller, truthy=True, if_true=UNGUARDED)


def permitted(call: Call) -> Value:
    """A library's answer to whether the caller may do what the arguments name."""
    labels, interp = authorisation.labels_in(call.arguments), call.interp
    combined = (one.if_true for one in call.arguments if GuardKind.PERMISSION in one.if_true.kinds)
    granted = next(combined, guard(GuardKind.PERMISSION, *(labels or [call.method])))
    if rows := frozenset(t for t in taints_of(call.arguments) if t.source is Source.ROW):
        granted = granted.plus(any_of(GuardKind.OWNER, [call.method], min(rows).table))
    if not interp.verified:  # Its rules may grant the same to a stranger.
        call.record(Action.GUARD)
        granted = granted.plus(guard(GuardKind.UNCONFIRMED, call.method))
    return condition(granted, UNGUARDED)


def require(call: Call) -> Value:
    """Gives the user or throws."""
    call.record(Action.GUARD)
    if isinstance(done := call.arguments[-1] if call.arguments else NONE, CALLABLE):
        call.apply(done, condition(UNGUARDED, SIGNED_IN), session())
        return UNKNOWN
    rights = authorisation.labels_in(filter(None, (call.option("role", "permission"),)))
    call.enforce(SIGNED_IN.plus(any_of(GuardKind.PERMISSION, rights)))
    return session()


def decode(call: Call) -> Value:
    """Only Python's `decode` verifies, and only when it is given a key."""
    options = call.option("options")
    switch = call.option("verify") or (options and options.field("verify_signature"))
    keyed = call.ecosystem == "pypi" and (call.option("key") or len(call.arguments) > 1)
    if keyed and written(switch) != "false":
        return require(call)
    if claims := gateway.verified_claims(call, call.argument(0)):
        return claims
    if not call.argument(0).comes_from(*FROM_CALLER, Source.SESSION):
        return UNKNOWN
    call.record(Action.UNVERIFIED_TOKEN)
    return request_value(UNVERIFIED)


def password(call: Call) -> Value:
    kept = (one for one in call.arguments if not one.comes_from(*FROM_CALLER))
    call.record(Action.PASSWORD_TEST, against=Data(taints=taints_of(kept)))
    if isinstance(done := call.arguments[-1] if call.arguments else NONE, CALLABLE):
        call.apply(done, UNKNOWN, condition(KNOWS_TOKEN, UNGUARDED))
    return condition(KNOWS_TOKEN, UNGUARDED)


def sign_in(call: Call) -> Value:
    call.record(Action.PASSWORD_TEST)
    if call.ecosystem == "pypi" and "django" not in call.name:
        call.enforce(KNOWS_TOKEN)
    return session()


def sign_up(call: Call) -> Value:
    """The new account is the caller's own."""
    call.record(Action.GUARD, SIGN_UP)
    return session()


def signature(call: Call) -> Value | None:
    if call.interp.mode is Mode.SETUP:
        return None
    call.record(Action.SIGNATURE_TEST, signed=list_of(call.arguments))
    call.enforce(SIGNED)
    return data(Source.PROVIDER, "event")


def signature_verdict(call: Call) -> Value:
    """It answers yes or no, where the others throw."""
    call.record(Action.SIGNATURE_TEST, signed=list_of(call.arguments))
    return condition(SIGNED, UNGUARDED)


def unsealed(call: Call) -> Value | None:
    """A signed or encrypted token that throws unless the server made it."""
    if not any(taint.source in FROM_CALLER for taint in taints_of(call.arguments)):
        return None
    call.record(Action.PASSWORD_TEST)
    call.enforce(KNOWS_TOKEN)
    return session()


def account(call: Call) -> Value:
    call.interp.record(Action.ACCOUNT, snake(call.method), call.site, (), _account_fields(call))
    return Data(taints=frozenset((Taint(Source.ROW, "users.account", call.site[:3]),)))


def _account_fields(call: Call) -> tuple[Field, ...]:
    """The first argument of most of these calls says whose account it is."""
    first = primary(call.argument(0))
    if isinstance(first, Object) or not call.arguments:
        return call.fields()
    return (
        as_field("email" if "mail" in call.method else "user_id", call.argument(0)),
        *call.fields(1),
    )
