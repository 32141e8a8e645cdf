"""Phrases and SQL that the database rules share."""

from collections.abc import Sequence

from checkyourself.database.catalog import ANON, Catalog, Origin, Policy, Relation
from checkyourself.database.meaning import owner_columns
from checkyourself.database.sql.grammar import quoted
from checkyourself.model.finding import Severity
from checkyourself.model.wording import listed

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
    owners = [c for c in owner_columns(table) if c.lower().startswith(("user", "owner", "author"))]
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


def unless_doubted(catalog: Catalog, since: Origin, severity: Severity, *cures: str) -> Severity:
    """At most P2 if later SQL that was not followed may have put the defect right."""
    later = (doubt.text for doubt in catalog.doubts if doubt.origin > since)
    is_doubted = any(cure in text for text in later for cure in cures)
    return max(severity, Severity.P2) if is_doubted else severity
