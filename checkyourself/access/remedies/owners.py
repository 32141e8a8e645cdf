"""The test of whose row it is, from a table's policies, its keys and the app's own queries."""

from typing import NamedTuple

from checkyourself.access.clients.in_sql import default_of
from checkyourself.access.clients.query import ME
from checkyourself.access.clients.usage import table_queries
from checkyourself.access.columns import routes_to_users
from checkyourself.database.catalog import SIGNED_IN, Catalog, Column, Relation
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.reach import existing_rows
from checkyourself.database.sql.conditions import alternatives
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import quoted
from checkyourself.project.facts import Project
from checkyourself.vocabulary.people import is_account_table, is_actor_column, is_another

_ID_TYPES = ("uuid", "text", "character varying")
_MOST_PARENTS = 2


class Owner(NamedTuple):
    # The column that holds the user's id, or the key to the parent that has an owner.
    column: str
    test: str
    # Some rows may have none, and would then be out of everyone's reach.
    is_nullable: bool
    parent: Relation | None = None


def owner_of(project: Project, catalog: Catalog, table: Relation, depth: int = 0) -> Owner | None:
    """None if nothing says, or if several columns may be meant."""
    named = user_columns(project, catalog, table)
    if len(named) == 1:
        column = table.columns[named[0]]
        cast = "" if column.type == "uuid" else "::text"
        test = f"{_caller(catalog, table)}{cast} = {quoted(column.name)}"
        return Owner(column.name, test, column.nullable and not column.primary)
    return None if named or depth == _MOST_PARENTS else _inherited(project, catalog, table, depth)


def user_columns(project: Project, catalog: Catalog, table: Relation) -> list[str]:
    """Those that hold the id of the user whose row it is, by the best evidence that there is."""
    if in_policies := _compared_with_caller(catalog, table):
        return in_policies
    fitting = [c for c in table.columns.values() if c.type in _ID_TYPES]
    fitting = [c for c in fitting if not is_actor_column(c.name)]
    keys = [c for c in fitting if _holds_user_id(catalog, c)]
    keys = [c for c in keys if c.primary and c.unique] or keys
    if len(keys) == 1:
        return [keys[0].name]
    queries = table_queries(project, catalog, table)
    used = {name for query in queries for name, v in (*query.filters, *query.values) if v == ME}
    free = [c for c in fitting if c.name in used and not c.references]
    found = keys or free or [c for c in fitting if _is_named_as_key(project, catalog, table, c)]
    return [column.name for column in found]


def _compared_with_caller(catalog: Catalog, table: Relation) -> list[str]:
    texts = (text for p in table.policies.values() for text in (p.using, p.check) if text)
    tests = {test for text in texts for way in alternatives(text) for test in way}
    found = {
        name
        for test in tests
        if "uid" in test.lower()
        for way in ways_through(catalog, SIGNED_IN, test)
        if len(way.owners) == 1
        for name in way.owners
    }
    return [name for name in table.columns if name in found]


def _holds_user_id(catalog: Catalog, column: Column) -> bool:
    """A key to the accounts, or to a table whose own key is one."""
    if column.references == ACCOUNTS or default_of(column) == ME:
        return True
    parent = catalog.relation(column.references) if column.references else None
    keys = [c for c in parent.columns.values() if c.primary] if parent else []
    if not parent or len(keys) != 1:
        return False
    return keys[0].references == ACCOUNTS or _compared_with_caller(catalog, parent) == [
        keys[0].name
    ]


def _is_named_as_key(project: Project, catalog: Catalog, table: Relation, column: Column) -> bool:
    """A bare `user_id` is the account's only if the app has no users of its own to point at."""
    routes = routes_to_users(project, table.name.name)
    return (
        column.type == "uuid"
        and not is_another(column.name)
        and any(route.columns == (column.name,) and route.tables == ("",) for route in routes)
        and not any(is_account_table(name.name) for name in catalog.relations if name != ACCOUNTS)
    )


def _inherited(project: Project, catalog: Catalog, table: Relation, depth: int) -> Owner | None:
    routes = routes_to_users(project, table.name.name)
    names = {route.columns[0] for route in [r for r in routes if r.is_required] or routes}
    key = table.columns.get(names.pop()) if len(names) == 1 else None
    parent = catalog.relation(key.references) if key and key.references else None
    if not key or not parent or parent is table:
        return None
    primary = [column for column in parent.columns.values() if column.primary]
    above = owner_of(project, catalog, parent, depth + 1)
    # Which column a key refers to is not kept, so a second unique one of its type is a doubt.
    targets = [c for c in parent.columns.values() if c.unique and c.type == key.type]
    rows = existing_rows(catalog, parent, SIGNED_IN, "select")
    if parent.row_security and all(way.gated for way in rows):
        return None  # A policy's subquery sees only the rows that the user may select.
    if not above or len(primary) != 1 or (targets != primary and not _is_keyed(key, parent)):
        return None
    match = f"{quoted(parent.name.name)}.{quoted(primary[0].name)} = "
    match += f"{quoted(table.name.name)}.{quoted(key.name)}"
    test = f"exists (select 1 from {parent.name.sql} where {match} and {above.test})"
    return Owner(key.name, test, key.nullable or above.is_nullable, parent)


def _is_keyed(key: Column, parent: Relation) -> bool:
    """`profile_id` means the id of a profile, where `user_id` may mean its `user_id`."""
    return key.name == f"{parent.name.name.removesuffix('s')}_id" and key.name not in parent.columns


def _caller(catalog: Catalog, table: Relation) -> str:
    """As a subquery it is worked out once. The server refuses that in a table that reads itself."""
    texts = (text for p in table.policies.values() for text in (p.using, p.check) if text)
    read = (catalog.relation(name) for text in texts for name in expression(text).tables())
    return "auth.uid()" if any(t and t.name == table.name for t in read) else "(select auth.uid())"
