"""What the triggers on `auth.users` do when someone signs up."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query

_METADATA = "raw_user_meta_data"
# The value that each column starts with, where that is known.
NewRow = dict[str, Expr]


class Copied(NamedTuple):
    """A column that is filled, untested, from what the new user sent."""

    function: Function
    table: Name
    column: str


def rows_made_at_signup(catalog: Catalog) -> dict[Name, NewRow]:
    """The tables in which every new user gets a row, `auth.users` included."""
    rows = {ACCOUNTS: {name: Expr("name", f"new.{name}") for name in ("id", "email")}}
    pending = [ACCOUNTS]
    while pending:
        table = pending.pop()
        for function in _run_on_insert(catalog, table):
            for query in (q for step in steps_of(function) or () for q in expr_of(step).queries()):
                changed = _changed_table(query) if query.verb != "select" else None
                if changed in rows:
                    made = _new_row(catalog, query) if query.verb == "insert" else rows[changed]
                    kept = (item for item in rows[changed].items() if made.get(item[0]) == item[1])
                    updated = {t.name for t in query.targets if query.verb == "update"}
                    rows[changed] = {name: value for name, value in kept if name not in updated}
                elif changed and query.verb == "insert":
                    rows[changed] = _new_row(catalog, query)
                    pending.append(changed)
    return rows


def _new_row(catalog: Catalog, insert: Query) -> NewRow:
    table = catalog.relations.get(_changed_table(insert))
    given: dict[str, set[Expr]] = {}
    for name, value in insert.targets:
        if not value.value.startswith("excluded."):
            given.setdefault(name, set()).add(value)
    row = {name: values.pop() for name, values in given.items() if len(values) == 1}
    triggers = table.triggers.values() if table else ()
    if table and "" not in given and not any(t.before and "insert" in t.events for t in triggers):
        for name, column in table.columns.items():
            if name not in given and (column.default or (column.nullable and not column.generated)):
                row[name] = expression(column.default or "null")
    return row


def metadata_copies(catalog: Catalog) -> Iterator[Copied]:
    for function in _run_on_insert(catalog, ACCOUNTS):
        sent = {_METADATA}
        for step in steps_of(function) or ():
            expr = expr_of(step)
            if step.kind == "if" and _picks_values(expr):
                sent -= expr.names()
            elif step.kind == "assign" and _passes_on(expr, sent):
                sent.update(step.variables)
            for query in (query for query in expr.queries() if query.verb != "select"):
                copied = (target for target in query.targets if _passes_on(target.expr, sent))
                yield from (Copied(function, _changed_table(query), t.name) for t in copied)


def _picks_values(test: Expr) -> bool:
    """Whether a test compares with a list of values, which may be an allow-list."""
    return any(
        e.is_op("in", "=", "<>", "is same") and e.args[1].strings() - {""} for e in test.walk()
    )


def _passes_on(expr: Expr, sent: set[str]) -> bool:
    if expr.kind == "name":
        return expr.last_name in sent
    is_plain = expr.is_op("->>", "->") or expr.value in ("coalesce", "nullif", "lower", "trim")
    return is_plain and any(_passes_on(arg, sent) for arg in expr.args)


def _run_on_insert(catalog: Catalog, name: Name) -> list[Function]:
    table = catalog.relations.get(name)
    triggers = (t for t in (table.triggers.values() if table else ()) if t.enabled)
    calls = " ".join(f"{t.function.sql}()" for t in triggers if "insert" in t.events)
    return list(functions_called(catalog, calls))


def _changed_table(query: Query) -> Name:
    schema, name = query.sources[0].table or ("", "")
    return Name(schema or "public", name)
