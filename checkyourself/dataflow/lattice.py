"""Joining values where paths meet, and what a test of one's truth tells."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNGUARDED, Guards
from checkyourself.dataflow.shapes import bounded, choices, object_of, taints_of
from checkyourself.dataflow.taint import UNTAINTED, Taints
from checkyourself.dataflow.values import (
    CALLABLE,
    FALSE,
    HOLE,
    NONE,
    TRUE,
    UNKNOWN,
    Class,
    Data,
    Either,
    External,
    Function,
    Instance,
    List,
    Literal,
    Module,
    Native,
    Object,
    Reply,
    Request,
    Response,
    Router,
    Session,
    Text,
    Value,
    Wrapped,
    replace,
)

_MAX_CHOICES = 8
_ALWAYS_TRUE = (*CALLABLE, Class, Instance, Module, Native, Request, Reply, Response, Router)


def assuming(value: Value, guards: Guards) -> Value:
    """The value, as it is on a path where these guards hold."""
    if not guards:
        return value
    if isinstance(value, Either):
        return replace(value, choices=tuple(assuming(one, guards) for one in value.choices))
    return value if guards <= value.given else replace(value, given=value.given.plus(guards))


def either(values: Iterable[Value]) -> Value:
    found = list(dict.fromkeys([choice for value in values for choice in choices(value)]))
    if len(found) > _MAX_CHOICES:
        found = _merged(found)
    if len(found) < 2:
        return found[0] if found else UNKNOWN
    kept, size = bounded(tuple(found))
    return Either(kept, taints=taints_of(found), size=size)


def _merged(values: list[Value]) -> list[Value]:
    """One choice for each group that no test of truth or type could tell apart."""
    groups: dict[tuple[object, ...], list[Value]] = {}
    for value in values:
        groups.setdefault((type(value), truth(value), value.given, _code(value)), []).append(value)
    return [group[0] if len(group) == 1 else _widened(group) for group in groups.values()]


def _code(value: Value) -> Site | None:
    """Values that run different code are never merged, or some of it would go unread."""
    if isinstance(value, Wrapped):
        return _code(value.function)
    if isinstance(value, Router):
        return (*value.trail, value.site)[0]
    return value.closure.site if isinstance(value, Function | Class | Instance) else None


def _widened(group: list[Value]) -> Value:
    first = group[0]
    if isinstance(first, Object):
        objects = [value for value in group if isinstance(value, Object)]
        names = dict.fromkeys(name for value in objects for name, _ in value.fields)
        fields = tuple((n, either(value.field(n) or NONE for value in group)) for n in names)
        spread = tuple(dict.fromkeys(item for value in objects for item in value.spread))
        return assuming(object_of(fields, spread, first.role), first.given)
    if isinstance(first, Response | External | Session) or _code(first):
        return first
    truthy = isinstance(first, Text | List) and bool(truth(first))
    return Data(taints=taints_of(group), given=first.given, truthy=truthy)


def truth(value: Value) -> bool | None:
    if value.truthy:
        return True
    if isinstance(value, Literal):
        return value.text not in ("null", "false", "0")
    if isinstance(value, Text):
        return True if value.text.strip(HOLE) else None if value.text else False
    if isinstance(value, Either):
        truths = set(map(truth, value.choices))
        return truths.pop() if len(truths) == 1 else None
    filled = isinstance(value, Object) and value.fields
    return True if filled or isinstance(value, _ALWAYS_TRUE) else None


def implied(value: Value, outcome: bool) -> Guards | None:
    """The guards that hold if the value's truth is `outcome`. None if it cannot be."""
    guards = None
    for choice in choices(value):
        if truth(choice) in (None, outcome):
            these = choice.given.plus(choice.if_true if outcome else choice.if_false)
            guards = these if guards is None else guards.meet(these)
    return guards


def condition(if_true: Guards | None, if_false: Guards | None, taints: Taints = UNTAINTED) -> Value:
    """A truth value. None rules that outcome out."""
    if if_true is None:
        return assuming(FALSE, if_false or UNGUARDED)
    if if_false is None:
        return assuming(TRUE, if_true)
    return Data(taints=taints, if_true=if_true, if_false=if_false)


def decided(outcome: bool) -> Value:
    return TRUE if outcome else FALSE


def narrowed(value: Value, outcome: bool) -> list[Value]:
    """The choices whose truth can be `outcome`, each with what that would imply."""
    kept: list[Value] = []
    for choice in choices(value):
        known = truth(choice)
        if known is None and not outcome:
            kept.append(Literal("null", given=choice.given.plus(choice.if_false)))
        elif known is None:
            kept.append(replace(choice, truthy=True))
        elif known is outcome:
            kept.append(choice)
    return kept
