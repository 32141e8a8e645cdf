"""What a client role can do to a table, once grants, policies and triggers are all counted."""

from collections.abc import Iterator

from checkyourself.database.bodies import functions_called
from checkyourself.database.catalog import (
    NOWHERE,
    SIGNED_IN,
    Catalog,
    Origin,
    Policy,
    Relation,
    Trigger,
    holds,
)
from checkyourself.database.databases import Database
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import ALWAYS, NEVER, Way, Ways, all_of
from checkyourself.database.replay.session import WORD
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.script import without_comments
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.data import TIMESTAMP_FUNCTION

_REJECTS = Regex(r"\braise\s+(?!notice|log|warning|info|debug)|\breturn\s+(?:null|old)\b")
_WHOLE_ROW = Regex(r"\b(?:to_jsonb?|row_to_json|hstore)\s*\(\s*new\b")
_ASSIGNED = Regex(r'(?:;|\bbegin|\bthen|\belse)\s*new\."?(\w+)"?\s*:?=')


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
        or any(_guards(catalog, trigger, command, column) for trigger in table.triggers.values())
    ):
        return []
    return [
        policy
        for policy in table.policies.values()
        if any(map(leaves_free, through(catalog, table, policy, SIGNED_IN, command)))
    ]


def unguarded_at(catalog: Catalog, table: Relation, command: str, column: str) -> Origin:
    """The line that last took a guard of the column away, if there ever was one."""
    origins = [at for at, trigger in table.lifted if _guards(catalog, trigger, command, column)]
    for trigger in table.triggers.values():
        for function in catalog.overloads(trigger.function):
            if _code_guards(without_comments(function.replaced).lower(), trigger, column):
                origins.append(function.origin)
    return max(origins, default=NOWHERE)


def _guards(catalog: Catalog, trigger: Trigger, command: str, column: str) -> bool:
    """Whether a trigger can refuse or undo a write of the column."""
    if not trigger.enabled or command not in trigger.events:
        return False
    if command == "update" and trigger.columns and column not in trigger.columns:
        return False
    functions = functions_called(catalog, f"{trigger.function.sql}()")
    code = " ".join(without_comments(function.body) for function in functions).lower()
    if not code:
        return trigger.before and not TIMESTAMP_FUNCTION.search(trigger.function.name)
    return _code_guards(code, trigger, column)


def _code_guards(code: str, trigger: Trigger, column: str) -> bool:
    name = column.lower()
    if trigger.before and name in _ASSIGNED.findall(code):
        return True
    is_watched = column in trigger.columns or name in WORD.findall(f"{trigger.detail} {code}")
    return (is_watched or bool(_WHOLE_ROW.search(code))) and bool(_REJECTS.search(code))
