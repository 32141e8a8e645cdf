"""What the database's own functions do with a column: count in it, or compare it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from checkyourself.database.bodies import expr_of, steps_of
from checkyourself.database.catalog import Catalog, Function, Origin
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query

_Places = dict[tuple[Name, str], Origin]


class Upkeep(NamedTuple):
    """By table and column, the function that does each."""

    # It adds to the stored value, or takes from it.
    counted: _Places
    # It asks whether the value is above or below something.
    compared: _Places


@lru_cache(maxsize=8)
def upkeep_of(catalog: Catalog) -> Upkeep:
    found = Upkeep({}, {})
    for function in (f for overloads in catalog.functions.values() for f in overloads.values()):
        queries = (q for step in steps_of(function) or () for q in expr_of(step).queries())
        for column in (column for query in queries for column in counted_by(catalog, query)):
            found.counted.setdefault(column, function.origin)
        for column in _compared(catalog, function):
            found.compared.setdefault(column, function.origin)
    return found


def counted_by(catalog: Catalog, query: Query) -> Iterator[tuple[Name, str]]:
    name = query.sources[0].table if query.verb != "select" else None
    table = catalog.relation(name) if name else None
    for column, value in query.targets:
        if table and any(e.is_op("+", "-") and column in e.names() for e in value.walk()):
            yield table.name, column


def _compared(catalog: Catalog, function: Function) -> Iterator[tuple[Name, str]]:
    """In a query, or after it has been read into a variable or a record."""
    steps = steps_of(function) or ()
    exprs = list(map(expr_of, steps))
    names = {name for expr in exprs for name in _ordered(expr)}
    for step, expr in zip(steps, exprs, strict=True):
        targets = expr.query.targets if expr.query else ()
        for variable, target in zip(step.variables, targets, strict=False):
            names |= target.expr.names() if variable in names else set()
    for name in {name for expr in exprs for name in expr.tables()}:
        if table := catalog.relation(name):
            yield from ((table.name, column) for column in names & table.columns.keys())


def _ordered(expr: Expr) -> set[str]:
    tests = (test for test in expr.walk() if test.is_op("<", ">", "<=", ">="))
    return {name for test in tests for name in test.names()}
