"""Evaluates the expressions and catalogue queries of a DO block."""

import re
from collections.abc import Callable
from typing import Any

from checkyourself.database.catalog import HOLE
from checkyourself.database.replay.session import Session
from checkyourself.database.replay.system_views import NAME_COLUMNS, Row, aliased, system_rows
from checkyourself.database.sql.grammar import literal, name_from, quoted
from checkyourself.database.sql.terms import NULL, Expr, Query
from checkyourself.project.regex import Regex

_PLACEHOLDER = Regex(r"%(?:(\d+)\$)?([sIL%])")
_MAX_TEXT = 100_000
_BUILD_TEXT = ("format", "||", "concat", "quote_ident", "quote_literal")
# These give NULL for NULL.
_STRICT = ("=", "<>", ">", "<", "not", "like", "ilike")


class CannotTell(Exception):
    """The value depends on data, or on a part of the server that is not modelled."""


def evaluate(session: Session, expr: Expr, scope: Row) -> Any:
    """`scope` holds variables and columns. The fields of the record `r` are under "r."."""
    match expr.kind:
        case "string":
            return expr.value
        case "number" if expr.value.isdigit():
            return int(expr.value)
        case "bool" | "null":
            return None if expr.kind == "null" else expr.value == "true"
        case "name":
            return _variable(expr, scope)
        case "list":
            return [evaluate(session, item, scope) for item in expr.args]
        case "exists" if expr.query:
            return bool(_matching(session, expr.query, scope))
        case "query" if expr.query:
            return next(
                (v for row in rows_of(session, expr.query, scope) for v in row.values()), None
            )
        case "op" if expr.value in ("and", "or"):
            return _connect(session, expr, scope)
        case "op" if expr.value == "in" and expr.args[1].query:
            rows = rows_of(session, expr.args[1].query, scope)
            values = [value for row in rows for value in row.values()]
            return _is_among(evaluate(session, expr.args[0], scope), values)
        case "case":
            return evaluate(session, _chosen(session, expr.args, scope), scope)
        case "call" if expr.value == "array" and expr.args and expr.args[0].query:
            return [v for row in rows_of(session, expr.args[0].query, scope) for v in row.values()]
        case "call" if expr.value == "to_regclass" and expr.args:
            found = session.find(name_from(str(evaluate(session, expr.args[0], scope))))
            return found.name.sql if found else None
        case "op" | "call" if expr.value in _FUNCTIONS:
            return _call(expr.value, [evaluate(session, arg, scope) for arg in expr.args])
    raise CannotTell


def _chosen(session: Session, parts: tuple[Expr, ...], scope: Row) -> Expr:
    for test, result in zip(parts[::2], parts[1::2], strict=False):
        if evaluate(session, test, scope):
            return result
    return parts[-1] if len(parts) % 2 else NULL


def sketch(session: Session, expr: Expr, scope: Row) -> str:
    """The text that an expression builds, with `HOLE` for each part that cannot be told."""
    try:
        return str(evaluate(session, expr, scope))
    except CannotTell:
        if expr.kind == "name":
            return str(scope.get(f"{expr.value}?", HOLE))
    if expr.value not in _BUILD_TEXT:
        return HOLE
    try:
        return str(_call(expr.value, [sketch(session, arg, scope) for arg in expr.args]))
    except CannotTell:
        return HOLE


def possible_rows(session: Session, query: Query, scope: Row) -> list[Row]:
    """The rows that no condition is known to leave out, with the columns that can be told."""
    found = []
    for row in _candidates(session, query, scope):
        known = scope | aliased(row, query.sources)
        tests = (*query.where.conjuncts(), *query.joins)
        if all(_told(session, test, known) not in ([False], [None]) for test in tests):
            told = ((t.name, _told(session, t.expr, known)) for t in query.targets)
            is_whole = any(target.expr.last_name == "*" for target in query.targets)
            found.append(row if is_whole else {name: v[0] if v else HOLE for name, v in told})
    return found


def _told(session: Session, expr: Expr, scope: Row) -> list[Any]:
    try:
        return [evaluate(session, expr, scope)]
    except CannotTell:
        return []


def rows_of(session: Session, query: Query, scope: Row) -> list[Row]:
    if query.others:
        raise CannotTell
    if query.rows:
        listed = (evaluate(session, row, scope) for row in query.rows)
        return [{f"column{n}": value for n, value in enumerate(row, 1)} for row in listed]
    rows = _matching(session, query, scope)
    if len(query.targets) == 1:
        name, only = query.targets[0]
        if only.last_name == "*":
            return rows
        if only.kind == "call" and only.value == "count":
            return [{name: len(rows)}]
        if only.kind == "call" and only.value == "unnest" and only.args and not query.sources:
            return [{name: item} for item in as_list(evaluate(session, only.args[0], scope))]
    scopes = (scope | aliased(row, query.sources) for row in rows)
    return [{t.name: evaluate(session, t.expr, known) for t in query.targets} for known in scopes]


def as_list(value: Any) -> list[Any]:
    if isinstance(value, str) and value.startswith("{"):
        return [item.strip(' "\n') for item in value.strip("{}").split(",")]
    if not isinstance(value, list):
        raise CannotTell
    return value


def _matching(session: Session, query: Query, scope: Row) -> list[Row]:
    rows = _candidates(session, query, scope)
    tests = (query.where, *query.joins, *query.optional)
    scopes = ((row, scope | aliased(row, query.sources)) for row in rows)
    return [row for row, known in scopes if all(evaluate(session, test, known) for test in tests)]


def _candidates(session: Session, query: Query, scope: Row) -> list[Row]:
    tables = [source.table for source in query.sources if source.table]
    if not query.sources:
        return [{}]
    if len(tables) == len(query.sources):
        rows = system_rows(session.catalog, tables, _named_relation(session, query, scope))
        if rows is not None:
            return rows
    source = query.sources[0]
    if tables or len(query.sources) > 1:
        raise CannotTell
    if source.expr.query:
        rows = rows_of(session, source.expr.query, scope)
        names = source.columns
        return [dict(zip(names, row.values(), strict=False)) if names else row for row in rows]
    if source.expr.value != "unnest" or not source.expr.args:
        raise CannotTell
    items = as_list(evaluate(session, source.expr.args[0], scope))
    return [{(*source.columns, source.alias)[0]: item} for item in items]


def _named_relation(session: Session, query: Query, scope: Row) -> str | None:
    for test in query.where.conjuncts():
        if test.is_op("=") and test.args[0].last_name in NAME_COLUMNS:
            is_own = test.args[1].value.partition(".")[0] in (s.alias for s in query.sources)
            for name in [] if is_own else _told(session, test.args[1], scope):
                return str(name)
    return None


def _variable(expr: Expr, scope: Row) -> Any:
    record = expr.value.removesuffix(expr.last_name)
    holder = scope.get(record, {}) if record else scope
    if holder.get(expr.last_name, HOLE) is HOLE:
        raise CannotTell
    return holder[expr.last_name]


def _connect(session: Session, expr: Expr, scope: Row) -> bool | None:
    """AND and OR, which one operand can settle even if another is NULL or cannot be told."""
    settles, told = expr.value == "or", []
    for arg in expr.args:
        told.append(_told(session, arg, scope))
        if told[-1] == [settles]:
            return settles
    if [] in told:
        raise CannotTell
    return None if [None] in told else not settles


def _is_among(value: Any, items: Any) -> bool | None:
    listed = as_list(items)
    if value is not None and value in listed:
        return True
    return None if listed and (value is None or None in listed) else False


def _call(name: str, values: list[Any]) -> Any:
    if name in _STRICT and None in values:
        return None
    try:
        result = _FUNCTIONS[name](*values)
    except (TypeError, IndexError, AttributeError, ValueError) as error:
        raise CannotTell from error
    if isinstance(result, str) and len(result) > _MAX_TEXT:
        raise CannotTell
    return result


def _format(template: str, *values: Any) -> str:
    position = 0

    def filled(match: re.Match[str]) -> str:
        nonlocal position
        if match[2] == "%":
            return "%"
        position = int(match[1] or position + 1)
        value = str(values[position - 1])
        return {"I": quoted(value), "L": literal(value)}.get(match[2], value)

    return _PLACEHOLDER.compiled.sub(filled, template)


def _like(text: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    marks = {"%": "*", "_": "?", "\\_": "_", "\\%": "%", "[": "[[]", "*": "[*]", "?": "[?]"}
    return fnmatchcase(text, re.sub(r"\\[_%]|[%_\[*?]", lambda m: marks[m[0]], pattern))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "=": lambda a, b: a == b,
    "is same": lambda a, b: a == b,
    "<>": lambda a, b: a != b,
    ">": lambda a, b: a > b,
    "<": lambda a, b: a < b,
    "+": lambda a, b: a + b if isinstance(a, int) else None,
    "in": _is_among,
    "not": lambda a: not a,
    "is null": lambda a: a is None,
    "is true": lambda a: a is True,
    "is false": lambda a: a is False,
    "like": _like,
    "ilike": lambda text, pattern: _like(text.lower(), pattern.lower()),
    "||": lambda *parts: "".join(parts),
    "concat": lambda *parts: "".join(part or "" for part in parts),
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
    "format": _format,
    "lower": str.lower,
    "upper": str.upper,
    "replace": lambda text, old, new: text.replace(old, new[:100]),
    "quote_ident": quoted,
    "quote_literal": literal,
    "string_to_array": lambda text, separator: text.split(separator),
    "pg_get_function_identity_arguments": lambda oid: oid[oid.index("(") + 1 : -1],
    "current_schema": lambda: "public",
}
