"""Building strings and adding numbers."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Origin, Source
from checkyourself.dataflow.values import (
    HOLE,
    RAW_START,
    Kind,
    Value,
    compound,
    is_raw,
    origins_of,
    parts_of_rows,
    primary,
    recast,
    text,
)

ADDED = frozenset((Origin(Source.SUM),))


def shown(value: Value) -> str:
    """The known text of a value. Of several choices, one that starts a query or a URL counts."""
    if value.kind in (Kind.TEXT, Kind.LITERAL):
        return value.text
    if value.kind is Kind.EITHER:
        longest = max((c.text for c in value.items if c.kind is Kind.TEXT), key=len, default="")
        return longest + HOLE
    return HOLE


def concatenate(parts: Iterable[Value]) -> Value:
    parts = tuple(parts)
    joined = text("".join(map(shown, parts)), origins_of(parts))
    first = next((part for part in parts if part.constant not in ("", "http://", "https://")), None)
    chosen = (
        first and first.comes_from(Source.INPUT) and is_raw(first) and "\0." not in joined.text[:10]
    )
    return joined._replace(ref=RAW_START) if chosen else joined


def combine(operator: str, left: Value, right: Value) -> Value:
    kinds = primary(left).kind, primary(right).kind
    if operator == "+" and Kind.LIST in kinds:
        lists = (side.items if side.kind is Kind.LIST else (side,) for side in (left, right))
        return compound(Kind.LIST, "", tuple(item for items in lists for item in items))
    if operator in "+%/" and (kinds[0] is Kind.TEXT or (kinds[1] is Kind.TEXT and operator == "+")):
        return concatenate((left, right))
    if operator in "|&" and Kind.OBJECT in kinds:
        return compound(Kind.LIST, "", (left, right))
    origins = origins_of((left, right))
    if operator == "+":
        stored = any(
            side.comes_from(Source.ROW, Source.SESSION) or side.text.endswith(".F")
            for side in (left, right)
        )
        return Value(Kind.DATA, "", origins | ADDED if stored else origins)
    if operator == "/" and left.kind is Kind.EXTERNAL:  # pathlib
        return text(HOLE + "/" + HOLE, origins)
    return Value(Kind.DATA, "", parts_of_rows(recast(origins, Source.TYPED)))
