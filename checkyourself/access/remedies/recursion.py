"""Policies that read their own table, by however long a way."""

from collections import ChainMap
from collections.abc import Iterator, Mapping

from checkyourself.access.remedies.permission import COMMANDS
from checkyourself.database.catalog import SIGNED_IN, Catalog, Relation
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name


def recurses(catalog: Catalog, changed: Relation) -> bool:
    """Whether the server would now refuse some query for infinite recursion in a policy."""
    before = catalog.relations
    after = ChainMap({changed.name: changed}, before)
    readers = (
        table.name
        for table in before.values()
        if any(changed.name.name in f"{p.using}{p.check}" for p in table.policies.values())
    )
    return any(
        any(_cycles(catalog, after, after[name], command, ()))
        and not any(_cycles(catalog, before, before[name], command, ()))
        for name in {changed.name, *readers}
        for command in COMMANDS
    )


def _cycles(
    catalog: Catalog,
    tables: Mapping[Name, Relation],
    table: Relation,
    command: str,
    active: tuple[Name, ...],
) -> Iterator[bool]:
    applying = (p for p in table.policies.values() if p.applies(SIGNED_IN, command))
    texts = [text for p in applying for text in (p.using, p.check * (command != "select")) if text]
    exprs = list(map(expression, texts)) if table.row_security else []
    if not any(any(expr.queries()) for expr in exprs):
        return
    if table.name in active:
        yield True
        return
    for read in {found.name for e in exprs for n in e.tables() if (found := catalog.relation(n))}:
        yield from _cycles(catalog, tables, tables[read], "select", (*active, table.name))
