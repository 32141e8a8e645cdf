"""Closes a table or a bucket, and opens it again just as far as the app's queries need."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from checkyourself.access.clients.query import ME, MINE
from checkyourself.access.clients.usage import has_client_code
from checkyourself.access.columns import routes_to_tenants, routes_to_users
from checkyourself.access.remedies import questions
from checkyourself.access.remedies.admins import admins_of
from checkyourself.access.remedies.columns import Held, holding, is_ledger, with_functions
from checkyourself.access.remedies.intent import ADMIN, Usage
from checkyourself.access.remedies.outcome import in_code, remedy_for, sentences
from checkyourself.access.remedies.permission import COMMANDS, Break, breaks
from checkyourself.access.remedies.statements import (
    ROLES,
    with_policy,
    without_grants,
    without_policy,
)
from checkyourself.access.remedies.withholding import with_tokens, without_reading
from checkyourself.database.catalog import CLIENTS, SIGNED_IN, Policy, Relation
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import entitlements, personal_columns, trusted_columns
from checkyourself.database.reach import existing_rows, new_rows, through
from checkyourself.database.sql.conditions import disjuncts, one_line
from checkyourself.database.sql.grammar import literal
from checkyourself.model.finding import Remedy
from checkyourself.model.wording import listed
from checkyourself.vocabulary.money import is_money_table, is_provider_column
from checkyourself.vocabulary.people import is_account_table
from checkyourself.vocabulary.rights import is_for_owner, is_for_server
from checkyourself.vocabulary.tables import is_about_people, is_inbox, is_private

_VERBS = {
    "select": "read",
    "insert": "add",
    "update": "change",
    "delete": "delete",
    "all": "manage",
}
_SKIP_ROW_SECURITY = (*ROLES, "service_role", "postgres", "supabase_admin", "supabase_auth_admin")
_OWN_FOLDER = "(storage.foldername(name))[1] = (select auth.uid())::text"
_UPLOADER = "owner_id = (select auth.uid())::text"


class _Right(NamedTuple):
    # A policy's name, with a place for its verb.
    title: str
    test: str
    roles: tuple[str, ...] = (SIGNED_IN,)
    commands: tuple[str, ...] = COMMANDS
    caveat: str = ""


def secure_table(usage: Usage) -> Remedy:
    table = usage.table
    if table.is_foreign:
        after = table._replace(grants=without_grants(table.grants, ROLES))
        return checked(usage, after, f"Keep the foreign table `{table.name}` from clients.")
    if others := sorted({grant[0] for grant in table.grants}.difference(_SKIP_ROW_SECURITY)):
        return Remedy(obstacle=f"{in_code(others)} would need a policy too. What may it do?")
    is_seen = has_client_code(usage.project)
    kept = () if table.policies else COMMANDS[:1] if is_seen else COMMANDS
    summary = f"Turn on row security for `{table.name}`."
    return _reopened(usage, table._replace(row_security=True), kept, summary, _public(usage))


def close_policy(
    usage: Usage, policy: Policy, role: str, commands: Sequence[str], columns: Sequence[str] = ()
) -> Remedy:
    """`role` gets too much by these commands. `columns` are those that it must not read."""
    closed = usage.table
    for each in (policy, *_twins(usage, policy, role, commands)):
        closed = _without_opening(usage, closed, each, commands)
    lost = COMMANDS if policy.command == "all" else (policy.command,)
    is_for_owners = is_for_owner(policy.name) or not has_client_code(usage.project)
    kept = [c for c in lost if (is_for_owners or c == "select") and not is_for_server(policy.name)]
    summary = f'Close the policy "{policy.name}" on `{usage.table.name}`.'
    remedy = _reopened(usage, closed, kept, summary, [])
    if remedy.statements or not columns:
        return remedy
    # Anyone can sign up, so what the policy shows to users must be withheld from them too.
    ways = through(usage.catalog, usage.table, policy, SIGNED_IN, "select")
    is_shown_to_users = any(way.needs_no_identity for way in ways)
    columns = with_tokens(usage.table, columns)
    hidden = without_reading(usage.table, SIGNED_IN if is_shown_to_users else role, columns)
    if broken := breaks(usage, hidden.table):
        return Remedy(obstacle=questions.how_to_hide(usage, columns, broken))
    summary = f"Withhold {in_code(columns)} of `{usage.table.name}`, and show the rest as before."
    return remedy_for(usage, hidden.table, summary, hidden.caveat)


def _twins(usage: Usage, policy: Policy, role: str, commands: Sequence[str]) -> Iterator[Policy]:
    """The others that open as much. To close one alone would clear a finding and refuse nobody."""
    for other in (other for other in usage.table.policies.values() if other is not policy):
        for command in commands:
            own, theirs = (
                through(usage.catalog, usage.table, p, role, command) for p in (policy, other)
            )
            is_same = one_line(other.using or other.check) == one_line(policy.using or policy.check)
            if other.permissive and (EVERY_ROW in theirs or (is_same and own and own <= theirs)):
                yield other
                break


def _without_opening(
    usage: Usage, table: Relation, policy: Policy, commands: Sequence[str]
) -> Relation:
    closed = without_policy(table, policy.name)
    using, check = (_without_open_parts(usage, text) for text in (policy.using, policy.check))
    if (using or not policy.using) and (check or not policy.check):
        return with_policy(closed, policy._replace(using=using, check=check))
    if policy.command == "all" and "select" not in commands and policy.using:
        name = f"{policy.name}, to read"
        return with_policy(closed, policy._replace(name=name, command="select", check=""))
    return closed


def checked(usage: Usage, after: Relation, summary: str, question: str = "") -> Remedy:
    if broken := breaks(usage, after):
        return Remedy(obstacle=sentences(questions.would_break(broken), question))
    return remedy_for(usage, after, summary)


def _without_open_parts(usage: Usage, text: str) -> str:
    def is_open(test: str) -> bool:
        ways = (way for role in CLIENTS for way in ways_through(usage.catalog, role, test))
        return any(way.needs_no_identity for way in ways)

    return " or ".join(test for test in disjuncts(text) if not is_open(test))


def _reopened(
    usage: Usage, closed: Relation, kept: Sequence[str], summary: str, more: list[_Right]
) -> Remedy:
    """Owners keep the commands in `kept` whether or not the app is seen to use them."""
    own, given = _own(usage), dict[_Right, list[str]]()
    for right in () if _is_only_a_record(usage) else own[:1]:
        given[right] = [command for command in kept if _may_keep(usage, closed, command)]
    broken = breaks(usage, _with_rights(closed, given))
    for right in _rights(usage, own, more, broken):
        for command in (c for c in right.commands if any(b.command == c for b in broken)):
            wider = given | {right: [*given.get(right, ()), command]}
            if (left := breaks(usage, _with_rights(closed, wider))) < broken:
                given, broken = wider, left
    if broken:
        return Remedy(
            obstacle=sentences(questions.would_break(broken), questions.question(usage, broken))
        )
    given = {right: commands for right, commands in given.items() if commands}
    writes = [c for c in ("insert", "update") if any(c in given.get(right, ()) for right in own)]
    held = _with_privileges_held(usage, _with_rights(closed, given), writes)
    if isinstance(held, str):
        return Remedy(obstacle=held)
    said = (f"{r.title.format(listed([_VERBS[c] for c in done]))}." for r, done in given.items())
    caveats = (right.caveat for right in given)
    remedy = remedy_for(usage, held.table, sentences(summary, *said), *caveats, held.caveat)
    return with_functions(remedy, held)._replace(
        obstacle=remedy.obstacle or questions.orphans(usage, held.table)
    )


def _with_privileges_held(usage: Usage, table: Relation, commands: list[str]) -> Held | str:
    """A policy for a user's own row would let them set its role or plan."""
    guarded = entitlements(usage.catalog, table, trusted_columns(usage.catalog)) if commands else []
    names = [entitlement.column.name for entitlement in guarded]
    return holding(usage, Held(table), names, commands) if names else Held(table)


def _is_only_a_record(usage: Usage) -> bool:
    """An optional `created_by` owns nothing in a table that only administrators use."""
    if not (usage.owner and usage.owner.is_nullable):
        return False
    callers = {caller for q in usage.queries if not q.is_probe for caller in usage.callers(q)}
    return callers == {ADMIN}


def _may_keep(usage: Usage, closed: Relation, command: str) -> bool:
    name = closed.name.name
    is_billed = is_money_table(name) or any(map(is_provider_column, closed.columns))
    if command != "select" and (is_ledger(closed) or (is_billed and not is_account_table(name))):
        return False
    if usage.holds_files:
        return not has_client_code(usage.project)
    rows = (new_rows if command == "insert" else existing_rows)(
        usage.catalog, closed, SIGNED_IN, command
    )
    return not any(way.owners and not way.tested for way in rows)


def _rights(
    usage: Usage, own: list[_Right], more: list[_Right], broken: Collection[Break]
) -> Iterator[_Right]:
    yield from own
    yield from more
    is_needed = any(found.caller == ADMIN for found in broken)
    if admins := admins_of(usage.project, usage.catalog) if is_needed else None:
        title = f"Administrators {{}} every {_noun(usage)}"
        yield _Right(title, _in_buckets(usage, admins.test), caveat=admins.caveat)


def _own(usage: Usage) -> list[_Right]:
    if not usage.holds_files:
        return [_Right("Users {} their own rows", usage.owner.test)] if usage.owner else []
    title = f"Users {{}} their own {_noun(usage, 's')}"
    names = {usage.file_of(query) for query in usage.queries}
    tests = [_OWN_FOLDER] * (ME in names) + [_UPLOADER] * (MINE in names or ME not in names)
    return [_Right(title, _in_buckets(usage, test)) for test in tests]


def _noun(usage: Usage, ending: str = "") -> str:
    buckets = ", ".join(usage.buckets).replace("{", "{{").replace("}", "}}")
    return f"file{ending} in {buckets}" if usage.holds_files else f"row{ending}"


def _in_buckets(usage: Usage, test: str) -> str:
    if not usage.holds_files or not usage.buckets:
        return test
    names = ", ".join(map(literal, usage.buckets))
    return f"bucket_id {f'in ({names})' if usage.buckets[1:] else f'= {names}'} and {test}"


def _public(usage: Usage) -> list[_Right]:
    """What belongs to nobody, and is about nobody, may go on being shown by the app's pages."""
    project, table, name = usage.project, usage.table, usage.table.name.name
    kinds = (is_about_people, is_inbox, is_private, is_money_table)
    if (
        personal_columns(table, table.name, table.columns)
        or routes_to_users(project, name)
        or routes_to_tenants(project, name)
        or is_ledger(table)
        or any(kind(name) for kind in kinds)
    ):
        return []
    caveat = "Pages that are not only for administrators read it, so it stays public."
    return [_Right("Anyone may {} every row", "true", CLIENTS, ("select",), caveat)]


def _with_rights(table: Relation, given: dict[_Right, list[str]]) -> Relation:
    for right, commands in given.items():
        ordered = [command for command in COMMANDS if command in commands]
        for command in ["all"] if len(ordered) == len(COMMANDS) else ordered:
            using = "" if command == "insert" else right.test
            check = right.test if command == "insert" else ""
            name = right.title.format(_VERBS[command])
            table = with_policy(table, Policy(name, command, True, right.roles, using, check))
    return table
