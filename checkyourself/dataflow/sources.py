"""The sources of taint: the request, the verified caller, settings and stored rows."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import (
    IN_DEVELOPMENT,
    KNOWS_TOKEN,
    SIGNED_IN,
    SKIPPED,
    UNCONFIRMED,
    UNGUARDED,
    UNSET,
    GuardKind,
    Guards,
    any_of,
)
from checkyourself.dataflow.lattice import condition, implied
from checkyourself.dataflow.shapes import choices, name_of, taints_of
from checkyourself.dataflow.taint import FROM_CALLER, Source, Taint, Taints, recast, taint
from checkyourself.dataflow.values import (
    HOLE,
    UNKNOWN,
    Data,
    Input,
    Literal,
    Rows,
    Session,
    Setting,
    Value,
    replace,
)
from checkyourself.vocabulary import callers, environment
from checkyourself.vocabulary.people import is_sign_in_table
from checkyourself.vocabulary.rights import is_admin_name, is_role_name
from checkyourself.vocabulary.secrets import is_other_token, is_token_column

# A session that is itself null for a stranger, not an object with a null user.
NULLABLE = "current session"
# The path of the claims in a token whose signature was not looked at.
UNVERIFIED = "unverified token"
# The path of a session that was read from a cookie and never verified.
STORED_SESSION = f"{UNVERIFIED} in a cookie"
# A row that was found through the session speaks for the caller, as their company or team does.
_OWNED = taint(Source.SESSION, "row")
_MAX_INPUT_DEPTH = 5


def request_value(path: str, source: Source = Source.INPUT) -> Input:
    return Input(path, taints=taint(source, path))


# An argument of a function that is called by name. It takes the name of its parameter.
ARGUMENT = request_value("argument")


def named_argument(value: Value, parameter: str) -> Value:
    if not isinstance(value, Input) or value.path != ARGUMENT.path:
        return value
    return request_value(f"body.{parameter}" if parameter else "body")


def input_member(value: Input, name: str) -> Value:
    if name in ("length", "size"):
        return Data(name, taints=recast(value.taints, Source.TYPED))
    if value.path.startswith("file") and name in callers.STORED_FILE:
        return UNKNOWN  # The server chose it.
    if value.path.count(".") > _MAX_INPUT_DEPTH:
        return value
    source = Source.TYPED if value.comes_from(Source.TYPED) else Source.INPUT
    return request_value(f"{value.path}.{name}", source)


def session(name: str = "") -> Session:
    if_true = SIGNED_IN.plus(right_named(name))
    return Session(name, taints=taint(Source.SESSION, name), if_true=if_true)


def right_named(attribute: str) -> Guards:
    """What holds if a flag of the caller's, such as `isAdmin`, is set."""
    name = attribute.rpartition(".")[2]
    kind = GuardKind.PERMISSION if callers.asks_for_right(name) else GuardKind.ROLE
    return any_of(kind, [name], attribute) if callers.is_right(name) else UNGUARDED


def implied_by_reading(holder: Value, name: str) -> Guards:
    """What holds after `user.id`, where `user` would be null for a stranger."""
    if name not in callers.OF_A_USER and not (name_of(holder) == NULLABLE and name == "userId"):
        return UNGUARDED
    for choice in choices(holder):
        nullable = isinstance(choice, Session) and choice.name not in ("session", "data")
        if not nullable and not isinstance(choice, Literal) and not choice.given:
            return UNGUARDED
    return implied(holder, True) or UNGUARDED


def looked_up(found: Value, keys: Iterable[Value]) -> Value:
    """What opaque code finds by the caller's token may well be their session."""
    sent = (t for t in taints_of(keys) if t.source in FROM_CALLER)
    if any(t.name.startswith(("headers.", "cookies.")) and callers.is_ticket(t.last) for t in sent):
        return replace(found, if_true=UNCONFIRMED)
    return found


def as_named(name: str, value: Value) -> Value:
    """A `user` that opaque code gives, with no say from the caller, may well be the caller."""
    if name in callers.NAMES and {t.source for t in value.taints} == {Source.OPAQUE}:
        return replace(value, if_true=value.if_true.plus(UNCONFIRMED))
    return value


def setting(name: str) -> Setting:
    """A check that is skipped while a secret is unset is still an attempt at one."""
    if_true = IN_DEVELOPMENT if environment.is_development_flag(name) else UNGUARDED
    if_false = UNSET if environment.is_checked_secret(name) else UNGUARDED
    if environment.is_production_flag(name):
        if_false = IN_DEVELOPMENT
    return Setting(name, taints=taint(Source.SETTING, name), if_true=if_true, if_false=if_false)


def setting_equals(value: Setting, text: str) -> Value:
    if environment.is_stage(value.name) and text in environment.PRODUCTION:
        return condition(UNGUARDED, IN_DEVELOPMENT, value.taints)
    if environment.is_stage(value.name) and text in environment.DEVELOPMENT:
        return condition(IN_DEVELOPMENT, UNGUARDED, value.taints)
    if not text:
        return condition(value.if_false, UNGUARDED, value.taints)
    # A switch that an operator must turn on, such as SKIP_AUTH, skips a check.
    skips = text.lower() in ("true", "1") and environment.is_bypass(value.name)
    return condition(value.if_true.plus(SKIPPED) if skips else UNGUARDED, UNGUARDED, value.taints)


def holds_secret(taints: Taints) -> bool:
    return any(t.source is Source.SETTING and environment.is_secret(t.name) for t in taints)


def rows_of(query: Effect, if_true: Guards = UNGUARDED) -> Rows:
    """Finding a row is a guard if only the right caller could have named it."""
    by_caller = [key for key in query.keys if key.tainted_by(Source.SESSION)]
    by_secret = [key for key in query.keys if key not in by_caller and _is_secret_key(query, key)]
    if by_caller:
        if_true = if_true.plus(SIGNED_IN).plus(_membership(query, by_caller))
    if by_secret:
        if_true = if_true.plus(KNOWS_TOKEN)
    elif not by_caller and any(_may_name_caller(query, key) for key in query.keys):
        if_true = if_true.plus(UNCONFIRMED)
    whole = query.action is not Action.READ or not query.values
    columns = [""] if whole else [f".{field.name}" for field in query.values]
    taints = frozenset(Taint(Source.ROW, query.target + name, query.site[:3]) for name in columns)
    if query.action is not Action.INSERT and by_caller:
        taints |= _OWNED
    return Rows(query, taints=taints, if_true=if_true)


def _membership(query: Effect, by_caller: list[Field]) -> Guards:
    """What a row shows that was looked up by the caller, and by a role or a request value."""
    if query.action is Action.INSERT:
        return UNGUARDED
    guards = UNGUARDED
    if query.authorises:
        guards = any_of(GuardKind.OWNER, [by_caller[0].column], query.target)
    elif is_admin_name(query.target):
        guards = any_of(GuardKind.ROLE, [query.target])
    for key in query.keys:
        if key.taints or HOLE in key.text or not key.text or "not" in key.name.lower().split("."):
            continue
        if key.text == "true":
            guards = guards.plus(right_named(key.column))
        elif is_role_name(key.name) or any(map(callers.is_role_value, key.text.split())):
            guards = guards.plus(any_of(GuardKind.ROLE, key.text.split(), key.column))
    return guards


def _may_name_caller(query: Effect, key: Field) -> bool:
    """A token or a user's id that opaque code supplies, as from the request's context."""
    is_token = is_token_column(key.name) and not is_other_token(key.name)
    is_user = key.name == "id" and query.action is Action.READ and is_sign_in_table(query.target)
    return (is_token or is_user) and {taint.source for taint in key.taints} == {Source.OPAQUE}


def _is_secret_key(query: Effect, key: Field) -> bool:
    sent = key.tainted_by(*FROM_CALLER)
    carried = [t for t in sent if t.name.startswith(("headers", "cookies"))]
    credential = any(callers.is_session_key(t.name) for t in carried)
    secret = is_token_column(key.name) or (
        key.name == "id"
        and callers.holds_tokens(query.target)
        and (bool(carried) or any(callers.is_session_key(t.last) for t in sent))
    )
    return bool(sent) and (credential or secret) and not is_other_token(key.name)
