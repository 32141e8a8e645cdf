"""Functions that act with their owner's rights for whoever calls them."""

from collections.abc import Iterator
from functools import partial

from checkyourself.access.remedies.functions import close_function
from checkyourself.database.bodies import is_understood, knows_caller
from checkyourself.database.catalog import ANON, CLIENTS, SIGNED_IN, Catalog, Function, holds
from checkyourself.database.databases import Database
from checkyourself.database.effects import Effect, Reveal, Write, effects_of
from checkyourself.database.gifts import gifts
from checkyourself.database.meaning import entitlements, personal_columns
from checkyourself.database.privacy import is_hidden
from checkyourself.database.reach import is_served
from checkyourself.database.replay.doubts import may_be_revoked
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.script import without_comments
from checkyourself.model.finding import Finding, Remedy, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import in_every_order, unreadable
from checkyourself.rules.database.wording import VERBS, in_code, who
from checkyourself.vocabulary.money import (
    is_credit_column,
    is_ledger,
    is_money_table,
    is_plan_column,
    is_spending,
    is_sum,
)
from checkyourself.vocabulary.people import is_account_table, is_owner_column, is_user_column
from checkyourself.vocabulary.rights import (
    is_admin_flag,
    is_admin_function,
    is_role_column,
    is_role_table,
    says_admin,
)
from checkyourself.vocabulary.secrets import is_secret_column
from checkyourself.vocabulary.tables import (
    is_bare,
    is_correspondence,
    is_fed_by_strangers,
    is_log_table,
    is_own_record,
    is_private,
)

DEFINER_OPEN = Rule(
    id="definer-function-open",
    title="Anyone can call a function that skips row security",
    severity=Severity.P0,
    surface="S05",
    risk="A `security definer` function ignores row security, and every function in `public` is "
    "an API endpoint. This one acts on whatever its caller names, without asking who that is.",
    fix="Revoke it from `public`, `anon` and `authenticated`, or test `auth.uid()` inside it.",
    verify="Call it with `supabase.rpc()` and only the public key. It should be refused.",
    fires_on="A `security definer` function that clients may execute, and that lets a stranger "
    "write or reveal rows picked by an argument. A test that comes to NULL refuses no one, as "
    "`auth.uid() <> target` does for a visitor, and `role <> 'admin'` for a user with no row. "
    "One that gives its caller an admin's role, a plan or credits and tests nothing also counts. "
    "Roles, balances and running SQL are P0; other changes, private rows and entries in "
    "anyone's ledger are P1; adding rows is P2; counters and logs are P3. Revoking from `public` "
    "alone leaves Supabase's grants to `anon` and `authenticated`.",
    quiet_on="Trigger functions, role helpers, a test that stops the caller, in the function or in "
    "one that it calls, a secret token as an argument, and revokes, default privileges included.",
    concept="Owner's rights and invoker's rights",
    rollback=wording.ROLLBACK,
)

_NOT_CALLABLE = ("trigger", "event_trigger", "procedure")
_WEAK_TESTS = {
    ANON: "nothing in it stops a visitor, for whom `auth.uid()` is NULL",
    SIGNED_IN: "nothing in it stops a user who has just signed up",
}
# What follows this in a harm's wording is no part of its id.
_UPSHOT = ", and so "
_NAMED_TWICE = Regex(r"(`\w+`) and \1")
_Harm = tuple[Severity, str]


@project_check(DEFINER_OPEN)
def open_functions(project: Project) -> Iterator[Outcome]:
    return in_every_order(project, partial(_open_functions, project))


def _open_functions(project: Project, database: Database) -> Iterator[Outcome]:
    for overloads in database.catalog.functions.values():
        for function in overloads.values():
            if function.definer and function.returns not in _NOT_CALLABLE:
                yield from _judged(project, database, function)


def _judged(project: Project, database: Database, function: Function) -> Iterator[Outcome]:
    harms = _harms(database, function)
    if harms is None:
        yield unreadable(function.origin, f"the body of the function {function.name}", ("S07",))
    elif harms:
        remedy = close_function(project, database, function, lambda f: _harms(database, f) != {})
        yield _finding(database.catalog, function, harms, remedy)


def _harms(database: Database, function: Function) -> dict[_Harm, str] | None:
    """The least trusted role that can do each. None if its body is not understood."""
    catalog = database.catalog
    granted = (role for role in CLIENTS if holds(function.grants, role, "execute"))
    harms: dict[_Harm, str] = {}
    for role in (role for role in granted if is_served(database, function.name, role)):
        effects = effects_of(catalog, function, role) if is_understood(function) else None
        if effects is None:
            return None
        found = filter(None, (_harm(catalog, function, effect) for effect in effects))
        harms = dict.fromkeys(found, role) | harms
    return harms


def _harm(catalog: Catalog, function: Function, effect: Effect) -> _Harm | None:
    if isinstance(effect, Write):
        return _write_harm(catalog, function, effect)
    if not isinstance(effect, Reveal):
        return Severity.P0, "run any SQL"
    table, column, of_named_user = effect
    if of_named_user and _is_kept_private(catalog, table, column):
        return Severity.P1, f"view any user's rows of `{table}`"
    is_personal = personal_columns(catalog.relations.get(table), table, [column])
    return (Severity.P1, f"read other people's `{column}` from `{table}`") if is_personal else None


def _is_kept_private(catalog: Catalog, name: Name, column: str) -> bool:
    """Its policies show users only their own rows, and it is no profile for others to see."""
    table = catalog.relations.get(name)
    if not table or is_bare(column) or personal_columns(table, name, table.columns):
        return False
    kinds = (is_private, is_correspondence, is_own_record)
    return any(kind(name.name) for kind in kinds) and is_hidden(catalog, table)


def _write_harm(catalog: Catalog, function: Function, write: Write) -> _Harm | None:
    table, name = catalog.relations.get(write.table), write.table.name
    kinds = {e.column.name: e.kind for e in entitlements(catalog, table, {})} if table else {}
    valuable = [c for c in write.columns if c in kinds or _is_valuable(name, c, table is None)]
    spends = is_spending(function.name.name)
    if write.own:
        chosen = [column for column in valuable if column in write.chosen]
        if chosen and not spends:
            return Severity.P1, f"set their own {in_code(chosen)}"
        given = gifts(function, write, {name: kinds.get(name, "") for name in valuable})
        severity = Severity.P0 if "role" in map(kinds.get, given) else Severity.P1
        return (severity, f"raise their own {in_code(given)} for nothing") if given else None
    if not write.aimed:
        return None
    action = f"{VERBS[write.verb]} rows {'to' if write.verb == 'insert' else 'of'} `{write.table}`"
    if write.table.schema == "auth" or is_role_table(name):
        is_default_role = write.verb == "insert" and len(write.chosen) < 2
        is_default_role = is_default_role and not says_admin(function.body)
        return Severity.P2 if is_default_role else Severity.P0, action
    if valuable and (write.verb == "update" or set(valuable) & set(write.chosen)):
        is_mild = spends and set(valuable).isdisjoint(write.chosen)
        return Severity.P1 if is_mild else Severity.P0, f"set anyone's {in_code(valuable)}"
    if secrets := list(filter(is_secret_column, write.replaced)):
        return Severity.P1, f"{action}{_UPSHOT}replace anyone's {in_code(secrets)}"
    if is_admin_function(function.name.name):
        return Severity.P1, action
    is_booked = is_ledger(name) or is_money_table(name)
    if is_booked and any(map(is_owner_column, write.chosen)) and any(map(is_sum, write.chosen)):
        return Severity.P1, action
    is_form = write.verb == "insert" and is_fed_by_strangers(name)
    if write.only_counts or is_form or is_log_table(name):
        return Severity.P3, action
    overwrites = any(map(is_user_column, write.chosen)) and set(write.replaced) & set(write.chosen)
    is_mild = (write.verb == "insert" and not overwrites) or write.recomputes
    return Severity.P2 if is_mild else Severity.P1, action


def _is_valuable(table: str, column: str, is_unknown: bool) -> bool:
    kinds = (is_admin_flag, is_credit_column, is_plan_column)
    is_named = is_unknown and any(kind(column) for kind in kinds)
    return is_named or (is_account_table(table) and is_role_column(column) and is_unknown)


def _finding(
    catalog: Catalog, function: Function, harms: dict[_Harm, str], remedy: Remedy
) -> Finding:
    (severity, action), role = min(harms.items())
    shown = _NAMED_TWICE.sub(r"\1", action)  # An upsert writes a column in both its branches.
    asks = knows_caller(catalog, without_comments(function.body))
    test = _WEAK_TESTS[role] if asks else "it does not test who is calling"
    return DEFINER_OPEN.finding(
        function.origin.location,
        f"{function.identity} {action.partition(_UPSHOT)[0]}",
        title=f"{who(role)} can call `{function.name}` to {shown}",
        severity=wording.unless(may_be_revoked(catalog, function, function.origin), severity),
        risk=f"`{function.name}` runs with its owner's rights, so row security does not apply, "
        f"and {test}. {who(role)} can call it through the API to {shown}.",
        fix=remedy,
        place=function.name.sql,
        members=(
            DEFINER_OPEN.member(
                f"{client} {harm.partition(_UPSHOT)[0]}",
                f"{who(client).lower()} can {harm}",
                None,
                grade,
            )
            for (grade, harm), least in sorted(harms.items())
            for client in CLIENTS[CLIENTS.index(least) :]
        ),
    )
