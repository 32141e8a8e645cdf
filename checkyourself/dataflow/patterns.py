"""Binding a value to a name, a destructuring pattern or an attribute."""

from checkyourself.dataflow import expressions, members
from checkyourself.dataflow.effects import Site, Source
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    NONE,
    Kind,
    Value,
    compound,
    derived,
    either,
    primary,
    request_value,
    with_field,
)
from checkyourself.languages.ir import Node, Op
from checkyourself.libraries import requests, responses, rows, sessions

_NOWHERE = Site("")


def bind(walk: Walk, pattern: Node, value: Value, assigned_at: Site = _NOWHERE) -> None:
    """Declares the pattern's names or, with `assigned_at`, assigns to them."""
    op = pattern.op
    if op is Op.NAME:
        _set(
            walk,
            pattern.text,
            sessions.as_named(pattern.text, value),
            outer=assigned_at is not _NOWHERE,
        )
    elif op is Op.OBJECT:
        _bind_fields(walk, pattern, value, assigned_at)
    elif op is Op.LIST:
        for position, part in enumerate(pattern.parts):
            bind(walk, part, members.element(value, position), assigned_at)
    elif op is Op.DEFAULT:
        bind(walk, pattern.parts[0], or_default(walk, value, pattern.parts[1]), assigned_at)
    elif op is Op.SPREAD:
        bind(walk, pattern.parts[0], value, assigned_at)
    elif op in (Op.MEMBER, Op.INDEX):
        key = pattern.text or expressions.evaluate(walk, pattern.parts[-1]).constant or "[]"
        set_member(walk, pattern.parts[0], key, value, assigned_at)


def or_default(walk: Walk, value: Value, default: Node) -> Value:
    missing = value.kind is Kind.LITERAL and value.text == NONE.text
    return expressions.evaluate(walk, default) if missing else value


def set_member(walk: Walk, holder: Node, key: str, value: Value, site: Site) -> None:
    owner = primary(expressions.evaluate(walk, holder))
    if owner.kind is Kind.REQUEST:
        requests.attach(walk, key, value, site)
    elif owner.kind in (Kind.ROW, Kind.SESSION):
        rows.assign(walk, owner, key, value, site)
        if value.kind is Kind.LITERAL and "password" in key.lower():
            replace(walk, holder, owner._replace(origins=derived([owner])))
    elif owner.kind in (Kind.OBJECT, Kind.INSTANCE, Kind.INPUT):
        replace(walk, holder, with_field(owner, key, value))
    else:
        responses.note_header(walk, key, value, site)


def replace(walk: Walk, holder: Node, value: Value) -> None:
    """Gives a variable, or a part of the request, the new state of the object that it holds."""
    if holder.op is Op.NAME:
        _set(walk, holder.text, value, outer=True)
    elif holder.text in ("body", "query", "params"):
        walk.attach(holder.text, value)


def _bind_fields(walk: Walk, pattern: Node, value: Value, assigned_at: Site) -> None:
    taken = []
    for part in pattern.parts:
        if part.op is Op.FIELD:
            taken.append(part.text)
            walk.prove(sessions.proven_by_reading(value, part.text))
            bind(walk, part.parts[0], members.member(walk, value, part.text), assigned_at)
        else:
            bind(walk, part, _without(primary(value), taken), assigned_at)


def _without(value: Value, taken: list[str]) -> Value:
    """What `...rest` holds."""
    if value.kind is Kind.OBJECT:
        fields = tuple(field for field in value.fields if field[0] not in taken)
        return compound(Kind.OBJECT, "", tuple(_without(i, taken) for i in value.items), fields)
    if value.kind is Kind.INPUT and not requests.strips_privileges(taken):
        return value
    if value.kind is Kind.INPUT:
        return request_value(value.text, Source.TYPED)
    return Value(Kind.DATA, "", derived([value]))


def _set(walk: Walk, name: str, value: Value, outer: bool) -> None:
    frame = walk.frame
    if outer and name not in frame.variables and not frame.path.endswith(".py"):
        holder = frame.parent
        while holder and name not in holder.variables:
            holder = holder.parent
        if holder and holder.live:
            holder.variables[name] = either((holder.variables[name], value))
            return
    frame.variables[name] = value
