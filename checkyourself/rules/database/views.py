"""Views that show what their tables' policies hide."""

from collections.abc import Iterator

from checkyourself.database.bodies import knows_caller
from checkyourself.database.catalog import CLIENTS, Catalog, Relation, holds
from checkyourself.database.conditions import EVERY_ROW
from checkyourself.database.databases import Database, client_databases
from checkyourself.database.lineage import outputs
from checkyourself.database.meaning import entitlements, personal_columns
from checkyourself.database.reach import existing_rows, is_granted, served
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.wording import in_code, who, with_code
from checkyourself.vocabulary import data as words
from checkyourself.vocabulary.data import is_a

VIEW_BYPASS = Rule(
    id="view-bypasses-rls",
    title="A view shows personal data that row security hides",
    severity=Severity.P0,
    surface="S07",
    risk="A view reads its tables with its owner's rights, so their policies do not apply. "
    "Whoever may read the view sees every row.",
    fix="Set `security_invoker` on the view, or revoke it from clients.",
    verify="Select from the view with only the public key. It should show no more than its "
    "tables do.",
    fires_on="A view or materialized view that clients can read, that runs with its owner's "
    "rights, and that shows personal columns (P0), or plans, balances or memberships (P1), from "
    "rows that the caller could not read directly.",
    quiet_on="`security_invoker` on. Views that leave those columns out, that filter by the "
    "caller, or that are revoked from clients.",
    concept="Owner's rights and invoker's rights",
    rollback=wording.ROLLBACK,
)


@project_check(VIEW_BYPASS)
def views_bypassing(project: Project) -> Iterator[Finding]:
    for database in client_databases(project):
        for view in (view for view in served(database) if view.kind != "table"):
            role = next((r for r in CLIENTS if is_granted(database, view, r, "select")), None)
            if role and not view.invoker and not _filters_by_caller(database.catalog, view):
                yield from _exposure(database, view, role)


def _filters_by_caller(catalog: Catalog, view: Relation) -> bool:
    query = query_from(view.query)
    inner = (catalog.relation(name) for name in (query.as_expr.tables() if query else ()))
    return knows_caller(catalog, " ".join([view.query, *(v.query for v in inner if v)]))


def _exposure(database: Database, view: Relation, role: str) -> Iterator[Finding]:
    catalog, query = database.catalog, query_from(view.query)
    shown = outputs(catalog, query, view.name.schema) if query else []
    harms = {
        column: harm
        for column, output in zip(view.columns, shown, strict=False)
        for table, source in output.shows
        if holds(view.grants, role, "select", column)
        and (harm := _harm(catalog, table, source))
        and _is_hidden(database, table, source, role)
    }
    if not harms:
        return
    columns = sorted(harms, key=lambda column: harms[column])
    revoke = f"revoke all on {view.name.sql} from public, anon, authenticated;"
    invoker = f"alter view {view.name.sql} set (security_invoker = on);"
    fix = with_code("In a new migration, make the view obey the caller's policies.", invoker)
    if view.kind != "view":
        fix = with_code("A materialized view has no policies, so keep it from clients.", revoke)
    yield VIEW_BYPASS.finding(
        max(view.origin, view.granted).location,
        view.identity,
        title=f"{who(role)} can read everyone's {in_code(columns)} through the view `{view.name}`",
        severity=wording.unless_doubted(
            catalog, view.origin, harms[columns[0]], "security_invoker", "revoke "
        ),
        risk=f"`{view.name}` reads its tables with its owner's rights, so their row security "
        f"does not apply. {who(role)} can list {in_code(columns)} for every row.",
        fix=fix,
        place=view.name.sql,
    )


def _harm(catalog: Catalog, name: Name, column: str) -> Severity | None:
    table = catalog.relations.get(name)
    if personal_columns(table, name, [column]):
        return Severity.P0
    if table is None:
        return None
    kinds = {e.column.name: e.kind for e in entitlements(catalog, table, {})}
    is_membership = kinds.get(column) == "role" and is_a(words.MEMBER_TABLE, name.name)
    is_billing = kinds.get(column) in ("plan", "credit") and is_a(words.BILLING_TABLE, name.name)
    return Severity.P1 if is_membership or is_billing else None


def _is_hidden(database: Database, name: Name, column: str, role: str) -> bool:
    """Whether the role could not read the column of every row anyway."""
    table = database.catalog.relations.get(name)
    if table is None or not holds(table.grants, role, "select", column):
        return True
    rows = existing_rows(database.catalog, table, role, "select")
    return table.row_security is not False and EVERY_ROW not in rows
