"""The columns that a piece of SQL compares, and the values that it compares them with."""

from collections.abc import Iterable
from typing import NamedTuple

from checkyourself.dataflow.effects import Field
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.shapes import primary
from checkyourself.dataflow.taint import ADDED, Taints
from checkyourself.dataflow.values import HOLE, NONE, Data, Input, List, Text, Value, Values
from checkyourself.project.regex import Regex

PLACEHOLDER = Regex(
    r"\$(\d{1,3})|\?|%s|%\((\w+)\)s|(?:(?<!:):(?:\.\.\.)?|(?<![\w'])[@$])([A-Za-z_]\w*)"
)
_OPERATOR = r"(=|!=|<>|<=?|>=?|\b(?:not\s+)?(?:i?like|in|between)\b)"
_BEFORE = Regex(
    rf"""(?i)(\w+)["`\])]*\s*{_OPERATOR}\s*(?:[\w"`]+\s*(\+)\s*|any|lower|upper)?\s*\(?['%]*$"""
)
_AFTER = Regex(r"""(?i)'?\s*(=)\s*(?:any\s*\()?(?:["`]?\w+["`]?\.)?["`]?([a-z_]\w*)""")
_CONSTANT = Regex(rf"""(?i)(\w+)["`]?\s*{_OPERATOR}\s*(?:'([^'\0]*)'|(true|false|\d+)\b)""")
_STRUCTURE = Regex(r"(?i)'[^']*'|[()]|\b(?:or|where|on|having|join|union|order|group|limit)\b")
_WINDOW = 80


class Slot(NamedTuple):
    """A place for a value."""

    start: int
    # The value's position or name among the parameters.
    label: str
    # The column that it is compared with or assigned to, if that could be told.
    column: str
    is_added: bool


def slots_in(sql: str) -> list[Slot]:
    alternatives = _alternatives_in(sql)
    return [
        _slot(sql, mark.span(), alternatives)._replace(
            label=mark[2] or mark[3] or str(int(mark[1]) - 1 if mark[1] else count)
        )
        for count, mark in enumerate(PLACEHOLDER.finditer(sql))
    ]


def _slot(sql: str, span: tuple[int, int], alternatives: list[range]) -> Slot:
    start, end = span
    if found := _BEFORE.search(sql[max(0, start - _WINDOW) : start]):
        return Slot(start, "", _named(found[1], found[2], start, alternatives), bool(found[3]))
    found = _AFTER.match(sql, end)
    return Slot(start, "", _named(found[2], "=", start, alternatives) if found else HOLE, False)


def _named(column: str, operator: str, start: int, alternatives: list[range]) -> str:
    is_negated = operator in ("!=", "<>") or operator.lower().startswith("not")
    return "or." * any(start in span for span in alternatives) + "not." * is_negated + column


def _alternatives_in(sql: str) -> list[range]:
    """The clauses and brackets that have an OR directly inside them."""
    found, starts, has_or = [], [0], [False]
    tokens = [(token[0].lower(), token.start()) for token in _STRUCTURE.finditer(sql)]
    for token, at in (*tokens, *[(")", len(sql))] * (sql.count("(") + 1)):
        if token == "or":
            has_or[-1] = True
        elif token == "(":
            starts.append(at)
            has_or.append(False)
        elif not token.startswith("'"):
            found += [range(starts[-1], at)] * has_or[-1]
            starts[-1], has_or[-1] = at, False
            if token == ")" and len(starts) > 1:
                del starts[-1], has_or[-1]
    return found


def parameter(label: str, parameters: Values) -> Value | None:
    """The values may come one by one, in a list or by name."""
    first = primary(parameters[0]) if parameters else NONE
    if not label.isdigit():
        whole = first if isinstance(first, Input | Data) else None
        return next(filter(None, (primary(one).field(label) for one in parameters)), whole)
    given = first.items if isinstance(first, List) else parameters
    return given[int(label)] if int(label) < len(given) else None


def as_key(slot: Slot, parameters: Values) -> Field:
    """With no value, it waits for a later call to give one, as a prepared statement does."""
    value = parameter(slot.label, parameters)
    field = (
        as_field(slot.column, value) if value else Field(slot.column, text=HOLE * 2 + slot.label)
    )
    return field._replace(taints=field.taints | ADDED) if slot.is_added else field


def is_waiting(field: Field) -> bool:
    return field.text.startswith(HOLE * 2) and field.text[2:].replace("_", "").isalnum()


def bound(fields: Iterable[Field], parameters: Values) -> tuple[Field, ...]:
    """Gives the fields that were waiting their values."""
    return tuple(
        as_key(Slot(0, f.text[2:], f.name, f.taints == ADDED), parameters) if is_waiting(f) else f
        for f in fields
    )


def written_keys(sql: str, taints: Taints, start: int = 0) -> list[Field]:
    """The constants in its conditions, and the values that were built into their text."""
    alternatives = _alternatives_in(sql)
    constants = [
        Field(_named(found[1], found[2], found.start(), alternatives), text=found[3] or found[4])
        for found in _CONSTANT.finditer(sql, start)
        if not found[1].isdigit() and (found[3] or found[4])
    ]
    holes = (at for at in range(start, len(sql)) if sql[at] == HOLE) if taints else ()
    columns = (_slot(sql, (at, at + 1), alternatives).column for at in holes)
    return [*constants, *(Field(name, taints, HOLE) for name in columns if name != HOLE)]


def keys_in(condition: Text, parameters: Values) -> list[Field]:
    """The filters of a condition that is written in SQL."""
    keys = [as_key(slot, parameters) for slot in slots_in(condition.text)]
    keys += written_keys(condition.text, condition.taints)
    return keys or [as_field("?", condition)]
