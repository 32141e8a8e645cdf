"""Policies whose condition holds for every row."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.policies import close_policy
from checkyourself.database.catalog import (
    ANON,
    CLIENTS,
    SIGNED_IN,
    Origin,
    Policy,
    Relation,
)
from checkyourself.database.databases import Database
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import (
    entitlements,
    is_membership,
    owner_columns,
    personal_columns,
)
from checkyourself.database.privacy import hidden_parent, readable_secrets, sold_files, to_withhold
from checkyourself.database.reach import is_granted, served, through
from checkyourself.database.replay.doubts import may_be_changed
from checkyourself.database.sharing import is_shared_workspace
from checkyourself.model.finding import Finding, Remedy, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.causes import by_function, sole_function
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import VERBS, in_code, who
from checkyourself.vocabulary.money import (
    is_amount,
    is_billing_table,
    is_gift_table,
    is_money_table,
    is_not_billing,
    is_perk_table,
)
from checkyourself.vocabulary.people import is_account_table
from checkyourself.vocabulary.rights import (
    is_for_owner,
    is_for_server,
    is_role_column,
    is_role_table,
)
from checkyourself.vocabulary.tables import (
    is_about_people,
    is_fed_by_strangers,
    is_notice,
    is_opt_in,
)

WRITE_ALWAYS_TRUE = Rule(
    id="rls-write-always-true",
    title="A policy lets anyone write any row",
    severity=Severity.P0,
    surface="S07",
    risk="The policy's condition holds for every row, whatever its name says. One such policy "
    "is enough: a stricter one beside it does not cancel it.",
    fix="Limit the policy to the caller's own rows, or drop it. The service role skips row "
    "security, so server code needs no policy.",
    verify="As a new user, update and delete a row that belongs to someone else. Both should "
    "affect no rows.",
    fires_on="A permissive write policy that is true for every visitor or every signed-in user. "
    "With no `TO` clause a policy applies to everyone. Adding rows alone is P1 for money, plans, "
    "roles and the server's notices to users, "
    "P3 for contact forms and analytics, and otherwise P2. A policy that tests the "
    "row and never the caller is P2, or P1 if it lets amounts or personal data be changed.",
    quiet_on="Policies dropped later, for the service role only, narrowed by a restrictive "
    "policy, or on a table with no client grant. A workspace that all signed-in users share on "
    "purpose gets one P2 question.",
    concept="Permissive policies add up",
    rollback=wording.ROLLBACK,
)
PUBLIC_READ = Rule(
    id="rls-public-read-personal-data",
    title="A policy shows everyone's personal data",
    severity=Severity.P0,
    surface="S07",
    risk="A policy covers whole rows. If the app shows names from this table, a caller can ask "
    "for the email addresses and billing details beside them.",
    fix="Limit the policy to the caller's own rows, and publish the harmless columns through a "
    "read-only view or a separate table.",
    verify="Select the personal columns with only the public key, and again as a new user. "
    "Neither should show another person's.",
    fires_on="A read policy that is true for every row of a table with contact, identity, billing "
    "or secret columns. It is P1 for other users' payments, plans and memberships with no such "
    "column, for `or auth.uid() is null`, for parts of rows that are hidden, and for a key or a "
    "sold file's address in only some rows. Rows that their owner chose to publish are P2, as "
    "are reads by signed-in users where sign-up is closed.",
    quiet_on="Catalogues and listings with a business's contact details, profiles with only "
    "public fields, and columns that a column grant withholds.",
    concept="Policies cover rows, not columns",
    rollback=wording.ROLLBACK,
)


class _Opening(NamedTuple):
    table: Relation
    policy: Policy
    role: str
    commands: list[str]
    # The columns that pick the open rows. Empty where all are open.
    filters: frozenset[str] = frozenset()


@project_check(WRITE_ALWAYS_TRUE, PUBLIC_READ)
def open_policies(project: Project) -> Iterator[Finding]:
    return in_every_order(project, partial(_open_policies, project))


def _open_policies(project: Project, database: Database) -> Iterator[Finding]:
    is_shared = is_shared_workspace(database)
    shared: list[_Opening] = []
    reads: list[Finding] = []
    for opening in _openings(database):
        if opening.role != ANON and _is_meant_to_be_shared(database, opening, is_shared):
            shared.append(opening)
            continue
        if opening.commands != ["select"]:
            yield _caused(database, opening, _open_write(project, database, opening))
        if "select" in opening.commands:
            reads += (_caused(database, opening, f) for f in _open_read(project, database, opening))
    worst = {f.place: f.severity for f in sorted(reads, key=lambda f: f.severity, reverse=True)}
    reads = [finding for finding in reads if finding.severity is worst[finding.place]]
    # A new column under two open policies is one defect.
    yield from {(finding.location, finding.title): finding for finding in reads}.values()
    if writes := [opening for opening in shared if opening.commands != ["select"]]:
        yield _workspace_question(writes)


def _caused(database: Database, opening: _Opening, finding: Finding) -> Finding:
    if not (function := sole_function(database.catalog, opening.policy)):
        return finding
    fix = f"Make `{function.name}` test who the caller is, with `auth.uid()`, in a new migration."
    return by_function(finding, function, f"is true for {who(opening.role).lower()}", fix)


def _openings(database: Database) -> Iterator[_Opening]:
    for table in (table for table in served(database) if table.row_security is not False):
        for policy in table.policies.values():
            yield from _opened_by(database, table, policy)


def _opened_by(database: Database, table: Relation, policy: Policy) -> Iterator[_Opening]:
    """What it opens to visitors, and what more to those who sign up."""
    left = list(VERBS)
    for role in CLIENTS:
        granted = (
            c for c in left if policy.applies(role, c) and is_granted(database, table, role, c)
        )
        ways = {c: through(database.catalog, table, policy, role, c) for c in granted}
        if commands := [command for command in ways if EVERY_ROW in ways[command]]:
            yield _Opening(table, policy, role, commands)
        some = (c for c in ways if c != "insert" and any(way.needs_no_identity for way in ways[c]))
        partly = [c for c in some if c not in commands]
        if role != ANON:
            is_new = not any(
                way.needs_no_identity
                for way in through(database.catalog, table, policy, ANON, "select")
            )
            partly = [
                c for c in partly if c == "select" and is_new and readable_secrets(table, role)
            ]
        if partly:
            tested = frozenset().union(*(way.tested for c in partly for way in ways[c]))
            yield _Opening(table, policy, role, partly, tested)
        left = [command for command in left if command not in commands]


def _is_meant_to_be_shared(database: Database, opening: _Opening, is_shared: bool) -> bool:
    table = opening.table
    if not database.settings.open_signup:
        return is_shared
    is_personal = owner_columns(table) or is_role_table(table.name.name)
    is_for_few = _is_for_server(opening.policy) or is_for_owner(opening.policy.name)
    return is_shared and not is_personal and not is_for_few


def _open_write(project: Project, database: Database, opening: _Opening) -> Finding:
    table, policy, role, commands, filters = opening
    writes = [command for command in commands if command != "select"]
    can = listed([VERBS[command] for command in commands])
    rows = "any row to" if writes == ["insert"] else "some rows of" if filters else "any row of"
    risk = f'The policy "{policy.name}" does not test whose row it is, so {who(role).lower()} '
    risk += f"can {can} {rows} `{table.name}` straight through the API."
    if "public" in policy.roles and role == ANON:
        risk += " It names no role, so it applies to visitors who have not signed in."
    severity = _write_severity(opening, writes)
    fix: str | Remedy
    if severity is Severity.P3:
        fix = "If strangers are meant to add rows here, limit what they may set in `with check`, "
        fix += "and put a rate limit or a CAPTCHA in front."
    else:
        fix = close_policy(Usage(project, database.catalog, table), policy, role, commands)
    return WRITE_ALWAYS_TRUE.finding(
        policy.origin.location,
        f"{table.identity} {role} {' '.join(writes)}",
        title=f"{who(role)} can {can} {rows} `{table.name}`",
        severity=wording.unless(_is_doubted(database, opening), severity),
        risk=risk,
        fix=fix,
        place=table.name.sql,
        members=wording.actions(WRITE_ALWAYS_TRUE, table.identity, role, writes),
    )


def _is_for_server(policy: Policy) -> bool:
    return bool(is_for_server(policy.name))


def _is_doubted(database: Database, opening: _Opening) -> bool:
    table, policy = opening[:2]
    return may_be_changed(database.catalog, table, policy.name, policy.origin)


def _write_severity(opening: _Opening, writes: list[str]) -> Severity:
    table, name = opening.table, opening.table.name.name
    if opening.filters:
        is_worth_it = personal_columns(table, table.name, table.columns) or any(
            map(is_amount, table.columns)
        )
        return Severity.P1 if is_worth_it and "update" in writes else Severity.P2
    kinds = (is_billing_table, is_money_table, is_perk_table, is_role_table)
    is_form = is_fed_by_strangers(name)
    is_valuable = any(kind(name) for kind in kinds) and not is_not_billing(name)
    if writes == ["insert"]:
        if is_valuable and (not is_form or owner_columns(table)):
            return Severity.P1
        if _forges_notices(opening):
            return Severity.P1
        return Severity.P3 if is_form else Severity.P2
    is_private = is_valuable or owner_columns(table) or is_about_people(name)
    return Severity.P0 if opening.role == ANON or is_private else Severity.P1


def _forges_notices(opening: _Opening) -> bool:
    """Visitors may put in a user's inbox what only the server was meant to."""
    table, is_visitor = opening.table, opening.role == ANON
    is_inbox = is_notice(table.name.name) and bool(owner_columns(table))
    return is_visitor and is_inbox and _is_for_server(opening.policy)


def _open_read(project: Project, database: Database, opening: _Opening) -> Iterator[Finding]:
    table, policy, role, _, filters = opening
    columns = to_withhold(table, role)
    parent = None if filters else hidden_parent(database.catalog, table)
    if not columns and not parent and (filters or not _is_private(database, opening)):
        return
    causes = wording.by_cause(table, columns, policy.origin) or {policy.origin: []}
    for cause in causes.items():
        finding = _read_finding(project, database, opening, *cause)
        yield _part_of(finding, parent) if parent and not columns else finding


def _part_of(finding: Finding, parent: Relation) -> Finding:
    reason = f"They belong to rows of `{parent.name}`, which its own policies hide."
    root = PUBLIC_READ.finding(
        None,
        f"parts of {parent.identity}",
        title=f"The rows of `{parent.name}` are hidden, and those that belong to them are not",
        fix=f"In each read policy, ask that the row of `{parent.name}` exists, which then applies "
        "that table's policies.",
    )
    return finding._replace(risk=f"{finding.risk} {reason}", root=root)


def _read_finding(
    project: Project, database: Database, opening: _Opening, cause: Origin, columns: list[str]
) -> Finding:
    table, policy, role, _, filters = opening
    rows = "some other people's rows" if filters else "every row"
    what = f"{in_code(columns)} in {rows}" if columns else rows
    severity = _read_severity(database, opening, columns)
    usage = Usage(project, database.catalog, table)
    return PUBLIC_READ.finding(
        cause.location,
        f"{table.identity} {role}",
        title=f"{who(role)} can read {what} of `{table.name}`",
        severity=wording.unless(_is_doubted(database, opening), severity),
        risk=f'The policy "{policy.name}" lets {who(role).lower()} download {what} of '
        f"`{table.name}`, whichever columns the app itself asks for.",
        fix=close_policy(usage, policy, role, ["select"], to_withhold(table, role)),
        evidence=dict.fromkeys((str(cause), str(policy.origin))),
        place=table.name.sql,
        members=wording.readers(PUBLIC_READ, table, role, columns or ["rows"]),
    )


def _is_private(database: Database, opening: _Opening) -> bool:
    """A user's payments, plan or membership, or rows that the policy hides from other users."""
    table, name = opening.table, opening.table.name.name
    if owner_columns(table) and is_money_table(name) and not is_gift_table(name):
        return True
    is_billing = owner_columns(table) and is_billing_table(name)
    if is_billing and entitlements(database.catalog, table, {}):
        return True
    if is_membership(table) and any(is_role_column(c) for c in table.columns):
        return True
    return EVERY_ROW not in (
        through(database.catalog, table, opening.policy, SIGNED_IN, "select") or {EVERY_ROW}
    )


def _read_severity(database: Database, opening: _Opening, columns: list[str]) -> Severity:
    name = opening.table.name.name
    if opening.role != ANON and not database.settings.open_signup:
        return Severity.P2
    if opening.filters:
        is_chosen = any(is_opt_in(column) for column in opening.filters)
        is_account = is_account_table(name)
        has_secrets = not set(columns).isdisjoint(readable_secrets(opening.table, opening.role))
        return Severity.P1 if has_secrets or (is_account and not is_chosen) else Severity.P2
    return Severity.P0 if set(columns) - set(sold_files(opening.table)) else Severity.P1


def _workspace_question(openings: list[_Opening]) -> Finding:
    tables = list(dict.fromkeys(str(opening.table.name) for opening in openings))
    return WRITE_ALWAYS_TRUE.finding(
        min(opening.policy.origin for opening in openings).location,
        "shared workspace",
        title=f"Every signed-in user can change {in_code(tables)}. Is sign-up closed?",
        severity=Severity.P2,
        risk="No policy tells one signed-in user from another. That suits one team's tool, but "
        "while sign-up is open a stranger can make an account and do the same.",
        fix="Turn off sign-ups in the project's Auth settings and invite people instead, or add "
        "an owner column and test it in each policy.",
        evidence=[f"{o.policy.origin} {o.table.name}" for o in openings],
        members=dict.fromkeys(
            WRITE_ALWAYS_TRUE.member(o.table.identity, str(o.table.name)) for o in openings
        ),
    )
