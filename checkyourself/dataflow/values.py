"""Abstract values: what is known of a value, where it came from and what it proves."""

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import Any, NamedTuple

from checkyourself.dataflow.effects import (
    CHOSEN,
    UNPROVEN,
    Field,
    Origin,
    Origins,
    Proof,
    Proofs,
    Source,
)

HOLE = "\0"
# The `ref` of a text or URL whose first part, or whose host, is a request value.
RAW_START = "raw start"
NO_ORIGINS: Origins = frozenset()
# Past these, detail is dropped, so that no program can make a value grow without bound.
_MAX_SIZE = 4000
_MAX_CHOICES = 8
_MAX_TEXT = 2000
MAX_ORIGINS = 64


class Kind(IntEnum):
    """Each comment says what `text` and the other fields hold."""

    DATA = auto()  # Nothing is known but its origins. `text` may be the attribute it was read from.
    LITERAL = auto()  # "true", "false", "null" or a number
    TEXT = auto()  # a string, with a HOLE for each unknown part
    PATTERN = auto()  # a regular expression
    OBJECT = auto()  # `fields`. `items` are objects of unknown shape that were spread into it.
    LIST = auto()  # `items`. `text` is "each" if they only stand for its items.
    EITHER = auto()  # `items` are the choices
    FUNCTION = auto()  # its name; `ref` is a Closure; `items` holds the object it is bound to
    CLASS = auto()  # its name; `ref` is a Closure
    INSTANCE = auto()  # as CLASS, with `fields`
    MODULE = auto()  # a file of the project
    EXTERNAL = auto()  # a dotted name from outside; `items` are the last arguments; `ref` a Site
    WRAPPED = auto()  # an outside wrapper's name; `items` holds the function, `ref` its options.
    # For a wrapper of the project's own, `ref` is the function that it returns.
    REQUEST = auto()  # the request, or a framework's context. `fields` may fix its route.
    INPUT = auto()  # the path of a request value
    SESSION = auto()  # the last attribute read from the verified caller
    SETTING = auto()  # an environment variable's name
    ROW = auto()  # the last attribute read from a query's result; `ref` is the query's Step
    REPLY = auto()  # the response that a handler writes to; `text` is its status
    RESPONSE = auto()  # its status, "redirect" or "next"
    NEXT = auto()  # the rest of a middleware chain
    ROUTER = auto()  # its framework; `ref` is the Site that made it
    ROUTE = auto()  # a decorator or builder that will register a handler
    PROCEDURE = auto()  # its framework; `items` are middleware, the last one the handler
    SCHEMA = auto()  # the type that it accepts; `fields` for an object


class Value(NamedTuple):
    kind: Kind
    text: str = ""
    origins: Origins = NO_ORIGINS
    items: tuple["Value", ...] = ()
    fields: tuple[tuple[str, "Value"], ...] = ()
    ref: Any = None
    # What is proven if the value is truthy, and if it is falsy.
    if_true: Proofs = UNPROVEN
    if_false: Proofs = UNPROVEN
    # What is proven if this choice of an EITHER is the one.
    given: Proofs = UNPROVEN
    size: int = 1
    # A test has ruled out that it is falsy.
    known_true: bool = False

    def field(self, name: str) -> "Value | None":
        for key, value in self.fields:
            if key == name:
                return value
        return None

    def comes_from(self, *sources: Source) -> bool:
        return any(origin.source in sources for origin in self.origins)

    @property
    def constant(self) -> str | None:
        """The text of a string that is known in full."""
        return self.text if self.kind is Kind.TEXT and HOLE not in self.text else None


UNKNOWN = Value(Kind.DATA)
NONE = Value(Kind.LITERAL, "null")
TRUE = Value(Kind.LITERAL, "true")
FALSE = Value(Kind.LITERAL, "false")
REQUEST = Value(Kind.REQUEST)
REPLY = Value(Kind.REPLY)
NEXT = Value(Kind.NEXT)
CALLABLE = (Kind.FUNCTION, Kind.WRAPPED, Kind.PROCEDURE)
_ALWAYS_TRUE = frozenset(
    (*CALLABLE, Kind.CLASS, Kind.INSTANCE, Kind.MODULE, Kind.REQUEST, Kind.REPLY, Kind.RESPONSE)
)


def text(content: str, origins: Origins = NO_ORIGINS) -> Value:
    if len(content) > _MAX_TEXT:
        content = content[:_MAX_TEXT] + HOLE
    return Value(Kind.TEXT, content, origins)


def data(source: Source, name: str = "") -> Value:
    return Value(Kind.DATA, "", frozenset((Origin(source, name),)))


def unread(name: str) -> Origins:
    return frozenset((Origin(Source.UNREAD, name),))


def request_value(path: str, source: Source = Source.INPUT) -> Value:
    return Value(Kind.INPUT, path, frozenset((Origin(source, path),)))


def origins_of(values: Iterable[Value]) -> Origins:
    origins = NO_ORIGINS
    for value in values:
        if value.origins:
            origins = origins | value.origins if origins else value.origins
    if len(origins) > MAX_ORIGINS:
        return frozenset(sorted(origins, key=lambda o: (o.source not in CHOSEN, o))[:MAX_ORIGINS])
    return origins


def made_from(*values: Value) -> Value:
    return Value(Kind.DATA, "", origins_of(values))


def recast(origins: Origins, source: Source) -> Origins:
    """The origins, with the caller's own values marked as typed or as derived."""
    if not origins:
        return origins
    return frozenset(Origin(source, o.name) if o.source in CHOSEN else o for o in origins)


def derived(values: Iterable[Value]) -> Origins:
    """The origins of what unread code makes from these values. A row may no longer be whole."""
    return parts_of_rows(recast(origins_of(values), Source.DERIVED))


def parts_of_rows(origins: Origins) -> Origins:
    return origins and frozenset(
        Origin(o.source, f"{o.name}.?", o.query)
        if o.source is Source.ROW and "." not in o.name
        else o
        for o in origins
    )


def compound(
    kind: Kind,
    label: str = "",
    items: tuple[Value, ...] = (),
    fields: tuple[tuple[str, Value], ...] = (),
    ref: Any = None,
) -> Value:
    parts = (*items, *(value for _, value in fields)) if fields else items
    size = 1 + sum([part.size for part in parts])
    if size > _MAX_SIZE:
        items = tuple(map(_shallow, items[:_MAX_SIZE]))
        fields = tuple((key, _shallow(value)) for key, value in fields[:_MAX_SIZE])
        size = _MAX_SIZE
    return Value(
        kind, label, origins_of(parts), items, fields, ref, UNPROVEN, UNPROVEN, UNPROVEN, size
    )


def _shallow(value: Value) -> Value:
    return value if value.size < 20 else Value(Kind.DATA, "", value.origins)


def with_field(value: Value, name: str, content: Value) -> Value:
    if value.kind is Kind.INPUT:
        return compound(Kind.OBJECT, "", (value,), ((name, content),))
    fields = tuple({**dict(value.fields), name: content}.items())
    return compound(value.kind, value.text, value.items, fields, value.ref)


def choices(value: Value) -> tuple[Value, ...]:
    return value.items if value.kind is Kind.EITHER else (value,)


def assuming(value: Value, proofs: Proofs) -> Value:
    """The value, as it is on a path where these proofs hold."""
    if not proofs:
        return value
    if value.kind is Kind.EITHER:
        return value._replace(items=tuple(assuming(item, proofs) for item in value.items))
    return value if proofs <= value.given else value._replace(given=value.given | proofs)


def either(values: Iterable[Value]) -> Value:
    found: list[Value] = []
    for value in values:
        for choice in choices(value):
            if choice not in found:
                found.append(choice)
    if len(found) > _MAX_CHOICES:
        found = _merged(found)
    if len(found) == 1:
        return found[0]
    return compound(Kind.EITHER, "", tuple(found)) if found else UNKNOWN


def _merged(values: list[Value]) -> list[Value]:
    """One choice for each group that no test of truth or kind could tell apart."""
    groups: dict[tuple[Kind, bool | None, Proofs], list[Value]] = {}
    for value in values:
        groups.setdefault((value.kind, truth(value), value.given), []).append(value)
    return [group[0] if len(group) == 1 else _blurred(group) for group in groups.values()]


def _blurred(group: list[Value]) -> Value:
    first = group[0]
    if first.kind is Kind.OBJECT:
        names = dict.fromkeys(name for value in group for name, _ in value.fields)
        fields = tuple(
            (name, either(value.field(name) or NONE for value in group)) for name in names
        )
        spread = tuple(dict.fromkeys(item for value in group for item in value.items))
        return assuming(compound(Kind.OBJECT, first.text, spread, fields), first.given)
    if first.kind in (Kind.TEXT, Kind.LIST) and truth(first):
        return Value(Kind.DATA, "", origins_of(group), given=first.given, known_true=True)
    if first.kind in (Kind.RESPONSE, Kind.FUNCTION, Kind.INSTANCE, Kind.EXTERNAL, Kind.SESSION):
        return first
    return Value(Kind.DATA, "", origins_of(group), given=first.given)


def primary(value: Value) -> Value:
    """The choice that code goes on to use: the first that is more than a stand-in."""
    if value.kind is not Kind.EITHER:
        return value
    return min(value.items, key=_stand_in_rank)


def _stand_in_rank(value: Value) -> int:
    if value.kind is Kind.EXTERNAL:
        return 1 if value.text.startswith(("?", "global")) else 0
    return {Kind.LITERAL: 4, Kind.RESPONSE: 3, Kind.DATA: 2}.get(value.kind, 0)


def truth(value: Value) -> bool | None:
    kind = value.kind
    if value.known_true:
        return True
    if kind is Kind.LITERAL:
        return value.text not in ("null", "false", "0")
    if kind is Kind.TEXT:
        return True if value.text.strip(HOLE) else None if value.text else False
    if kind is Kind.EITHER:
        truths = set(map(truth, value.items))
        return truths.pop() if len(truths) == 1 else None
    return True if kind in _ALWAYS_TRUE or (kind is Kind.OBJECT and value.fields) else None


def proven(value: Value, outcome: bool) -> Proofs | None:
    """What holds if the value's truth is `outcome`. None if it cannot be."""
    proofs = None
    for choice in choices(value):
        if truth(choice) in (None, outcome):
            these = choice.given | (choice.if_true if outcome else choice.if_false)
            proofs = these if proofs is None else proofs & these
    return proofs


def condition(
    if_true: Proofs | None, if_false: Proofs | None, origins: Origins = NO_ORIGINS
) -> Value:
    """A truth value. None rules that outcome out."""
    if if_true is None:
        return assuming(FALSE, if_false or UNPROVEN)
    if if_false is None:
        return assuming(TRUE, if_true)
    return Value(Kind.DATA, "", origins, (), (), None, if_true, if_false)


def narrowed(value: Value, outcome: bool) -> list[Value]:
    """The choices whose truth can be `outcome`, each with what that would prove."""
    kept = []
    for choice in choices(value):
        known = truth(choice)
        if known is None and not outcome:
            kept.append(Value(Kind.LITERAL, "null", given=choice.given | choice.if_false))
        elif known is None:
            kept.append(choice._replace(known_true=True))
        elif known is outcome:
            kept.append(choice)
    return kept


def as_field(name: str, value: Value) -> Field:
    if value.kind is Kind.EITHER:  # A choice that takes a secret to make is not any caller's.
        value = _without_trusted(value)
    shown = primary(value)
    known = shown.kind in (Kind.TEXT, Kind.LITERAL) and value.kind is not Kind.EITHER
    if shown.kind is Kind.LIST:
        return Field(
            name, value.origins, " ".join(item.constant or HOLE for item in shown.items[:20])
        )
    return Field(name, value.origins, shown.text if known else HOLE, is_raw(value))


def _without_trusted(value: Value) -> Value:
    kept = [choice for choice in value.items if Proof.SECRET not in choice.given]
    return value if len(kept) == len(value.items) else either(kept)


def is_raw(value: Value) -> bool:
    return any(c.kind in (Kind.INPUT, Kind.SETTING) or c.ref == RAW_START for c in choices(value))


def fields_of(value: Value, depth: int = 5) -> list[Field]:
    """The leaves of an object, each under its own key. Anything else is one whole field."""
    found: list[Field] = []
    for choice in choices(value):
        if choice.kind not in (Kind.OBJECT, Kind.LIST, Kind.INSTANCE) or not depth:
            found += [as_field("*", choice)] if choice.origins else []
            continue
        for item in choice.items:
            found += fields_of(item, depth - 1)
        for key, part in choice.fields:
            if primary(part).kind in (Kind.OBJECT, Kind.LIST):
                inner = fields_of(part, depth - 1)
                found += (
                    f._replace(name=key if f.name == "*" else f"{key}.{f.name}") for f in inner
                )
            else:
                found.append(as_field(key, part))
    return list(dict.fromkeys(found))
