"""Making values within bounds, so that no program can make one grow forever, and reading them."""

from collections.abc import Iterable
from typing import TypeVar

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.taint import (
    CONTROLLED,
    UNTAINTED,
    Source,
    Taints,
    parts_of_rows,
    recast,
    taint,
)
from checkyourself.dataflow.values import (
    HOLE,
    Class,
    Data,
    Either,
    External,
    Fields,
    Function,
    Input,
    Instance,
    List,
    Literal,
    Object,
    Pattern,
    Request,
    Response,
    Router,
    Rows,
    Schema,
    Session,
    Setting,
    Text,
    Value,
    Values,
    Wrapped,
    replace,
)

_MAX_SIZE = 4000
_MAX_TEXT = 2000
_MAX_TAINTS = 64

_R = TypeVar("_R", Object, Instance, Request, Router, Schema)


def text(content: str, taints: Taints = UNTAINTED) -> Text:
    if len(content) > _MAX_TEXT:
        content = content[:_MAX_TEXT] + HOLE
    return Text(content, taints=taints)


def data(source: Source, name: str = "") -> Data:
    return Data(taints=taint(source, name))


def taints_of(values: Iterable[Value]) -> Taints:
    taints = UNTAINTED
    for value in values:
        if value.taints:
            taints = taints | value.taints if taints else value.taints
    if len(taints) > _MAX_TAINTS:
        kept = sorted(taints, key=lambda t: (t.source not in CONTROLLED, t))[:_MAX_TAINTS]
        return frozenset(kept)
    return taints


def made_from(*values: Value) -> Data:
    return Data(taints=taints_of(values))


def derived(values: Iterable[Value]) -> Taints:
    """The taints of what opaque code makes from these values. A row may no longer be whole."""
    return parts_of_rows(recast(taints_of(values), Source.DERIVED))


def bounded(parts: Values) -> tuple[Values, int]:
    """The parts of a value, with less detail if they are too large, and its size."""
    size = 1 + sum([part.size for part in parts])
    if size <= _MAX_SIZE:
        return parts, size
    return tuple(p if p.size < 20 else Data(taints=p.taints) for p in parts[:_MAX_SIZE]), _MAX_SIZE


def list_of(items: Values, exact: bool = True) -> List:
    kept, size = bounded(items)
    return List(kept, exact, taints=taints_of(items), size=size)


def object_of(fields: Fields = (), spread: Values = (), role: str = "") -> Object:
    return holding(Object(spread, role), fields, spread)


def instance_of(kind: Class | Instance, fields: Fields = (), spread: Values = ()) -> Instance:
    return holding(Instance(kind.name, kind.closure, spread), fields, spread)


def holding(record: _R, fields: Fields, spread: Values = ()) -> _R:
    """The record with these fields, and with their taints."""
    parts = (*[value for _, value in fields], *spread)
    kept, size = bounded(parts)
    if kept is not parts:
        fields = tuple(zip((key for key, _ in fields), kept, strict=False))
    return replace(record, fields=fields, taints=taints_of(parts), size=size)


def with_field(value: Object | Instance | Input, name: str, content: Value) -> Value:
    if isinstance(value, Input):
        return object_of(((name, content),), (value,))
    fields = tuple({**dict(value.fields), name: content}.items())
    if isinstance(value, Instance):
        return instance_of(value, fields, value.spread)
    return object_of(fields, value.spread, value.role)


def called(name: str, arguments: Values, site: Site | None = None) -> External:
    """The result of a call from outside, which keeps what it was given."""
    kept, size = bounded(arguments)
    return External(name, kept, site, taints=taints_of(arguments), size=size)


def unresolved(name: str) -> External:
    """Something of the project's own that could not be found. Its name may tell what it is."""
    return External(f"?{name}")


def is_unresolved(value: Value) -> bool:
    return isinstance(value, External) and value.name.startswith("?")


def wrap(name: str, function: Value, options: Values = ()) -> Wrapped:
    return Wrapped(name, function, options, taints=function.taints, size=1 + function.size)


def choices(value: Value) -> Values:
    return value.choices if isinstance(value, Either) else (value,)


def primary(value: Value) -> Value:
    """The choice that code goes on to use: the first that is more than a stand-in."""
    return min(value.choices, key=_stand_in_rank) if isinstance(value, Either) else value


_STAND_INS: dict[type, int] = {Literal: 4, Response: 3, Data: 2}


def _stand_in_rank(value: Value) -> int:
    if isinstance(value, External):
        return 1 if value.name.startswith(("?", "global")) else 0
    return _STAND_INS.get(type(value), 0)


def name_of(value: Value | None) -> str:
    """What it is called, or the attribute that it was read from."""
    if isinstance(value, External | Function | Wrapped | Class | Instance):
        return value.name
    if isinstance(value, Data | Session | Setting):
        return value.name
    if isinstance(value, Rows):
        return value.column
    return value.path if isinstance(value, Input) else ""


def written(value: Value | None) -> str:
    """The text of a literal, a string or a pattern, as far as it is known."""
    return value.text if isinstance(value, Literal | Text | Pattern) else ""


def items_of(value: Value | None) -> Values:
    """The items of a list."""
    return value.items if isinstance(value, List) else ()


def one_or_many(value: Value) -> Values:
    return value.items if isinstance(value, List) else (value,)


def fields_in(value: Value | None) -> Fields:
    return value.fields if isinstance(value, Object | Instance | Request | Schema) else ()


def arguments_of(value: Value | None) -> Values:
    """What a library's call or wrapper was given."""
    if isinstance(value, Wrapped):
        return value.options
    return value.arguments if isinstance(value, External) else ()


def is_keywords(value: Value) -> bool:
    return isinstance(value, Object) and value.role == "keywords"


def is_filter(value: Value) -> bool:
    return isinstance(value, Object) and value.role == "filter"


def filter_of(parts: Iterable[Value], joined_by: str = "") -> Object:
    """One condition of a query from several. They all apply, unless joined by "or" or "not"."""
    parts = tuple(parts)
    objects = [part for part in parts if isinstance(part, Object)]
    spread: list[Value] = [part for part in parts if not isinstance(part, Object | Literal)]
    spread += (inner for part in objects for inner in part.spread)
    whole = object_of(tuple(f for part in objects for f in part.fields), tuple(spread), "filter")
    return object_of(((joined_by, whole),), role="filter") if joined_by else whole
