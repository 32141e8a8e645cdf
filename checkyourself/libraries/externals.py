"""Names from outside the project, and the look-up of what calling one means."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from checkyourself.dataflow.effects import CHOSEN, PLAUSIBLE, Act, Field, Site, Source
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    REQUEST,
    Kind,
    Value,
    compound,
    derived,
    origins_of,
    text,
    unread,
)
from checkyourself.libraries import (
    builtins,
    payments,
    procedures,
    requests,
    responses,
    routers,
    schemas,
    services,
    sessions,
    settings,
    sinks,
    sql,
    stores,
    uploads,
    wrappers,
)
from checkyourself.libraries.call import Call
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import words

_DECORATION = Regex(
    r"^(?:npm:|jsr:|node:|https?://[^/]+/(?:x/|npm/|v\d+/)?)|(?<=.)@[^/?]*|\?.*|(?:/mod)?\.[jt]s$"
)
_LISTENS = Regex(r"on[A-Z]")
_runs_its_function = words.Words(r"transaction ^run\w* ^with ^start_(?:active_)?span atomic retry")
_only_notes = words.Words("^(?:log|track|capture|audit)")
_finds = words.Words(r"^h?get\w* ^has$ ^exists$ ^sismember$ find look_?up load resolve introspect")
_LONGEST_NAME = 160
_REQUESTS = frozenset(("flask.request", "flask.g", "quart.request", "bottle.request"))
_SESSIONS = frozenset(
    "flask.session flask_login.current_user flask_security.current_user "
    "flask_jwt_extended.current_user flask_login.utils.current_user".split()
)
# PocketBase's and Netlify Identity's.
_SESSION_ENDINGS = (
    "authStore.isValid",
    "authStore.model",
    "authStore.record",
    "clientContext.user",
)


def library(module: str, name: str) -> Value:
    package = Value(Kind.EXTERNAL, _DECORATION.sub("", module))
    return member(package, name) if name and name != "default" else package


def global_name(name: str) -> Value:
    return Value(Kind.EXTERNAL, name)


def unresolved(name: str) -> Value:
    """Something of the project's own that was not read. Its name may still tell what it is."""
    return Value(Kind.EXTERNAL, f"?{name}")


def is_unresolved(value: Value) -> bool:
    return value.kind is Kind.EXTERNAL and value.text.startswith("?")


def is_type(value: Value) -> bool:
    """Whether `value[...]` is one of Python's generic types."""
    return value.text.startswith("typing") or value.text in ("list", "dict", "set", "tuple")


def member(value: Value, name: str) -> Value:
    if name == "default":
        return value
    if settings.holds_settings(value.text) and name not in ("get", "setdefault", "[]"):
        return settings.setting(name)
    full = f"{value.text}.{name}"
    if full in settings.FLAGS:
        return settings.setting(name)
    if full in _REQUESTS:
        return REQUEST
    if full == "rest_framework.permissions.SAFE_METHODS":
        return compound(Kind.LIST, "", tuple(map(text, ("GET", "HEAD", "OPTIONS"))))
    if full in _SESSIONS or full.endswith(_SESSION_ENDINGS):
        return sessions.session("session" if name == "session" else "user")
    if len(full) > _LONGEST_NAME:
        full = f"{full[:60]}.{full[-90:]}"
    origins = (
        value.origins | unread(name)
        if value.origins and words.is_role_name(name)
        else value.origins
    )
    return Value(Kind.EXTERNAL, full, origins, value.items, size=value.size)


@cache
def _table() -> list[tuple[re.Pattern[str], Callable[[Call], Value | None]]]:
    modules = (
        *(builtins, settings, routers, procedures, schemas, requests, responses, payments),
        *(sessions, sql, stores, services, sinks, uploads),
    )
    return [(re.compile(pattern), run) for module in modules for pattern, run in module.MEANINGS]


@lru_cache(maxsize=2**13)
def _meanings(name: str) -> tuple[Callable[[Call], Value | None], ...]:
    return tuple(run for pattern, run in _table() if pattern.search(name))


def call(call: Call) -> Value:
    for run in _meanings(call.name):
        if (value := run(call)) is not None:
            return value
    return _unknown(call)


def unread_call(walk: Walk, name: str, arguments: tuple[Value, ...], site: Site) -> Value:
    return _unknown(Call(walk, f"?{name}", arguments, site))


def _unknown(call: Call) -> Value:
    walk, name = call.walk, call.method.lstrip("?")
    functions = [argument for argument in call.arguments if argument.kind in (*CALLABLE, Kind.NEXT)]
    others = tuple(argument for argument in call.arguments if argument not in functions)
    if functions and walk.mode is Mode.SETUP:
        combined = len(functions) > 1 or any(map(wrappers.is_guard, others))
        label = f"?{name}" if combined else call.name
        return wrappers.wrap(label, functions[-1], (*call.receiver.items, *others))
    value = compound(Kind.EXTERNAL, call.name, call.arguments, ref=call.site)
    origins = derived((call.receiver, *others))
    if walk.mode is Mode.SETUP:
        return value._replace(origins=origins)
    if NEXT in functions:  # Middleware that is called by hand.
        wrappers.enter(walk, value, call.site)
        return requests.hand_on(walk, (), call.site)
    _note_possible_check(call, name)
    value = value._replace(origins=origins | unread(name))
    if origins and _finds(name):
        value = sessions.looked_up(value, others)
    if functions and _runs_its_function(name):
        # A transaction's function is given a client like the one that began it.
        return call.apply(functions[-1], Value(Kind.EXTERNAL, f"{call.name.rpartition('.')[0]}.tx"))
    for function in functions if not _LISTENS.match(name) else ():
        call.perhaps(function, value, value)
    return value


def _note_possible_check(call: Call, name: str) -> None:
    walk, origins = call.walk, origins_of(call.arguments)
    wrappers.note_name(walk, call.name, call.site)
    if wrappers.may_reject(call, name):
        call.record(Act.GUARD, name)
        walk.prove(PLAUSIBLE)
    sources = {origin.source for origin in origins}
    if not sources.isdisjoint(CHOSEN):
        given = (Field("", origins),)
        if Source.SESSION in sources and call.name.startswith("?") and not _only_notes(name):
            walk.record(Act.OWNER_TEST, name, call.site, given)
        if words.is_validator_name(name):
            walk.record(Act.VALUE_TEST, "call", call.site, given)
