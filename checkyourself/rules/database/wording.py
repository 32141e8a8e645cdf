"""Phrases and SQL that the database rules share."""

from collections.abc import Iterable, Sequence

from checkyourself.database.catalog import ANON, CLIENTS, Origin, Relation
from checkyourself.model.finding import Member, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed

VERBS = {"select": "read", "insert": "add", "update": "change", "delete": "delete"}
ROLLBACK = "Write a new migration that restores the old rule. Do not edit one that has run."


def who(role: str) -> str:
    return "Anyone" if role == ANON else "Any signed-in user"


def in_code(names: Sequence[str]) -> str:
    return listed([f"`{name}`" for name in names])


def with_code(prose: str, *lines: str) -> str:
    return prose + "\n\n" + "\n".join(f"    {line}" for line in lines)


def by_cause(table: Relation, columns: Sequence[str], since: Origin) -> dict[Origin, list[str]]:
    """Columns by the line that exposed them: the rule's, or that of a later file's additions.

    So a new column is a new finding, even in a table that has one already.
    """
    groups: dict[Origin, list[str]] = {}
    first_in: dict[str, Origin] = {}
    for name in sorted(columns, key=lambda name: table.columns[name].origin):
        added = table.columns[name].origin
        cause = first_in.setdefault(added.path, added) if added > since else since
        groups.setdefault(cause, []).append(name)
    return groups


def unless(is_doubted: bool, severity: Severity) -> Severity:
    """At most P2 if later SQL that was not followed may have put the defect right."""
    return max(severity, Severity.P2) if is_doubted else severity


def actions(rule: Rule, subject: str, role: str, commands: Iterable[str]) -> list[Member]:
    """A member for each thing that each client can do. What a visitor can, a user can too."""
    return [
        rule.member(f"{subject} {client} {command}", f"{who(client).lower()} can {command}")
        for command in commands
        for client in CLIENTS[CLIENTS.index(role) :]
    ]


def readers(rule: Rule, table: Relation, role: str, columns: Iterable[str]) -> list[Member]:
    """A member for each column that each client can read."""
    return [
        rule.member(f"{client} {column_key(table, name)}", f"{who(client).lower()} can read {name}")
        for name in columns
        for client in CLIENTS[CLIENTS.index(role) :]
    ]


def column_key(table: Relation, name: str) -> str:
    """What a column was called when it was made, which a rename keeps."""
    return table.columns[name].first_name or name if name in table.columns else name
