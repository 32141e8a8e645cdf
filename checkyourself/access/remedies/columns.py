"""Keeps users from writing some columns of their own rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from checkyourself.access.clients.in_sql import KEEPS, default_of
from checkyourself.access.clients.usage import has_client_code
from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.outcome import in_code, places, remedy_for, sentences
from checkyourself.access.remedies.permission import breaks
from checkyourself.access.remedies.statements import ROLES, with_policy, without_grants
from checkyourself.database.catalog import SIGNED_IN, Column, Policy, Relation, holds
from checkyourself.database.files import statements_in
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.meaning import entitlements, trusted_columns
from checkyourself.database.reach import new_rows
from checkyourself.database.sql.changes import CreateRelation
from checkyourself.database.sql.conditions import disjuncts
from checkyourself.database.sql.grammar import Name, quoted
from checkyourself.database.triggers import is_guarded
from checkyourself.model.finding import Remedy
from checkyourself.vocabulary import money
from checkyourself.vocabulary.people import is_account_table, is_owner_column
from checkyourself.vocabulary.rights import is_high_rank, is_role_table
from checkyourself.vocabulary.secrets import is_credential_column
from checkyourself.vocabulary.tables import is_state_column

_TEXT = ("text", "character varying")
NEW_COLUMNS = "A column that you add later needs a grant of its own."


class Held(NamedTuple):
    table: Relation
    caveat: str = ""
    # What makes a function that its policies call, and what drops that.
    made: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()


def hold_columns(
    usage: Usage, names: Sequence[str], commands: Sequence[str], first_row: Sequence[str] = ()
) -> Remedy:
    """`first_row` are the columns that only the row made at sign-up keeps from an insert."""
    held = holding(usage, Held(usage.table), names, commands)
    if isinstance(held, str):
        return Remedy(obstacle=held)
    # A list of grants also clears the findings of the columns that it leaves out.
    grants = held.table.grants
    left = [n for n in first_row if n in names or not holds(grants, SIGNED_IN, "update", n)]
    further = _in_first_row(usage, held, left) if left else held
    held = held if isinstance(further, str) else further
    # An order's price is for checkout to test, but is closed too where the app never sends one.
    others = [name for name in names if name not in left and "insert" not in commands]
    if others and new_rows(usage.catalog, held.table, SIGNED_IN, "insert"):
        closed = _in_first_row(usage, held, others)
        held = held if isinstance(closed, str) else closed
    summary = f"Keep users from setting {in_code(names)} in `{usage.table.name}`."
    remedy = with_functions(remedy_for(usage, held.table, summary, held.caveat), held)
    if isinstance(further, str):
        return remedy._replace(obstacle=remedy.obstacle or further)
    if unsure := [name for name in names if _may_be_absent(usage, usage.table.columns[name])]:
        doubt = f"Two scripts create this table, and only one has {in_code(unsure)}. Which ran?"
        return remedy._replace(obstacle=doubt)
    return remedy


def _in_first_row(usage: Usage, held: Held, names: Sequence[str]) -> Held | str:
    """A user whom sign-up gave no row can add their own, with any values."""
    table = held.table
    admins, staff = _privileged(usage, table, "insert")
    defaults = () if is_ledger(table) else _as_default(table, names, admins + staff)
    is_unsure = any(_may_be_absent(usage, table.columns[name]) for name in names)
    for option in (*defaults, *_options(usage, table, names, "insert")):
        # A policy would name the column, and a grant of the others does not.
        is_possible = not is_unsure or option.table.policies == table.policies
        if is_possible and not breaks(usage, option.table):
            return held._replace(table=option.table, caveat=sentences(held.caveat, option.caveat))
    return (
        f"A user who has no row yet could still add one with any {in_code(names)}, and closing "
        f"that would refuse {places(usage.live('insert')) or 'the app'}. Leave those columns out "
        "there, or add the row on a server."
    )


def _may_be_absent(usage: Usage, column: Column) -> bool:
    """The replay takes in the columns of a second CREATE TABLE, which the server would skip."""
    path, line = column.origin.path, column.origin.span[0]
    others = statements_in(usage.project, path) if path not in ("", usage.table.origin.path) else ()
    return any(one.line == line and one.kind is CreateRelation for one in others)


def with_functions(remedy: Remedy, held: Held) -> Remedy:
    if not remedy.statements:
        return remedy
    return remedy._replace(
        statements=held.made + remedy.statements, undo=remedy.undo + held.dropped
    )


def holding(usage: Usage, held: Held, names: Sequence[str], commands: Sequence[str]) -> Held | str:
    """The first form that breaks nothing, for each command. Else what stands in the way."""
    for command in commands:
        fewest = None
        for option in _options(usage, held.table, names, command):
            broken = {found.query for found in breaks(usage, option.table)}
            if not broken:
                caveat = sentences(held.caveat, option.caveat)
                held = Held(
                    option.table, caveat, held.made + option.made, held.dropped + option.dropped
                )
                break
            fewest = broken if fewest is None or len(broken) <= len(fewest) else fewest
        else:
            return (
                f"{places(fewest or ())} may write {in_code(names)} with the user's own rights, "
                "and would be refused. Make that write on a server with the service key, after a "
                "check of its own, or leave those columns out of it."
            )
    return held


def is_ledger(table: Relation) -> bool:
    """Its rows themselves are what a user must not give themselves."""
    kinds = (money.is_billing_table, money.is_perk_table, money.is_payment_table, is_role_table)
    return any(kind(table.name.name) for kind in kinds)


def _options(usage: Usage, table: Relation, names: Sequence[str], command: str) -> Iterator[Held]:
    """The simplest first. Administrators share their role with all users, so grants bind them."""
    revoked = table._replace(grants=without_grants(table.grants, ROLES, command))
    is_account = is_account_table(table.name.name)
    if is_ledger(table) or (has_client_code(usage.project) and not is_account):
        yield Held(revoked)
    admins, staff = _privileged(usage, table, command)
    if is_ledger(table) and admins:
        yield Held(_restricted(table, command, f"Only administrators {command} rows", admins))
    if (
        command == "insert"
        and is_ledger(table)
        and any(_starts_paid(table.columns[n]) for n in names)
    ):
        return
    free = {(SIGNED_IN, command, name) for name in _free_columns(usage, table, names, command)}
    yield Held(revoked._replace(grants=revoked.grants | free), NEW_COLUMNS * bool(free))
    for others in [admins, admins + staff] if staff else [admins]:
        if command == "update":
            yield from _as_stored(usage, table, names, others)
        else:
            yield from _as_default(table, names, others)


def _starts_paid(column: Column) -> bool:
    start = default_of(column).text
    kinds = (money.is_paid_plan, money.is_paid_status, is_high_rank)
    return start in ("active", "true") or any(kind(start) for kind in kinds)


def _free_columns(usage: Usage, table: Relation, names: Sequence[str], command: str) -> list[str]:
    """What the app writes, and plain text. Never a privilege, limit or secret, nor a new key."""
    catalog, written = usage.catalog, {n for query in usage.live(command) for n in query.written}
    kept = {
        *names,
        *(e.column.name for e in entitlements(catalog, table, trusted_columns(catalog))),
    }
    owner = usage.owner.column if usage.owner else ""

    def is_free(column: Column) -> bool:
        name = column.name
        if (
            name in kept
            or column.generated
            or money.is_allowance(name)
            or is_credential_column(name)
            or _may_be_absent(usage, column)
        ):
            return False
        if column.primary or name == owner or is_owner_column(name):
            return command == "insert"
        is_plain = column.type in _TEXT and not (column.references or catalog.values_of(column))
        kinds = (money.is_provider_column, money.is_billing_column, is_state_column)
        is_plain = is_plain and not is_ledger(table) and not any(kind(name) for kind in kinds)
        return name in written or is_plain

    return [
        name
        for name, column in table.columns.items()
        if holds(table.grants, SIGNED_IN, command, name) and is_free(column)
    ]


def _privileged(usage: Usage, table: Relation, command: str) -> tuple[list[str], list[str]]:
    """The tests by which others than a row's owner write it: by a role, and by a tie to the row."""
    policies = (
        p for p in table.policies.values() if p.permissive and p.applies(SIGNED_IN, command)
    )
    tests = {
        t: ways_through(usage.catalog, SIGNED_IN, t)
        for p in policies
        for t in disjuncts(p.check or p.using)
    }
    admins = [test for test, ways in tests.items() if ways and all(way.gated for way in ways)]
    has_owner = any(way.owners for ways in tests.values() for way in ways)
    staff = [
        test
        for test, ways in tests.items()
        if has_owner and ways and all(way.linked and not way.owners for way in ways)
    ]
    return admins, staff


def _restricted(table: Relation, command: str, name: str, tests: list[str]) -> Relation:
    return with_policy(table, Policy(name, command, False, (SIGNED_IN,), "", " or ".join(tests)))


def _as_default(table: Relation, names: Sequence[str], others: list[str]) -> Iterator[Held]:
    columns = [table.columns[name] for name in names]
    starts = [default_of(column).kind for column in columns]
    is_possible = others or all(column.default or column.nullable for column in columns)
    if is_possible and all(kind in ("const", "null") for kind in starts):
        tests = (
            f"{quoted(c.name)} is {f'not distinct from {c.default}' if c.default else 'null'}"
            for c in columns
        )
        title = f"New rows start with the default {', '.join(names)}"
        yield Held(_restricted(table, "insert", title, [" and ".join(tests), *others]))


def _as_stored(
    usage: Usage, table: Relation, names: Sequence[str], others: list[str]
) -> Iterator[Held]:
    """A policy sees only the new row, and may read its own table only through a function."""
    keys = [column.name for column in table.columns.values() if column.primary]
    function = Name(table.name.schema, f"{table.name.name[:28]}{KEEPS}{names[0][:28]}")
    is_comparable = all(table.columns[name].type != "json" for name in names)
    is_computed = any(is_guarded(usage.catalog, table, "update", name) for name in names)
    if len(keys) != 1 or not is_comparable or is_computed or function in usage.catalog.functions:
        return
    columns = [quoted(name) for name in (*keys, *names)]
    signature = f"{function.sql}({', '.join(f'{table.name.sql}.{c}%type' for c in columns)})"
    same = "".join(f" and {c} is not distinct from ${n}" for n, c in enumerate(columns[1:], 2))
    made = (
        f"create or replace function {signature}\n"
        "  returns boolean language sql stable set search_path = '' as $keeps$\n"
        f"  select exists (select 1 from {table.name.sql} where {columns[0]} = $1{same})\n"
        "$keeps$;",
        f"grant execute on function {function.sql} to {SIGNED_IN};",
    )
    tests = [f"{function.sql}({', '.join(columns)})", *others]
    after = _restricted(table, "update", f"Users keep their {', '.join(names)}", tests)
    yield Held(after, "", made, (f"drop function if exists {function.sql};",))
