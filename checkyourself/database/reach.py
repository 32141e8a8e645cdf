"""What a client role can do to a table, once grants, policies and triggers are all counted."""

from collections.abc import Iterator

from checkyourself.database.catalog import (
    SIGNED_IN,
    Catalog,
    Policy,
    Relation,
    holds,
)
from checkyourself.database.databases import Database
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import ALWAYS, NEVER, Way, Ways, all_of
from checkyourself.database.sql.grammar import Name
from checkyourself.database.triggers import is_guarded


def is_served(database: Database, name: Name, role: str) -> bool:
    """Whether the API lets the role into the object's schema."""
    usage = database.catalog.schemas.get(name.schema, frozenset())
    return name.schema in database.settings.schemas and holds(usage, role, "usage")


def served(database: Database) -> Iterator[Relation]:
    schemas = database.settings.schemas
    return (r for r in database.catalog.relations.values() if r.name.schema in schemas)


def is_granted(database: Database, relation: Relation, role: str, command: str) -> bool:
    """Whether the role holds the privilege, on the table or on any of its columns."""
    grants = relation.grants
    found = holds(grants, role, command) or any(
        g[:2] in ((role, command), ("public", command)) for g in grants
    )
    return found and is_served(database, relation.name, role)


def through(catalog: Catalog, table: Relation, policy: Policy, role: str, command: str) -> Ways:
    """The rows that one permissive policy opens: those that exist, or for INSERT, new ones."""
    return _ways(catalog, table, [policy], role, command, command == "insert")


def existing_rows(catalog: Catalog, table: Relation, role: str, command: str) -> Ways:
    return _ways(catalog, table, list(table.policies.values()), role, command, False)


def new_rows(catalog: Catalog, table: Relation, role: str, command: str) -> Ways:
    """What a row may hold after a write. Any permissive policy's check will do."""
    return _ways(catalog, table, list(table.policies.values()), role, command, True)


def _ways(
    catalog: Catalog, table: Relation, policies: list[Policy], role: str, command: str, new: bool
) -> Ways:
    def of(policy: Policy) -> Ways:
        return ways_through(catalog, role, (policy.check or policy.using) if new else policy.using)

    ways = NEVER.union(*(of(p) for p in policies if p.permissive and p.applies(role, command)))
    for policy in table.policies.values() if ways else ():
        if not policy.permissive and policy.applies(role, command):
            has_condition = policy.using or (new and policy.check)
            ways = all_of(ways, of(policy) if has_condition else ALWAYS)
    return ways


def policies_setting(
    database: Database, table: Relation, column: str, command: str, linked: bool = False
) -> list[Policy]:
    """The policies by which any signed-in user can give a column of their row a value they choose.

    With `linked`, a row that they reach through a membership counts as theirs.
    """

    def is_open(way: Way) -> bool:
        return not way.gated and (linked or not way.linked or bool(way.owners))

    def leaves_free(way: Way) -> bool:
        return is_open(way) and column not in way.tested and column not in way.owners

    catalog = database.catalog
    if (
        not holds(table.grants, SIGNED_IN, command, column)
        or not is_served(database, table.name, SIGNED_IN)
        or (column in table.columns and table.columns[column].generated)
        or not any(map(leaves_free, new_rows(catalog, table, SIGNED_IN, command)))
        or is_guarded(catalog, table, command, column)
    ):
        return []
    return [
        policy
        for policy in table.policies.values()
        if any(map(leaves_free, through(catalog, table, policy, SIGNED_IN, command)))
    ]
