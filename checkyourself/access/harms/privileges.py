"""Roles and paid flags that the caller can write, and admin routes that any user can call."""

from collections.abc import Iterator

from checkyourself.access import flows, owners, purpose, ties
from checkyourself.access.columns import column_of, holds_accounts
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Gravity, Harm, Outcome
from checkyourself.access.harms.prices import takes_payments
from checkyourself.database.columns import columns_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import AUTHORISING, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import money, people, rights
from checkyourself.vocabulary.callers import is_self, is_whole_body
from checkyourself.vocabulary.words import snake


def chosen_privileges(project: Project, handler: Handler) -> Iterator[Harm]:
    """Effect by effect, the worst column first."""
    if purpose.is_webhook(handler) or purpose.is_for_admins(handler):
        return
    for effect in handler.doing(Action.INSERT, Action.UPDATE, Action.ACCOUNT):
        doubtful = effect.guards.attempted and not effect.guards.signed_in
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
    known = columns_of(project, effect.target)
    # The migrations may lack a column that the app's own code shows to be there.
    used = _written_columns(project).get(table_key(effect.target), ()) if known else ()
    return [name for name in dict.fromkeys((*known, *used)) if name not in fixed]


@lesson
def _written_columns(project: Project) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for handler in all_handlers(project):
        for effect in handler.doing(Action.INSERT, Action.UPDATE):
            names = (field.name for field in effect.values if field.name.isidentifier())
            found.setdefault(table_key(effect.target), set()).update(names)
    return {table: sorted(names) for table, names in found.items()}


def _is_restricted(handler: Handler, effect: Effect, field: Field) -> bool:
    """Tested against a list that leaves admins out, or against anything else."""
    return any(
        not (test.target == "member" and test.values and rights.says_admin(test.values[0].text))
        for test in flows.tests_of(handler, effect, field)
    )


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
        return GRAVE
    if money.is_perk(name) and (of_account or name.startswith(("is", "has"))):
        return None if handler.doing(Action.CONFIRM, Action.CHARGE) else SERIOUS
    is_sold = name == "status" and money.is_bought(table) and takes_payments(project)
    return SERIOUS if is_sold and not ties.may_test_role(handler) else None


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


def admin_work(project: Project, handler: Handler) -> list[Effect]:
    """What a route for admins does to others' data for any signed-in user."""
    kinds = {guard.kind for guard, _ in handler.enforced()}
    if not purpose.is_for_admins(handler) or kinds & {*AUTHORISING, GuardKind.DECLARED}:
        return []
    guards = handler.doing(Action.GUARD)
    if any(guard.privileged and guard.guards.signed_in and not guard.trail for guard in guards):
        return []  # Opaque middleware after the sign-in may be the test of a role.
    # Where each admin has rows of their own, every user is an admin.
    own = owners.habits(project).limited_for_admins
    return [
        effect
        for effect in handler.doing(*QUERIES, Action.ACCOUNT, Action.BILLING)
        if effect.privileged and effect.guards.signed_in and table_key(effect.target) not in own
        if not any(key.tainted_by(Source.SESSION) for key in effect.keys)
    ]
