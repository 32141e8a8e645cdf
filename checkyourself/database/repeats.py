"""Pairs of triggers that run one function for one event, where a second run does harm."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import Catalog, Relation, Trigger
from checkyourself.database.databases import Database
from checkyourself.database.sql.terms import Query
from checkyourself.database.tools import migration_at
from checkyourself.database.upkeep import counted_by
from checkyourself.project.facts import Project
from checkyourself.vocabulary.money import is_balance
from checkyourself.vocabulary.tables import is_stock


class Repeat(NamedTuple):
    table: Relation
    first: Trigger
    second: Trigger
    # Ends the sentence "it runs twice, and ...".
    harm: str
    is_grave: bool


def repeats_in(project: Project, database: Database) -> Iterator[Repeat]:
    for table in database.catalog.relations.values():
        running = sorted((t for t in table.triggers.values() if t.enabled), key=lambda t: t.origin)
        for first, second in combinations(running, 2):
            is_alike = first._replace(name="", origin=second.origin) == second._replace(name="")
            if is_alike and all(migration_at(project, t.origin.path) for t in (first, second)):
                harms = sorted(_harms(database.catalog, second), key=lambda harm: not harm[1])
                yield from (Repeat(table, first, second, *harm) for harm in harms[:1])


def _harms(catalog: Catalog, trigger: Trigger) -> Iterator[tuple[str, bool]]:
    for function in functions_called(catalog, f"{trigger.function.sql}()"):
        # It may look for its own earlier work, or swallow the error.
        is_careful = any(
            word in function.body.lower() for word in ("on conflict", "exists", "exception when")
        )
        is_careful = is_careful or any(
            step.kind == "try" and step.otherwise for step in steps_of(function) or ()
        )
        for query in (q for step in steps_of(function) or () for q in expr_of(step).queries()):
            for _, column in counted_by(catalog, query):
                yield f"changes `{column}` twice", is_balance(column) or is_stock(column)
            if query.verb == "insert" and not is_careful:
                yield _second_row(catalog, query)


def _second_row(catalog: Catalog, insert: Query) -> tuple[str, bool]:
    name = insert.sources[0].table
    table = catalog.relation(name) if name else None
    copied = (target.name for target in insert.targets if target.expr.value.startswith("new."))
    if table and any(table.columns[c].unique for c in copied if c in table.columns):
        return f"fails on its second row in `{table.name}`", True
    return f"adds two rows to `{name}`", False
