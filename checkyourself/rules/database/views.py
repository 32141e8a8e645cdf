"""Views that show what their tables' policies hide."""

from collections.abc import Iterator
from functools import partial

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.views import close_view, make_read_only
from checkyourself.database.catalog import ANON, CLIENTS, Catalog, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.lineage import outputs
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import entitlements, owner_columns, personal_columns
from checkyourself.database.reach import existing_rows, is_granted, served
from checkyourself.database.replay.doubts import may_be_invoker, may_be_revoked
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.database.views import shows_strangers, written_through
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import in_code, who
from checkyourself.vocabulary.money import is_billing_table
from checkyourself.vocabulary.people import is_member_table

VIEW_BYPASS = Rule(
    id="view-bypasses-rls",
    title="A view gets around row security",
    severity=Severity.P0,
    surface="S07",
    risk="A view reads its tables with its owner's rights, so their policies do not apply. "
    "Whoever may read the view sees every row.",
    fix="Set `security_invoker` on the view, or revoke it from clients.",
    verify="Select from the view with only the public key. It should show no more than its "
    "tables do.",
    fires_on="A view or materialized view that clients can read, that runs with its owner's "
    "rights, and that shows personal columns (P0), or plans, balances or memberships (P1), from "
    "rows that the caller could not read directly. Such a view of one table can be written too, "
    "unless that is revoked.",
    quiet_on="`security_invoker` on. Read-only views that leave those columns out. Views that "
    "filter by the caller, or that are revoked from clients.",
    concept="Owner's rights and invoker's rights",
    rollback=wording.ROLLBACK,
)


@project_check(VIEW_BYPASS)
def views_bypassing(project: Project) -> Iterator[Finding]:
    return in_every_order(project, partial(_views_bypassing, project))


def _views_bypassing(project: Project, database: Database) -> Iterator[Finding]:
    for view in (view for view in served(database) if view.kind != "table" and not view.invoker):
        usage = Usage(project, database.catalog, view)
        reads, writes = (
            next((finding for role in CLIENTS for finding in judge(database, usage, role)), None)
            for judge in (_exposure, _open_write)
        )
        if reads and writes:
            yield reads._replace(
                severity=min(reads.severity, writes.severity),
                risk=f"{reads.risk} {writes.title}, too.",
                members=reads.members + writes.members,
            )
        else:
            yield from filter(None, (reads, writes))


def _is_doubted(catalog: Catalog, view: Relation) -> bool:
    since = max(view.origin, view.granted)
    return may_be_invoker(catalog, view, view.origin) or may_be_revoked(catalog, view, since)


def _open_write(database: Database, usage: Usage, role: str) -> Iterator[Finding]:
    view = usage.table
    catalog, table = database.catalog, written_through(database.catalog, view)
    commands = [
        command
        for command in ("update", "delete")
        if table
        and is_granted(database, view, role, command)
        and not _is_open(database, table, role, command)
    ]
    if not table or not commands or not shows_strangers(catalog, view, role):
        return
    can = listed([wording.VERBS[command] for command in commands])
    is_private = role == ANON or owner_columns(table)
    yield VIEW_BYPASS.finding(
        max(view.origin, view.granted).location,
        view.identity,
        title=f"{who(role)} can {can} rows of `{table.name}` through the view `{view.name}`",
        severity=wording.unless(
            _is_doubted(catalog, view), Severity.P0 if is_private else Severity.P1
        ),
        risk=f"`{view.name}` selects from one table, so the server lets it be written, and with "
        f"its owner's rights. {who(role)} can {can} every row that it shows.",
        fix=make_read_only(usage),
        place=view.name.sql,
        members=wording.actions(VIEW_BYPASS, view.identity, role, commands),
    )


def _exposure(database: Database, usage: Usage, role: str) -> Iterator[Finding]:
    view = usage.table
    catalog, query = database.catalog, query_from(view.query)
    if not is_granted(database, view, role, "select") or not shows_strangers(catalog, view, role):
        return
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
    yield VIEW_BYPASS.finding(
        max(view.origin, view.granted).location,
        view.identity,
        title=f"{who(role)} can read everyone's {in_code(columns)} through the view `{view.name}`",
        severity=wording.unless(_is_doubted(catalog, view), harms[columns[0]]),
        risk=f"`{view.name}` reads its tables with its owner's rights, so their row security "
        f"does not apply. {who(role)} can list {in_code(columns)} for every row.",
        fix=close_view(usage, columns),
        place=view.name.sql,
        members=(
            member._replace(severity=harms[column])
            for column in columns
            for member in wording.readers(VIEW_BYPASS, view, role, [column])
        ),
    )


def _harm(catalog: Catalog, name: Name, column: str) -> Severity | None:
    table = catalog.relations.get(name)
    if personal_columns(table, name, [column]):
        return Severity.P0
    if table is None:
        return None
    kinds = {e.column.name: e.kind for e in entitlements(catalog, table, {})}
    is_membership = kinds.get(column) == "role" and is_member_table(name.name)
    is_billing = kinds.get(column) in ("plan", "credit") and is_billing_table(name.name)
    return Severity.P1 if is_membership or is_billing else None


def _is_hidden(database: Database, name: Name, column: str, role: str) -> bool:
    """Whether the role could not read the column of every row anyway."""
    table = database.catalog.relations.get(name)
    if table is None or not holds(table.grants, role, "select", column):
        return True
    return not _is_open(database, table, role, "select")


def _is_open(database: Database, table: Relation, role: str, command: str) -> bool:
    """Whether the role reaches every row of the table itself."""
    if command != "select" and not is_granted(database, table, role, command):
        return False
    rows = existing_rows(database.catalog, table, role, command)
    return table.row_security is False or EVERY_ROW in rows
