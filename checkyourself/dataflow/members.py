"""Attributes and items of values."""

from checkyourself.dataflow import authorisation, classes, names
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.shapes import (
    derived,
    fields_in,
    is_unresolved,
    list_of,
    object_of,
    primary,
    with_field,
)
from checkyourself.dataflow.sources import input_member, looked_up, session
from checkyourself.dataflow.state import Interpreter, Program
from checkyourself.dataflow.taint import Source, of_column, parts_of_rows, recast
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Class,
    Data,
    Either,
    External,
    Input,
    Instance,
    List,
    Literal,
    Module,
    Object,
    Rows,
    Session,
    Super,
    Text,
    Value,
    Values,
    replace,
)
from checkyourself.vocabulary import callers

_MAX_GROWTH = 300


def member(interp: Interpreter, value: Value, name: str) -> Value:
    if isinstance(value, Either):
        return either([member(interp, choice, name) for choice in value.choices])
    found = _member(interp, value, name)
    return assuming(found, value.given) if value.given else found


def _member(interp: Interpreter, value: Value, name: str) -> Value:
    if isinstance(value, Object):
        if found := value.field(name):
            return found
        return either([member(interp, one, name) for one in value.spread]) if value.spread else NONE
    if isinstance(value, Input):
        forwarded = value.path == "headers" and callers.is_forwarded_identity(name)
        return session(name) if forwarded and interp.verified else input_member(value, name)
    if isinstance(value, Module):
        return _module_member(interp, value, name)
    if isinstance(value, Class | Instance):
        return classes.member(interp, value, name)
    if isinstance(value, Super):
        return classes.member(interp, as_it_is_now(interp, value.receiver), name, value.skip)
    if isinstance(value, Literal):
        return NONE
    if found := interp.models.member(interp, value, name):
        return found
    if name in ("length", "size"):
        filled = isinstance(value, List) and value.truthy and value.grown
        return Data(name, taints=parts_of_rows(recast(value.taints, Source.TYPED)), truthy=filled)
    if isinstance(value, List) and value.exact and not value.items:
        return NONE  # A helper's `[]` for "nothing found" has none of a row's columns.
    return Data(name, taints=of_column(value.taints, name))


def as_it_is_now(interp: Interpreter, receiver: Class | Instance) -> Class | Instance:
    """A method's object, with what the method has assigned to it so far."""
    current = primary(interp.variables.get("self") or interp.variables.get("this") or receiver)
    is_same = isinstance(current, Instance) and current.closure == receiver.closure
    return current if isinstance(current, Instance) and is_same else receiver


def _module_member(interp: Interpreter, module: Module, name: str) -> Value:
    found = names.module_member(interp.program, module.path, name)
    if is_unresolved(found) and (default := default_export(interp.program, module)) is not module:
        return member(interp, default, name)
    return found


def default_export(program: Program, value: Value) -> Value:
    """What `require` gives for a module that assigns to `module.exports`."""
    if not isinstance(value, Module):
        return value
    default = names.export_of(program, value.path, "default")
    return default if default and not isinstance(default, Module) else value


def index(interp: Interpreter, value: Value, keys: Values) -> Value:
    key = keys[0] if keys else UNKNOWN
    if isinstance(value, External) and (modelled := interp.models.index(value, keys)):
        return modelled
    if key.constant is not None:
        return member(interp, value, key.constant)
    if isinstance(value, Class):
        return value
    if isinstance(value, Either) and all(isinstance(c, Object | Literal) for c in value.choices):
        return either([assuming(index(interp, c, keys), c.given) for c in value.choices])
    if isinstance(value, Object) and (entries := authorisation.by_role(value, key)):
        return entries
    if isinstance(value, External):
        return looked_up(_member(interp, value, "[]"), keys)
    if isinstance(key, Literal) and key.text.isdigit() and len(key.text) < 4:
        return element(value, int(key.text))
    return element(value)


def element(value: Value, position: int | None = None) -> Value:
    """An item of a collection: the one at `position`, or any."""
    if isinstance(value, Either):
        return either([assuming(element(one, position), one.given) for one in value.choices])
    if isinstance(value, List) and value.items:
        if position is not None and value.exact and position < len(value.items):
            return value.items[position]
        return either(value.items)
    if isinstance(value, Object) and value.fields:
        return either([content for _, content in value.fields])
    if isinstance(value, Input | Rows | Session):
        return value
    return Data(taints=value.taints if isinstance(value, Data | Text) else derived([value]))


def mutated(receiver: Value, method: str, arguments: Values) -> Value | None:
    """The new state of a container that the call changes."""
    if not arguments:
        return None
    if method == "pop" and isinstance(receiver, Input | Object):
        removed = arguments[0].constant or ""
        return with_field(receiver, removed, NONE) if callers.is_privilege(removed) else None
    if method in ("push", "append", "extend"):
        holder = primary(receiver)
        if isinstance(holder, List):
            grown = list_of((*holder.items[:_MAX_GROWTH], arguments[-1]), exact=False)
            return replace(grown, grown=True, truthy=method != "extend")
        if isinstance(holder, Object) and holder.role == "form" and len(arguments) > 1:
            field = arguments[0].constant or "[]", arguments[1]
            return object_of((*holder.fields, field), holder.spread, "form")
    if method == "update" and isinstance(receiver, Object) and not receiver.field(method):
        added = primary(arguments[0])
        spread = added.spread if isinstance(added, Object) else (added,)
        fields = tuple(dict((*receiver.fields, *fields_in(added))).items())
        return object_of(fields, (*receiver.spread, *spread), receiver.role)
    return None
