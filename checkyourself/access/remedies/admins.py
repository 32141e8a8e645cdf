"""How the project itself tells an administrator."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from checkyourself.access.clients.query import ME
from checkyourself.access.clients.usage import table_queries
from checkyourself.database.access import client_can_write
from checkyourself.database.bodies import functions_called
from checkyourself.database.catalog import ANON, SIGNED_IN, Catalog, Column, Relation
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.meaning import entitlements
from checkyourself.database.reach import existing_rows
from checkyourself.database.sql.conditions import alternatives
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import literal, quoted
from checkyourself.project.facts import Project
from checkyourself.vocabulary.people import is_account_table
from checkyourself.vocabulary.rights import is_role_table, is_top_rank, says_admin


class Admins(NamedTuple):
    test: str
    caveat: str = ""


def admins_of(project: Project, catalog: Catalog) -> Admins | None:
    """The test that most policies use, or else the column that the app itself looks at."""
    policies = (p for table in catalog.relations.values() for p in table.policies.values())
    texts = (p.using or p.check for p in policies if p.permissive)
    alone = (way[0] for text in texts for way in alternatives(text) if len(way) == 1)
    uses = Counter(test for test in alone if is_admin_test(catalog, test))
    if uses:
        return Admins(uses.most_common(1)[0][0])
    found = [
        admins
        for table in catalog.relations.values()
        if is_account_table(table.name.name) or is_role_table(table.name.name)
        for column, kind in entitlements(catalog, table, {})
        if kind == "role" and (admins := _looked_up(project, catalog, table, column))
    ]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=1024)
def is_admin_test(catalog: Catalog, test: str) -> bool:
    """It holds for administrators whatever the row, and for no stranger."""
    if not says_admin(test) or ways_through(catalog, ANON, test):
        return False
    ways, expr = ways_through(catalog, SIGNED_IN, test), expression(test)
    names = [*expr.strings(), *(e.called.name for e in expr.walk() if e.kind == "call")]
    ranks = [name.removeprefix("is_") for name in names if says_admin(name)]
    code = " ".join((test, *(function.body for function in functions_called(catalog, test))))
    return (
        bool(ways)
        and all(way.gated for way in ways)
        and not (ranks and all(map(is_top_rank, ranks)))
        and "user_meta" not in code
        and not _names_the_row(catalog, test)
    )


def _names_the_row(catalog: Catalog, test: str) -> bool:
    expr = expression(test)
    sources = [source for query in expr.queries() for source in query.sources]
    tables = [catalog.relation(source.table) for source in sources if source.table]
    for name in (each for each in expr.walk() if each.kind == "name"):
        qualifier = name.value.rpartition(".")[0].rpartition(".")[2]
        if qualifier and qualifier not in (source.alias for source in sources):
            return True
        if not qualifier and not any(table and name.value in table.columns for table in tables):
            return name.value != "*"
    return False


def _looked_up(project: Project, catalog: Catalog, table: Relation, role: Column) -> Admins | None:
    keys = {
        name
        for query in table_queries(project, catalog, table)
        if query.command == "select" and role.name in query.reads
        for name, value in query.filters
        if value == ME and name in table.columns and table.columns[name].type == "uuid"
    }
    ranks = [literal(value) for value in catalog.values_of(role) if says_admin(value)]
    rows = existing_rows(catalog, table, SIGNED_IN, "select")
    can_read = not table.row_security or any(way.owners <= keys and not way.gated for way in rows)
    if len(keys) != 1 or not can_read or not (ranks or role.type == "boolean"):
        return None
    is_admin = quoted(role.name) + (f" in ({', '.join(ranks)})" if ranks else "")
    is_caller = f"{quoted(keys.pop())} = (select auth.uid())"
    test = f"exists (select 1 from {table.name.sql} where {is_caller} and {is_admin})"
    is_open = client_can_write(project, table.name.name, role.name)
    caveat = f"Users can still write `{role.name}` in `{table.name}`, and so make themselves "
    caveat += "administrators. Close that too."
    return Admins(test, caveat if is_open else "")
