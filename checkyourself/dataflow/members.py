"""Attributes and items of values."""

from checkyourself.dataflow import classes, names
from checkyourself.dataflow.effects import Source
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Kind,
    Value,
    assuming,
    compound,
    derived,
    either,
    parts_of_rows,
    primary,
    recast,
    with_field,
)
from checkyourself.libraries import externals, requests, routers, rows, schemas, sessions

# The `ref` of a list that was added to. Code that collects errors turns the caller away by one.
_GROWN = "grown"


def member(walk: Walk, value: Value, name: str) -> Value:
    if value.kind is Kind.EITHER:
        return either(member(walk, choice, name) for choice in value.items)
    found = _member(walk, value, name)
    return assuming(found, value.given) if value.given else found


def _member(walk: Walk, value: Value, name: str) -> Value:
    kind = value.kind
    if kind is Kind.EXTERNAL:
        return externals.member(value, name)
    if kind is Kind.OBJECT:
        return value.field(name) or _absent_field(walk, value, name)
    if kind is Kind.REQUEST:
        return requests.member(walk, value, name)
    if kind is Kind.INPUT:
        if value.text == "headers" and walk.verified and requests.is_forwarded_identity(name):
            return sessions.session(name)
        return requests.input_member(value, name)
    if kind is Kind.SESSION:
        return sessions.member(value, name)
    if kind is Kind.ROW:
        return rows.member(value, name)
    if kind is Kind.MODULE:
        return _module_member(walk, value, name)
    if kind in (Kind.CLASS, Kind.INSTANCE):
        return classes.member(walk, value, name)
    if kind is Kind.SCHEMA:
        return schemas.member(value, name)
    if kind is Kind.REPLY:
        return requests.member(walk, Value(Kind.REQUEST), name) if name == "locals" else value
    if kind is Kind.ROUTER:
        return routers.member(value, name)
    if kind is Kind.LITERAL:
        return NONE
    if kind is Kind.RESPONSE and value.text.startswith("4") and name in ("status", "ok"):
        return Value(Kind.LITERAL, value.text if name == "status" else "false")
    if kind is Kind.RESPONSE and name not in ("status", "status_code", "headers", "cookies", "ok"):
        return NONE
    if name in ("length", "size"):
        filled = value.known_true and value.ref == _GROWN
        return Value(
            Kind.DATA, name, parts_of_rows(recast(value.origins, Source.TYPED)), known_true=filled
        )
    return value.field(name) or Value(Kind.DATA, name, rows.column_origins(value.origins, name))


def _absent_field(walk: Walk, value: Value, name: str) -> Value:
    return either(member(walk, spread, name) for spread in value.items) if value.items else NONE


def _module_member(walk: Walk, module: Value, name: str) -> Value:
    found = names.module_member(walk.project, module.text, name)
    if externals.is_unresolved(found) and (default := default_export(walk, module)) is not module:
        return member(walk, default, name)
    return found


def default_export(walk: Walk, value: Value) -> Value:
    """What `require` gives for a module that assigns to `module.exports`."""
    if value.kind is not Kind.MODULE:
        return value
    default = names.export_of(walk.project, value.text, "default")
    return default if default and default.kind is not Kind.MODULE else value


def index(walk: Walk, value: Value, keys: tuple[Value, ...]) -> Value:
    key = keys[0] if keys else UNKNOWN
    if value.kind is Kind.EXTERNAL and externals.is_type(value):
        return compound(Kind.EXTERNAL, value.text, keys)
    if key.constant is not None:
        return member(walk, value, key.constant)
    if value.kind is Kind.CLASS:
        return value
    if value.kind is Kind.OBJECT and not walk.verified and sessions.is_role(key):
        return key  # What a table allows a role is nothing for a stranger, as their role is.
    if value.kind is Kind.EXTERNAL:
        return sessions.looked_up(externals.member(value, "[]"), keys)
    numbered = key.kind is Kind.LITERAL and key.text.isdigit() and len(key.text) < 4
    return element(value, int(key.text) if numbered else None)


def element(value: Value, position: int | None = None) -> Value:
    """An item of a collection: the one at `position`, or any."""
    if value.kind is Kind.EITHER:
        return either(assuming(element(choice, position), choice.given) for choice in value.items)
    if value.kind is Kind.LIST and value.items:
        exact = position is not None and not value.text and position < len(value.items)
        return value.items[position or 0] if exact else either(value.items[:20])
    if value.kind is Kind.OBJECT and value.fields:
        return either(content for _, content in value.fields[:20])
    if value.kind in (Kind.INPUT, Kind.ROW, Kind.SESSION):
        return value
    whole = value.kind in (Kind.DATA, Kind.TEXT)
    return Value(Kind.DATA, "", value.origins if whole else derived([value]))


def mutated(receiver: Value, method: str, arguments: tuple[Value, ...]) -> Value | None:
    """The new state of a container that the call adds to."""
    removed = arguments[0].constant if method == "pop" and arguments else None
    if (
        removed
        and receiver.kind in (Kind.INPUT, Kind.OBJECT)
        and requests.strips_privileges([removed])
    ):
        return with_field(receiver, removed, NONE)
    if method in ("push", "append", "extend") and arguments:
        holder = primary(receiver)
        if holder.kind is Kind.LIST:
            grown = compound(Kind.LIST, "each", (*holder.items[:300], arguments[-1]), ref=_GROWN)
            return grown._replace(known_true=True) if method != "extend" else grown
        if holder.kind is Kind.OBJECT and holder.text == "form" and len(arguments) > 1:
            field = arguments[0].constant or "[]", arguments[1]
            return compound(Kind.OBJECT, "form", holder.items, (*holder.fields, field))
    if (
        method == "update"
        and arguments
        and receiver.kind is Kind.OBJECT
        and not receiver.field(method)
    ):
        added = primary(arguments[0])
        spread = added.items if added.kind is Kind.OBJECT else (added,)
        fields = tuple(dict((*receiver.fields, *added.fields)).items())
        return compound(Kind.OBJECT, receiver.text, (*receiver.items, *spread), fields)
    return None
