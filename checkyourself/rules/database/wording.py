"""Phrases and SQL that the database rules share."""

from collections.abc import Iterable, Sequence

from checkyourself.database.catalog import ANON, CLIENTS, Origin, Policy, Relation
from checkyourself.database.meaning import owner_columns
from checkyourself.database.sql.grammar import quoted
from checkyourself.model.finding import Member, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.vocabulary.people import is_owning_user

VERBS = {"select": "read", "insert": "add", "update": "change", "delete": "delete"}
ROLLBACK = "Write a new migration that restores the old rule. Do not edit one that has run."


def who(role: str) -> str:
    return "Anyone" if role == ANON else "Any signed-in user"


def in_code(names: Sequence[str]) -> str:
    return listed([f"`{name}`" for name in names])


def with_code(prose: str, *lines: str) -> str:
    return prose + "\n\n" + "\n".join(f"    {line}" for line in lines)


def own_row_test(table: Relation) -> str:
    """A condition for the caller's own rows. Empty if no column holds a user's id."""
    owners = [c for c in owner_columns(table) if is_owning_user(c)]
    owners += [c for c in ("id",) if c in owner_columns(table)]
    owners += [c.name for c in table.columns.values() if c.references == ("auth", "users")]
    for column in (table.columns[name] for name in owners):
        if column.type in ("uuid", "text", "character varying"):
            cast = "" if column.type == "uuid" else "::text"
            return f"(select auth.uid()){cast} = {quoted(column.name)}"
    return ""


def narrow_policy(table: Relation, policy: Policy, test: str) -> list[str]:
    """SQL that limits a policy to the rows that pass a test, or with no test drops it."""
    target = f"{quoted(policy.name)} on {table.name.sql}"
    if not test:
        return [f"drop policy {target};"]
    using = [f"using ({test})"] if policy.command != "insert" else []
    check = [f"with check ({test})"] if policy.command not in ("select", "delete") else []
    return [f"alter policy {target} to authenticated", f"  {' '.join(using + check)};"]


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
