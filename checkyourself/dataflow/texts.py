"""Building strings and adding numbers."""

from collections.abc import Iterable

from checkyourself.dataflow.fields import is_raw
from checkyourself.dataflow.shapes import (
    called,
    filter_of,
    is_filter,
    list_of,
    name_of,
    one_or_many,
    primary,
    taints_of,
    text,
)
from checkyourself.dataflow.taint import ADDED, CONTROLLED, Source, parts_of_rows, recast, shortened
from checkyourself.dataflow.values import (
    HOLE,
    NEGATIVE,
    Class,
    Data,
    Either,
    External,
    List,
    Literal,
    Object,
    Text,
    Value,
    replace,
)

# The access path of `prompt | model`.
PIPELINE = "a pipeline"


def shown(value: Value) -> str:
    """The known text of a value. Of several choices, one that starts a query or a URL counts."""
    if isinstance(value, Text | Literal):
        return value.text
    if isinstance(value, Either):
        texts = (choice.text for choice in value.choices if isinstance(choice, Text))
        return max(texts, key=len, default="") + HOLE
    return HOLE


def concatenate(parts: Iterable[Value]) -> Value:
    parts = tuple(parts)
    joined = text("".join(map(shown, parts)), taints_of(parts))
    first = next((part for part in parts if part.constant not in ("", "http://", "https://")), None)
    raw = first and first.comes_from(Source.INPUT) and is_raw(first)
    return replace(joined, raw_start=True) if raw and "\0." not in joined.text[:10] else joined


def _is_kind(value: Value) -> bool:
    is_named = isinstance(value, External) and value.site is None and not value.taints
    return is_named or isinstance(value, Class)


def _is_pipeline(*sides: Value) -> bool:
    """A package's objects are joined, rather than data."""
    parts = [one for one in map(primary, sides) if isinstance(one, External)]
    is_made = any(one.name == PIPELINE or (one.package and one.site) for one in parts)
    return is_made and not any(
        side.comes_from(*CONTROLLED, Source.ROW, Source.SESSION) for side in sides
    )


def combine(operator: str, left: Value, right: Value) -> Value:
    types = type(primary(left)), type(primary(right))
    if operator == "+" and List in types:
        return list_of((*one_or_many(left), *one_or_many(right)))
    if operator in "+%/" and (types[0] is Text or (types[1] is Text and operator == "+")):
        return concatenate((left, right))
    if operator in "|&" and any(is_filter(primary(side)) for side in (left, right)):
        return filter_of((left, right), "or" if operator == "|" else "")
    if operator in "|&" and Object in types:
        return list_of((left, right))
    if operator in "|&" and _is_kind(left) and _is_kind(right):  # `IsOwner | IsAdminUser`
        return called(operator, (left, right))
    taints = taints_of((left, right))
    if operator == "|" and _is_pipeline(left, right):
        return called(PIPELINE, (left, right))
    if operator == "+":
        stored = any(
            side.comes_from(Source.ROW, Source.SESSION) or name_of(side).endswith(".F")
            for side in (left, right)
        )
        return Data(taints=taints | ADDED if stored and name_of(right) != NEGATIVE else taints)
    if operator == "%":
        taints = shortened(taints)
    if operator == "/" and isinstance(left, External):  # A path object.
        return text(f"{HOLE}/{HOLE}", taints)
    return Data(taints=parts_of_rows(recast(taints, Source.TYPED)))
