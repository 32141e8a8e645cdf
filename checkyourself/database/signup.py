"""What the triggers on `auth.users` do when someone signs up."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query

_METADATA = "raw_user_meta_data"


class Copied(NamedTuple):
    """A column that is filled, untested, from what the new user sent."""

    function: Function
    table: Name
    column: str


def tables_filled_at_signup(catalog: Catalog) -> set[Name]:
    bodies = (steps_of(function) or () for function in _signup_functions(catalog))
    queries = (query for steps in bodies for step in steps for query in expr_of(step).queries())
    return {_changed_table(query) for query in queries if query.verb == "insert"}


def metadata_copies(catalog: Catalog) -> Iterator[Copied]:
    for function in _signup_functions(catalog):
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
    return any(e.is_op("in", "=", "<>") and e.args[1].strings() - {""} for e in test.walk())


def _passes_on(expr: Expr, sent: set[str]) -> bool:
    if expr.kind == "name":
        return expr.last_name in sent
    is_plain = expr.is_op("->>", "->") or expr.value in ("coalesce", "nullif", "lower", "trim")
    return is_plain and any(_passes_on(arg, sent) for arg in expr.args)


def _signup_functions(catalog: Catalog) -> list[Function]:
    accounts = catalog.relations.get(ACCOUNTS)
    triggers = (t for t in (accounts.triggers.values() if accounts else ()) if t.enabled)
    calls = " ".join(f"{t.function.sql}()" for t in triggers if "insert" in t.events)
    return list(functions_called(catalog, calls))


def _changed_table(query: Query) -> Name:
    schema, name = query.sources[0].table or ("", "")
    return Name(schema or "public", name)
