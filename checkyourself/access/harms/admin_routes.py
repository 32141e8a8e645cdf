"""Admin routes that any signed-in user can call."""

from collections import Counter

from checkyourself.access import flows, owners, purpose
from checkyourself.access.columns import holds_accounts, holds_people
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Gravity
from checkyourself.access.sign_ups import lets_anyone_sign_up, mentions, tests_for_admins
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Refusal, Site
from checkyourself.dataflow.guards import AUTHORISING, GuardKind, Guards
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import accounts, money, people, rights, secrets, tables

_HABIT = 3


def admin_work(project: Project, handler: Handler) -> list[tuple[Effect, Gravity]]:
    """What a route for admins does to others' data for any signed-in user."""
    if not purpose.is_for_admins(handler):
        return []
    kinds = {
        g.kind for g, place in handler.enforced() if not _asks_for_token(project, handler, place)
    }
    tells_apart = kinds & {*AUTHORISING, GuardKind.DECLARED}
    if tells_apart and not (tells_apart == {GuardKind.DENIAL} and _is_ordinary(project, handler)):
        return []
    guards = handler.doing(Action.GUARD)
    if any(guard.privileged and guard.guards.signed_in and not guard.trail for guard in guards):
        return []  # Opaque middleware after the sign-in may be the test of a role.
    # Where each admin has rows of their own, every user is an admin.
    own = owners.habits(project).limited_for_admins
    return [
        (effect, _of_admin_work(project, handler, effect))
        for effect in handler.doing(*QUERIES, Action.ACCOUNT, Action.BILLING)
        if effect.privileged
        and _admits_any_user(project, handler, effect)
        and table_key(effect.target) not in own
        if not any(key.tainted_by(Source.SESSION) for key in effect.keys)
    ]


def _asks_for_token(project: Project, handler: Handler, place: Effect) -> bool:
    """It only refuses a request with no token, and admins have no kind of token to themselves."""
    tests = (
        test for test in handler.doing(Action.PRESENCE_TEST) if test.site[:2] == place.site[:2]
    )
    return (
        place.enforces.kinds == {GuardKind.DENIAL}
        and any(not rights.says_admin(test.target) for test in tests)
        and lets_anyone_sign_up(project)
        and not mentions(project, handler, accounts.OF_ADMINS_ALONE)
    )


def _of_admin_work(project: Project, handler: Handler, effect: Effect) -> Gravity:
    """In a tool for one team every user may be an admin, so the app must show that some are not."""
    is_doubtful = GuardKind.UNCONFIRMED in effect.guards.kinds and not _is_ordinary(
        project, handler
    )
    if effect.recovering or is_doubtful or handler.doing(Action.OPAQUE):
        return SLIGHT
    has_users = tests_for_admins(project) or lets_anyone_sign_up(project)
    if _moves_money_or_rights(project, effect):
        return GRAVE if has_users else SERIOUS
    if not has_users or tables.is_bookkeeping(effect.target):
        return SLIGHT
    if effect.action is not Action.READ:
        return SERIOUS
    shown = flows.returns(handler, effect)
    is_private = holds_people(project, effect.target) or money.is_purchase_table(effect.target)
    return (
        SERIOUS
        if is_private and ("" in shown or any(map(people.is_personal_column, shown)))
        else SLIGHT
    )


def _moves_money_or_rights(project: Project, effect: Effect) -> bool:
    table = effect.target
    if effect.action in (Action.BILLING, Action.ACCOUNT):
        return not table.startswith(("get", "list"))
    if effect.action is Action.READ:
        return False
    if rights.is_role_table(table) or money.is_money_table(table) or money.is_payout(table):
        return True
    is_account = holds_accounts(project, table)
    return (is_account and effect.action is Action.DELETE) or any(
        money.is_spendable(field.column)
        or (is_account and (rights.is_privilege(field.column) or money.is_perk(field.column)))
        or (is_account and secrets.is_password_hash(field.column))
        for field in effect.values
    )


def _admits_any_user(project: Project, handler: Handler, effect: Effect) -> bool:
    is_unconfirmed = effect.guards.has(GuardKind.UNCONFIRMED) and not effect.guards.checked
    return effect.guards.signed_in or (is_unconfirmed and _is_ordinary(project, handler))


def _is_ordinary(project: Project, handler: Handler) -> bool:
    """Whether its checks, understood or not, are the very ones of most routes for all users."""
    return _checks_of(handler) == _usual_checks(project) != frozenset()


def _checks_of(handler: Handler) -> frozenset[tuple[Site, Guards]]:
    places = (place for place in handler.doing(Action.ENFORCE) if place.refusal is Refusal.DENIED)
    return frozenset((place.site, place.enforces) for place in places)


@fact
def _usual_checks(project: Project) -> frozenset[tuple[Site, Guards]]:
    """Those that most other routes have. They must tell callers apart, as an admin key does not."""
    others = (handler for handler in all_handlers(project) if not purpose.is_for_admins(handler))
    counts = Counter(filter(None, map(_checks_of, others)))
    checks, count = counts.most_common(1)[0] if counts else (frozenset(), 0)
    return checks if count >= _HABIT and lets_anyone_sign_up(project) else frozenset()
