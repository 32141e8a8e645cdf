"""Binding a value to a name, a destructuring pattern or an attribute."""

from checkyourself.dataflow import members
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.lattice import either
from checkyourself.dataflow.shapes import choices, derived, object_of, primary, with_field
from checkyourself.dataflow.sources import as_named, implied_by_reading, request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source, without_secrets
from checkyourself.dataflow.values import (
    Data,
    Input,
    Instance,
    Literal,
    Object,
    Rows,
    Session,
    Value,
    replace,
)
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.secrets import is_secret_name


def bind(interp: Interpreter, pattern: Node, value: Value, assigned_at: Site | None = None) -> None:
    """Declares the pattern's names or, with `assigned_at`, assigns to them."""
    op = pattern.op
    if op is Op.NAME:
        _set(interp, pattern.text, as_named(pattern.text, value), outer=assigned_at is not None)
    elif op is Op.OBJECT:
        _bind_fields(interp, pattern, value, assigned_at)
    elif op is Op.LIST:
        for position, part in enumerate(pattern.parts):
            bind(interp, part, members.element(value, position), assigned_at)
    elif op is Op.DEFAULT:
        bind(interp, pattern.parts[0], or_default(interp, value, pattern.parts[1]), assigned_at)
    elif op is Op.SPREAD:
        bind(interp, pattern.parts[0], value, assigned_at)
    elif op in (Op.MEMBER, Op.INDEX):
        key = pattern.text or interp.evaluate(pattern.parts[-1]).constant or "[]"
        _set_member(interp, pattern.parts[0], key, value, assigned_at or interp.site(pattern))


def or_default(interp: Interpreter, value: Value, default: Node) -> Value:
    missing = isinstance(value, Literal) and value.text == "null"
    return interp.evaluate(default) if missing else value


def _set_member(interp: Interpreter, holder: Node, key: str, value: Value, site: Site) -> None:
    owner = primary(held := interp.evaluate(holder))
    if isinstance(owner, Object):
        objects = (one for one in choices(held) if isinstance(one, Object))
        update(interp, holder, either(with_field(one, key, value) for one in objects))
        return
    if isinstance(owner, Instance | Input):
        update(interp, holder, with_field(owner, key, value))
        return
    interp.models.assign(interp, owner, key, value, site)
    blanked = isinstance(value, Literal) and "password" in key.lower()
    if blanked and isinstance(owner, Rows | Session):
        update(interp, holder, replace(owner, taints=derived([owner])))


def update(interp: Interpreter, holder: Node, value: Value) -> None:
    """Gives a variable, or a part of the request, the new state of the object that it holds."""
    if holder.op is Op.NAME:
        _set(interp, holder.text, value, outer=True)
    elif holder.text in ("body", "query", "params"):
        interp.attach(holder.text, value)


def _bind_fields(interp: Interpreter, pattern: Node, value: Value, site: Site | None) -> None:
    taken = []
    for part in pattern.parts:
        if part.op is Op.FIELD:
            taken.append(part.text)
            interp.enforce(implied_by_reading(value, part.text))
            bind(interp, part.parts[0], members.member(interp, value, part.text), site)
        else:
            bind(interp, part, _without(primary(value), taken), site)


def _without(value: Value, taken: list[str]) -> Value:
    """What `...rest` holds."""
    if isinstance(value, Object):
        fields = tuple(field for field in value.fields if field[0] not in taken)
        return object_of(fields, tuple(_without(one, taken) for one in value.spread))
    if isinstance(value, Input):
        stripped = any(map(callers.is_privilege, taken))
        return request_value(value.path, Source.TYPED) if stripped else value
    if isinstance(value, Rows) and not value.column and all(map(is_secret_name, taken)):
        return Data(taints=without_secrets(value.taints))
    return Data(taints=derived([value]))


def _set(interp: Interpreter, name: str, value: Value, outer: bool) -> None:
    frame, scope = interp.frame, interp.frame.scope
    outwards = frame.language.assigns_outwards or name in frame.outer_names
    if outer and outwards and name not in scope.variables:
        holder = scope.parent
        while holder and name not in holder.variables:
            holder = holder.parent
        if holder and holder.live:
            holder.variables[name] = either((holder.variables[name], value))
            return
    scope.variables[name] = value
