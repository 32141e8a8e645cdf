"""Functions that act with their owner's rights for whoever calls them."""

from collections.abc import Iterator

from checkyourself.database.catalog import ANON, CLIENTS, SIGNED_IN, Catalog, Function, holds
from checkyourself.database.databases import Database, client_databases
from checkyourself.database.effects import Effects, Write, effects_of
from checkyourself.database.meaning import entitlements, personal_columns
from checkyourself.database.reach import is_served
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.wording import VERBS, in_code, who, with_code
from checkyourself.vocabulary import data as words
from checkyourself.vocabulary.data import has_word, is_a

DEFINER_OPEN = Rule(
    id="definer-function-open",
    title="Anyone can call a function that skips row security",
    severity=Severity.P0,
    surface="S05",
    risk="A `security definer` function ignores row security, and every function in `public` is "
    "an API endpoint. This one acts on whatever its caller names, without asking who that is.",
    fix="Revoke it from `public`, `anon` and `authenticated`, or test `auth.uid()` inside it.",
    verify="Call it with `supabase.rpc()` and only the public key. It should be refused.",
    fires_on="A `security definer` function that clients may execute, that tests no caller, and "
    "that writes or reveals rows picked by an argument. Roles, balances and running SQL are P0; "
    "other changes and personal data are P1; adding rows is P2; counters and logs are P3. "
    "Revoking from `public` alone leaves Supabase's grants to `anon` and `authenticated`.",
    quiet_on="Trigger functions, role helpers, a test of the caller in the function or in one "
    "that it calls, a secret token as an argument, and revokes, default privileges included.",
    concept="Owner's rights and invoker's rights",
    rollback=wording.ROLLBACK,
)

_NOT_CALLABLE = ("trigger", "event_trigger", "procedure")
# Taking from one's own balance, or a use that counts against it, gains the caller nothing.
_SPENDS = Regex(
    r"(?:^|_)(?:deduct|decrement|consume|spend|use|charge|debit|track|usage|check)(?:_|$)"
)
_Harm = tuple[Severity, str]


@project_check(DEFINER_OPEN)
def open_functions(project: Project) -> Iterator[Outcome]:
    for database in client_databases(project):
        for overloads in database.catalog.functions.values():
            for function in overloads.values():
                if function.definer and function.returns not in _NOT_CALLABLE:
                    yield from _judged(database, function)


def _judged(database: Database, function: Function) -> Iterator[Outcome]:
    granted = (role for role in CLIENTS if holds(function.grants, role, "execute"))
    roles = [role for role in granted if is_served(database, function.name, role)]
    if not roles:
        return
    effects = effects_of(database.catalog, function)
    if effects is None:
        reason = f"not understood: the body of the function {function.name}"
        yield Skipped(function.origin.path, reason, ("S07",), function.origin.line)
    elif not effects.tests_caller and (harms := _harms(database.catalog, function, effects)):
        role = SIGNED_IN if effects.needs_sign_in else roles[0]
        yield _finding(database.catalog, function, role, *min(harms))


def _harms(catalog: Catalog, function: Function, effects: Effects) -> list[_Harm]:
    harms = [h for write in effects.writes if (h := _write_harm(catalog, function, write))]
    if effects.runs_argument:
        harms.append((Severity.P0, "run any SQL"))
    for table, column in effects.reveals:
        if personal_columns(catalog.relations.get(table), table, [column]):
            harms.append((Severity.P1, f"read other people's `{column}` from `{table}`"))
    return harms


def _write_harm(catalog: Catalog, function: Function, write: Write) -> _Harm | None:
    table, name = catalog.relations.get(write.table), write.table.name
    kinds = {e.column.name: e.kind for e in entitlements(catalog, table, {})} if table else {}
    valuable = [c for c in write.columns if c in kinds or _is_valuable(name, c, table is None)]
    spends = has_word(_SPENDS, function.name.name)
    if write.own:
        chosen = [column for column in valuable if column in write.chosen]
        return (Severity.P1, f"set their own {in_code(chosen)}") if chosen and not spends else None
    if not write.aimed:
        return None
    action = f"{VERBS[write.verb]} rows {'to' if write.verb == 'insert' else 'of'} `{write.table}`"
    if write.table.schema == "auth" or is_a(words.ROLE_TABLE, name):
        is_default_role = write.verb == "insert" and len(write.chosen) < 2
        is_default_role = is_default_role and "admin" not in function.body.lower()
        return Severity.P2 if is_default_role else Severity.P0, action
    if valuable and (write.verb == "update" or set(valuable) & set(write.chosen)):
        is_mild = spends and set(valuable).isdisjoint(write.chosen)
        return Severity.P1 if is_mild else Severity.P0, f"set anyone's {in_code(valuable)}"
    if function.name.name.startswith("admin_"):
        return Severity.P1, action
    is_form = write.verb == "insert" and has_word(words.INBOX_TABLE, name)
    if write.only_counts or is_form or has_word(words.LOG_TABLE, name):
        return Severity.P3, action
    return Severity.P2 if write.verb == "insert" or write.recomputes else Severity.P1, action


def _is_valuable(table: str, column: str, is_unknown: bool) -> bool:
    kinds = (words.ADMIN_FLAG, words.CREDIT_COLUMN, words.PLAN_COLUMN)
    is_named = is_unknown and any(is_a(kind, column) for kind in kinds)
    return is_named or (is_a(words.ACCOUNT_TABLE, table) and column == "role" and is_unknown)


def _finding(
    catalog: Catalog, function: Function, role: str, severity: Severity, action: str
) -> Finding:
    signature = f"{function.name.sql}({', '.join(function.types)})"
    test = "does not test who is calling" if role == ANON else "accepts any signed-in caller"
    return DEFINER_OPEN.finding(
        function.origin.location,
        f"{function.identity} {action}",
        title=f"{who(role)} can call `{function.name}` to {action}",
        severity=wording.unless_doubted(catalog, function.origin, severity, "revoke "),
        risk=f"`{function.name}` runs with its owner's rights, so row security does not apply, "
        f"and it {test}. {who(role)} can call it through the API to {action}.",
        fix=with_code(
            "If only server code calls it, revoke it in a new migration. If browsers do, test "
            "`auth.uid()` inside it before it acts.",
            f"revoke execute on function {signature} from public, anon, authenticated;",
        ),
        place=function.name.sql,
    )
