"""Users who can hand themselves a role, a plan or credit."""

from collections.abc import Iterator

from checkyourself.access.remedies.columns import hold_columns
from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.ranks import keep_top_rank
from checkyourself.database.approvals import admits_any_member
from checkyourself.database.catalog import SIGNED_IN, Origin, Policy, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import (
    Entitlement,
    Trusted,
    entitlements,
    holds_users,
    trusted_columns,
)
from checkyourself.database.reach import existing_rows, new_rows, policies_setting, served, through
from checkyourself.database.replay.doubts import may_be_changed, may_be_revoked
from checkyourself.database.signup import rows_made_at_signup
from checkyourself.database.sql.expressions import expression
from checkyourself.database.triggers import unguarded_at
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
from checkyourself.vocabulary.money import is_price_column
from checkyourself.vocabulary.people import is_sole_owner, is_tenant_table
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
    "to a balance (P1). A request that its author can approve, a badge or a ban is P2, as is any "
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
    "plan": (Severity.P1, "give themselves a paid plan"),
    "credit": (Severity.P1, "set their own balance"),
    "payment": (Severity.P1, "decide what they owe or have paid"),
    "purchase": (Severity.P1, "take what others pay for"),
    "approval": (Severity.P1, "approve themselves"),
    "review": (Severity.P2, "approve their own requests"),
    "standing": (Severity.P2, "verify or unban themselves"),
    "gate": (Severity.P2, "pass a test that other policies make"),
}
_ROLE_WORD = Keywords("role")
_READS_ROLE = Regex(
    rb"""(\w+)\??\.role\b|(?:from|table)\(["'](\w+)["']\)\s*\.select\([^)]*\brole\b""", linear=True
)
_Routes = list[tuple[str, Policy]]


@project_check(SELF_ESCALATION)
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
    routes = {entitlement: _routes(database, table, entitlement) for entitlement in guarded}
    first_row = [e.column.name for e in guarded if any(c == "insert" for c, _ in routes[e])]
    if first_row and not _can_start_anew(database, table):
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
            finding = _finding(database, usage, kind, cause, own, first_row)
            is_unread = kind == "role" and has_leftover_role
            yield at_most_p2(finding) if is_unread else finding


def _finding(
    database: Database,
    usage: Usage,
    kind: str,
    cause: Origin,
    routes: dict[str, _Routes],
    first_row: list[str],
) -> Finding:
    table, names, (severity, gain) = usage.table, list(routes), _GAINS[kind]
    command, policy = routes[names[0]][0]
    if kind == "tenant" and command == "insert":
        severity = Severity.P1
    is_doubted = may_be_revoked(database.catalog, table, max(policy.origin, table.granted)) or all(
        may_be_changed(database.catalog, table, route.name, route.origin)
        for found in routes.values()
        for _, route in found
    )
    commands = sorted({command for found in routes.values() for command, _ in found})
    verb = "change" if command == "update" else "create"
    return SELF_ESCALATION.finding(
        cause.location,
        f"{table.identity} {kind}",
        title=f"Users can {gain} by writing {in_code(names)} in `{table.name}`",
        severity=wording.unless(is_doubted, severity),
        risk=f'The policy "{policy.name}" lets users {verb} their own row of `{table.name}`, '
        f"and nothing keeps them from {in_code(names)}. Any signed-in user can {gain} with "
        "one request.",
        fix=hold_columns(usage, names, commands, first_row),
        evidence=dict.fromkeys(map(str, (cause, policy.origin, table.columns[names[0]].origin))),
        place=f"{table.name.sql} {kind}",
        members=(SELF_ESCALATION.member(wording.column_key(table, name), name) for name in names),
    )


def _routes(database: Database, table: Relation, entitlement: Entitlement) -> _Routes:
    """The own-row policies that leave the column free. An always-true one has its own rule."""
    catalog, name = database.catalog, entitlement.column.name
    is_joint = is_tenant_table(table.name.name) or entitlement.kind == "payment"
    # Whoever places an order names its price, which checkout is there to test.
    is_price = entitlement.kind == "payment" and is_price_column(name)
    routes = [
        (command, policy)
        for command in (("update",) if is_price else ("update", "insert"))
        for policy in policies_setting(database, table, name, command, is_joint)
        if EVERY_ROW not in through(catalog, table, policy, SIGNED_IN, command)
        or (command == "insert" == policy.command and entitlement.kind == "role")
    ]
    if entitlement.kind in ("approval", "review") and not holds_users(table):
        routes = [route for route in routes if _is_for_author(database, table, entitlement, *route)]
    if entitlement.kind == "role":
        colleagues = policies_setting(database, table, name, "update", linked=True)
        routes += (("update", p) for p in colleagues if admits_any_member(catalog, table, p, name))
    return routes


def _is_for_author(
    database: Database, table: Relation, entitlement: Entitlement, command: str, policy: Policy
) -> bool:
    """Whether it is for those who add such rows. One for their reviewer names another column."""
    catalog = database.catalog
    authors = {
        owner for way in new_rows(catalog, table, SIGNED_IN, "insert") for owner in way.owners
    }
    owners = {o for way in through(catalog, table, policy, SIGNED_IN, command) for o in way.owners}
    is_minor = entitlement.kind == "review" and command == "insert"
    return not is_minor and not owners.isdisjoint(
        authors or {o for o in owners if is_sole_owner(o)}
    )


def _can_start_anew(database: Database, table: Relation) -> bool:
    """Sign-up may already have made the user's only row, so that an insert fails."""
    catalog = database.catalog
    keys = (column for column in table.columns.values() if column.unique)
    policies = table.policies.values()
    owners = {
        o
        for p in policies
        for way in through(catalog, table, p, SIGNED_IN, "insert")
        for o in way.owners
    }
    if owners.isdisjoint(key.name for key in keys):
        return True
    deletable = existing_rows(catalog, table, SIGNED_IN, "delete")
    return any(not way.gated for way in deletable) or table.name not in rows_made_at_signup(catalog)
