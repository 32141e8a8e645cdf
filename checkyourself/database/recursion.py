"""Policies that read their own table, by however long a way."""

from collections import ChainMap
from collections.abc import Iterator, Mapping

from checkyourself.database.catalog import SIGNED_IN, Catalog, Policy, Relation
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
        for command in ("select", "insert", "update", "delete")
    )


def recursing_policy(
    catalog: Catalog, table: Relation, command: str
) -> tuple[Relation, Policy] | None:
    """The policy that leads back to its own table, if this command comes to one."""
    for looped, on in _cycles(catalog, catalog.relations, table, command, ()):
        for policy in (p for p in looped.policies.values() if p.applies(SIGNED_IN, on)):
            others = (
                catalog.relation(name)
                for text in _texts(policy, on)
                for name in expression(text).tables()
            )
            ways = (
                _cycles(catalog, catalog.relations, other, "select", ((looped.name, on),))
                for other in others
                if other
            )
            if any(found is looped for way in ways for found, _ in way):
                return looped, policy
    return None


def _texts(policy: Policy, command: str) -> list[str]:
    """The conditions that a command is put to."""
    new = policy.check or policy.using
    return list(
        filter(None, {"insert": [new], "update": [policy.using, new]}.get(command, [policy.using]))
    )


def _cycles(
    catalog: Catalog,
    tables: Mapping[Name, Relation],
    table: Relation,
    command: str,
    active: tuple[tuple[Name, str], ...],
) -> Iterator[tuple[Relation, str]]:
    """Each table that is met again, with the command for which it was first met."""
    applying = (p for p in table.policies.values() if p.applies(SIGNED_IN, command))
    texts = [text for p in applying for text in _texts(p, command)]
    exprs = list(map(expression, texts)) if table.row_security else []
    if not any(any(expr.queries()) for expr in exprs):
        return
    if table.name in dict(active):
        yield table, dict(active)[table.name]
        return
    reads = {found.name for e in exprs for n in e.tables() if (found := catalog.relation(n))}
    for read in sorted(reads):
        yield from _cycles(
            catalog, tables, tables[read], "select", (*active, (table.name, command))
        )
