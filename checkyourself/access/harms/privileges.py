"""Roles and paid flags that the caller can write."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import column_of, holds_accounts
from checkyourself.access.goods import takes_payments
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Gravity, Harm, Outcome
from checkyourself.database.columns import columns_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import REFUSED, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import money, people, rights
from checkyourself.vocabulary.callers import is_self, is_whole_body
from checkyourself.vocabulary.words import snake

# With these a document has whatever fields it is given.
_SCHEMALESS = ("mongodb", "pymongo", "motor", "flask-pymongo")


def chosen_privileges(project: Project, handler: Handler) -> Iterator[Harm]:
    """Effect by effect, the worst column first."""
    if purpose.is_webhook(handler) or purpose.is_for_admins(handler):
        return
    for effect in handler.doing(Action.INSERT, Action.UPDATE, Action.ACCOUNT):
        doubtful = effect.guards.attempted and not effect.guards.signed_in
        doubtful = doubtful or ties.is_marked_for_admins(effect)
        if not effect.privileged or ties.is_trusted(effect) or doubtful:
            continue
        found = {
            (gravity, name)
            for field in effect.values
            for name in _columns_set(project, handler, effect, field)
            if (gravity := _gravity(project, handler, effect, field, name)) is not None
        }
        yield from (Harm(worth, effect, Outcome.SET_COLUMN, name) for worth, name in sorted(found))


def _columns_set(project: Project, handler: Handler, effect: Effect, field: Field) -> list[str]:
    """The columns whose values the caller chooses through this field."""
    name, sent = field.column, field.tainted_by(*CONTROLLED)
    if not sent or field.tainted_by(Source.ROW) or _is_restricted(handler, effect, field):
        return []
    if name not in ("*", "[]"):
        nested = field.name.removeprefix("$set.").partition(".")[0] != name  # Inside a JSON column.
        return [] if nested and effect.action is not Action.ACCOUNT else [name]
    if not (field.raw and any(is_whole_body(t.last) for t in field.tainted_by(Source.INPUT))):
        return [taint.last for taint in sent]
    fixed = {other.column for other in effect.values}
    return [name for name in known_columns(project, effect.target) if name not in fixed]


def known_columns(project: Project, table: str) -> list[str]:
    """The migrations may lack a column that the app's own code shows to be there."""
    known = columns_of(project, table)
    is_documents = not known and not dependencies(project).isdisjoint(_SCHEMALESS)
    used = _written_columns(project).get(table_key(table), ()) if known or is_documents else ()
    return list(dict.fromkeys((*known, *used)))


@lesson
def _written_columns(project: Project) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for handler in all_handlers(project):
        for effect in handler.doing(Action.INSERT, Action.UPDATE):
            names = (field.name for field in effect.values if field.name.isidentifier())
            found.setdefault(table_key(effect.target), set()).update(names)
    return {table: sorted(names) for table, names in found.items()}


def _is_restricted(handler: Handler, effect: Effect, field: Field) -> bool:
    """Tested against a list that leaves admins out, or against anything else.

    `if (role === "seller") addShop()` turns no value away.
    """
    refusals = [e for e in handler.before(effect, Action.VALIDATION) if e.target == REFUSED]
    refused = {taint.name for refusal in refusals for taint in refusal.tainted_by(*CONTROLLED)}
    for test in flows.tests_of(handler, effect, field):
        against = test.values[0].text if test.values else ""
        if test.target == "equals" and field.raw and not field.options and "\0" not in against:
            if rights.says_admin(against) or refused & {
                taint.name for taint in test.keys[0].taints
            }:
                return True
        elif not (test.target == "member" and rights.says_admin(against)):
            return True
    return False


def _gravity(
    project: Project, handler: Handler, effect: Effect, field: Field, name: str
) -> Gravity | None:
    table = effect.target
    if name == "balance" and table_key(table) == "account":
        return None  # Users of a budgeting app enter what their own bank accounts hold.
    of_account = holds_accounts(project, table) or people.holds_standing(table)
    if effect.action is Action.ACCOUNT:
        of_account = "app_meta" in field.name or "claims" in table
    if of_account and (rights.is_privilege(name) or _ranks_users(project, table, name)):
        if _is_owners_team(effect):
            return None
        return SLIGHT if _lists_only_peers(project, table, name) else GRAVE
    stamps = (key for key in effect.fields if key.tainted_by(Source.SESSION))
    if money.is_sale(table) and any(people.is_tenant_column(key.column) for key in stamps):
        return None  # A business keeps the books of its own sales.
    is_perk = money.is_perk(name) or (of_account and money.is_wallet_column(name))
    if is_perk and (of_account or name.startswith(("is", "has"))):
        return None if handler.doing(Action.CONFIRM, Action.CHARGE) else SERIOUS
    is_state = name == "status" and money.is_bought(table)
    is_sold = (
        is_state or (money.is_paid_column(name) and money.is_sale(table))
    ) and takes_payments(project)
    return SERIOUS if is_sold and not ties.may_test_role(handler) else None


def _is_owners_team(effect: Effect) -> bool:
    """Only a tenant's owner gets here, and the account is in that tenant."""
    tenants = (field for field in effect.fields if people.is_tenant_column(field.column))
    return any(field.tainted_by(Source.SESSION) for field in tenants) and any(
        all(g.kind is GuardKind.ROLE and {*map(snake, g.names)} == {"owner"} for g in clause)
        for clause in effect.guards
    )


def _lists_only_peers(project: Project, table: str, name: str) -> bool:
    """The schema lists all that it may hold, such as buyer and seller, and none gives a right."""
    column = column_of(project, table, name)
    values = [value.lower() for value in column.values] if column else []
    if not values or any(rights.is_high_rank(v) or rights.MEMBER_RANK.match(v) for v in values):
        return False
    guards = (guard for handler in all_handlers(project) for guard, _ in handler.enforced())
    return not any(
        guard.kind is GuardKind.ROLE or {name, *values} & {*map(str.lower, guard.names)}
        for guard in guards
    )


def _ranks_users(project: Project, table: str, name: str) -> bool:
    """One of its values is an admin's, or the app's own tests for an admin read it."""
    column = column_of(project, table, name)
    has_admin = bool(column and any(map(rights.is_admin_name, column.values)))
    return has_admin or snake(name) in _tested_for_admins(project)


@lesson
def _tested_for_admins(project: Project) -> frozenset[str]:
    guards = (guard for handler in all_handlers(project) for guard, _ in handler.enforced())
    roles = (g for g in guards if g.kind is GuardKind.ROLE and ties.is_for_admins(g))
    tests = ((snake(guard.subject.rpartition(".")[2]), guard.names[0]) for guard in roles)
    # A flag's name is all that says that it is about admins, so a value must say it.
    return frozenset(
        name for name, value in tests if name and not is_self(name) and name not in snake(value)
    )
