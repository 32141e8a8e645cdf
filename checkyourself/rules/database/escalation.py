"""Users who can hand themselves a role, a plan or credit."""

from collections.abc import Iterator

from checkyourself.access.remedies.columns import hold_columns
from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.ranks import keep_top_rank
from checkyourself.access.tables.decisions import Decision, decisions
from checkyourself.database.catalog import SIGNED_IN, Origin, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.meaning import (
    Entitlement,
    Trusted,
    entitlements,
    trusted_columns,
)
from checkyourself.database.own_rows import Routes, can_delete, can_start_anew, routes_to
from checkyourself.database.reach import served
from checkyourself.database.replay.doubts import may_be_changed, may_be_revoked
from checkyourself.database.sql.expressions import expression
from checkyourself.database.triggers import is_guarded, unguarded_at
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import at_most_p2, in_every_order
from checkyourself.rules.database.wording import in_code
from checkyourself.vocabulary.rights import is_role_table, is_top_rank

SELF_ESCALATION = Rule(
    id="rls-self-escalation",
    title="Users can give themselves a role or a paid plan",
    severity=Severity.P0,
    surface="S07",
    risk="A policy that lets users edit their own row covers every column of it. One request "
    "from the browser's console sets their role, plan or balance.",
    fix="Revoke the write on the table and grant it back for the harmless columns only, or keep "
    "roles and plans in a table that users cannot write.",
    verify="As an ordinary user, update the column in your own row. It should be refused.",
    fires_on="An update or insert policy for the caller's own row, on a table with a role, admin "
    "or organisation column (P0), or a plan, credit, payment or approval column (P1). Also a "
    "policy that lets any member edit their team's ranks (P0), and a column that a trigger adds "
    "to a balance (P1). Any column that the server sets after a payment or limits use by, an "
    "order's price that the browser works out, and a status that another party is meant to "
    "approve are P1. A request with no such party, a badge or a ban is P2, as is any "
    "other column of that row which a policy tests. A timestamp trigger is no guard, and neither "
    "is revoking one column while the table's grant stands. Administrators who can take a higher "
    "rank are P1. A `role` that nothing reads, beside a table of roles, is P2.",
    quiet_on="Only profile fields. Roles in a table of their own. A column grant, a `with check` "
    "or a trigger that holds the column still. A `role` whose values include no administrator.",
    concept="Column privileges",
    rollback=wording.ROLLBACK,
)

# For each kind of column: how bad it is, and what a user gains.
_GAINS = {
    "role": (Severity.P0, "give themselves any role"),
    "tenant": (Severity.P0, "move into another customer's organisation"),
    "group": (Severity.P1, "move into any group and reach its rows"),
    "plan": (Severity.P1, "give themselves a paid plan"),
    "credit": (Severity.P1, "set their own balance"),
    "payment": (Severity.P1, "decide what they owe or have paid"),
    "purchase": (Severity.P1, "take what others pay for"),
    "usage": (Severity.P1, "reset their own usage"),
    "approval": (Severity.P1, "approve themselves"),
    "review": (Severity.P2, "approve their own requests"),
    "standing": (Severity.P2, "verify or unban themselves"),
    "gate": (Severity.P2, "pass a test that other policies make"),
}
_ROLE_WORD = Keywords("role")
_READS_ROLE = Regex(
    rb"""(\w+)\??\.role\b|(?:from|table)\(["'](\w+)["']\)\s*\.select\([^)]*\brole\b""", linear=True
)
_PAID_FOR = ("plan", "credit", "payment", "purchase")


@project_check(SELF_ESCALATION, derived=True)
def self_escalation(project: Project) -> Iterator[Finding]:
    return in_every_order(project, lambda database: _self_escalations(project, database))


def _self_escalations(project: Project, database: Database) -> Iterator[Finding]:
    trusted = trusted_columns(database.catalog)
    for table in served(database):
        if table.policies and table.row_security is not False:
            guarded = entitlements(database.catalog, table, trusted)
            is_leftover = _has_leftover_role(project, table, guarded, trusted)
            yield from _escalations(
                Usage(project, database.catalog, table), database, guarded, is_leftover
            )


def _has_leftover_role(
    project: Project, table: Relation, guarded: list[Entitlement], trusted: Trusted
) -> bool:
    """Whether policies take roles from a table of their own, and nothing reads this `role`."""
    roles = [entitlement.column.name for entitlement in guarded if entitlement.kind == "role"]
    if roles != ["role"] or is_role_table(table.name.name):
        return False
    deciding = [name for name, columns in trusted.items() if "role" in columns]
    if not deciding or not all(is_role_table(name.name) for name in deciding):
        return False
    texts = map(project.text, project.containing(_ROLE_WORD, CODE))
    read = {(found[1] or found[2]).lower() for t in texts for found in _READS_ROLE.finditer(t)}
    return not any(table.name.name.removesuffix("s").encode() in name for name in read)


@project_check(SELF_ESCALATION)
def promotion_by_admins(project: Project) -> Iterator[Finding]:
    """Where there is a rank above administrator, an administrator must not be able to take it."""
    return in_every_order(project, lambda database: _rank_tables(project, database))


def _rank_tables(project: Project, database: Database) -> Iterator[Finding]:
    for table in (t for t in served(database) if t.row_security and "role" in t.columns):
        ranks = database.catalog.values_of(table.columns["role"])
        top = next((rank for rank in ranks if is_top_rank(rank)), "")
        if top and is_role_table(table.name.name) and not table.triggers:
            yield from _promotions(Usage(project, database.catalog, table), top)


def _promotions(usage: Usage, top: str) -> Iterator[Finding]:
    table = usage.table
    if not all(policy.permissive for policy in table.policies.values()):
        return
    for policy in table.policies.values():
        written = " ".join((policy.check or policy.using).split())
        check = expression(written)
        is_write = policy.applies(SIGNED_IN, "insert") and holds(table.grants, SIGNED_IN, "insert")
        tests = (
            test for test in (check.args if check.is_op("or") else (check,)) if not test.names()
        )
        if is_write and any(t.kind == "call" and t.strings() == {"admin"} for t in tests):
            yield SELF_ESCALATION.finding(
                policy.origin.location,
                f"{table.identity} top rank",
                title=f"Any administrator can make themselves `{top}` in `{table.name}`",
                severity=Severity.P1,
                risk=f'The policy "{policy.name}" lets an `admin` add any role for any user, '
                f"`{top}` included.",
                fix=keep_top_rank(usage, policy, top),
                place=f"{table.name.sql} top rank",
            )


def _escalations(
    usage: Usage, database: Database, guarded: list[Entitlement], has_leftover_role: bool
) -> Iterator[Finding]:
    table = usage.table
    decided = decisions(usage.project, database.catalog, table)
    guarded = _with_decided(table, guarded, decided)
    routes = {e: routes_to(database, table, e, e.column.name in decided) for e in guarded}
    first_row = [e.column.name for e in guarded if any(c == "insert" for c, _ in routes[e])]
    if first_row and not can_start_anew(database.catalog, table):
        routes = {e: [route for route in routes[e] if route[0] == "update"] for e in guarded}
    else:
        first_row = []
    for kind in _GAINS:
        found = {e.column.name: routes[e] for e in guarded if e.kind == kind and routes[e]}
        if not found:
            continue
        command, policy = next(iter(found.values()))[0]
        lifted = {unguarded_at(database.catalog, table, command, name) for name in found}
        since = max(policy.origin, table.granted, *lifted)
        for cause, names in wording.by_cause(table, list(found), since).items():
            own = {name: found[name] for name in names}
            finding = _finding(database, usage, kind, cause, own, first_row, decided)
            is_unread = kind == "role" and has_leftover_role
            yield at_most_p2(finding) if is_unread else finding


def _with_decided(
    table: Relation, named: list[Entitlement], decided: dict[str, Decision]
) -> list[Entitlement]:
    """What is paid for in one table is one finding, by whatever sign each column was told."""
    known = {entitlement.column.name for entitlement in named}
    kinds = [*(e.kind for e in named), *sorted(decision.kind for decision in decided.values())]
    paid_for = next((kind for kind in kinds if kind in _PAID_FOR), "")
    return named + [
        Entitlement(table.columns[name], paid_for if kind in _PAID_FOR else kind)
        for name, (kind, _) in decided.items()
        if name not in known
    ]


def _finding(
    database: Database,
    usage: Usage,
    kind: str,
    cause: Origin,
    routes: dict[str, Routes],
    first_row: list[str],
    decided: dict[str, Decision],
) -> Finding:
    table, names, (severity, gain) = usage.table, list(routes), _GAINS[kind]
    command, policy = routes[names[0]][0]
    reasons = [decided[name].reason for name in names if name in decided][:1]
    if (kind == "tenant" and command == "insert") or (kind == "review" and reasons):
        severity = Severity.P1
    is_doubted = may_be_revoked(database.catalog, table, max(policy.origin, table.granted)) or all(
        may_be_changed(database.catalog, table, route.name, route.origin)
        for found in routes.values()
        for _, route in found
    )
    commands = sorted({command for found in routes.values() for command, _ in found})
    verb = "change" if command == "update" else "create"
    policies = dict.fromkeys(route for found in routes.values() for _, route in found)
    if command == "insert" and is_guarded(database.catalog, table, "update", names[0]):
        anew = ", and users can delete their row and add it again"
        reasons += [f"A trigger guards only updates{anew * can_delete(database.catalog, table)}."]
    elif reasons and len(commands) > 1:
        reasons += ["They can also add a new row with any value."]
    remedy = hold_columns(usage, names, commands, first_row)
    if kind == "usage" and can_delete(database.catalog, table):
        caveat = "Users can still delete their row, which starts the count again. Close that too."
        remedy = remedy._replace(caveat=f"{remedy.caveat} {caveat}".strip())
    causes = [cause, policy.origin, table.columns[names[0]].origin]
    causes += (route.origin for route in policies if reasons)
    return SELF_ESCALATION.finding(
        cause.location,
        f"{table.identity} {kind}",
        title=f"Users can {gain} by writing {in_code(names)} in `{table.name}`",
        severity=wording.unless(is_doubted, severity),
        risk=f'The policy "{policy.name}" lets users {verb} their own row of `{table.name}`, '
        f"and nothing keeps them from {in_code(names)}. Any signed-in user can {gain} with "
        + " ".join(("one request.", *reasons)),
        fix=remedy,
        evidence=dict.fromkeys(map(str, causes)),
        place=f"{table.name.sql} {kind}",
        members=(SELF_ESCALATION.member(wording.column_key(table, name), name) for name in names),
    )
