"""Short answers about one table or collection, for rules about the code that uses it.

Each gives None where the repository does not say.
"""

from checkyourself.database.catalog import NOWHERE, SIGNED_IN, Relation, holds
from checkyourself.database.databases import Database, client_databases
from checkyourself.database.firebase.conditions import ways_through
from checkyourself.database.firebase.rulesets import covers, rulesets
from checkyourself.database.reach import policies_setting
from checkyourself.database.sql.grammar import Name
from checkyourself.project.facts import Project, fact

_METHODS = {"insert": "create", "update": "update"}


@fact
def client_can_write(
    project: Project, table: str, column: str = "", command: str = ""
) -> bool | None:
    """Whether an ordinary signed-in user can set the column, at least in their own row.

    `table` is a Supabase table or a top-level Firebase collection. `command` is "update",
    "insert", or empty for either.
    """
    asked = (command,) if command else ("update", "insert")
    found = _find(project, table)
    if found is None:
        return _can_write_document(project, table, column, {_METHODS[c] for c in asked})
    database, relation = found
    commands = [c for c in asked if holds(relation.grants, SIGNED_IN, c, column)]
    if relation.row_security is False:
        return bool(commands)
    if any(policies_setting(database, relation, column, c, linked=True) for c in commands):
        return True
    return None if relation.origin == NOWHERE else False


def _find(project: Project, table: str) -> tuple[Database, Relation] | None:
    for database in client_databases(project):
        relation = database.catalog.relation(Name("", table))
        if relation and relation.kind == "table":
            return database, relation
    return None


def _can_write_document(
    project: Project, collection: str, field: str, methods: set[str]
) -> bool | None:
    known = [r for r in rulesets(project) if r.service in ("Firestore", "Realtime Database")]
    if not known:
        return None
    return any(
        way.can_set(field)
        for ruleset in known
        for allow in ruleset.allows
        if covers(allow, collection)
        for method in methods.intersection(allow.methods)
        for way in ways_through(allow.condition, True, method)
    )
