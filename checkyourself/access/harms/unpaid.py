"""Plans, credits and "paid" marks that a handler grants with no proof of a payment."""

from collections.abc import Iterator

from checkyourself.access import purpose, ties
from checkyourself.access.columns import holds_accounts
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SLIGHT, Harm, Outcome
from checkyourself.access.harms.prices import takes_payments
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, people, routes

# Any of these may be how it learns of the payment, or takes it.
_ASKS = (Action.BILLING, Action.SIGNATURE_TEST, Action.FETCH)


def unpaid_grants(project: Project, handler: Handler) -> Iterator[Harm]:
    about_paying = routes.follows_payment(handler.route) or routes.sells(handler.route)
    if not (about_paying or handler.doing(Action.CHARGE)) or _may_be_paid_for(handler):
        return
    for effect in handler.doing(Action.UPDATE, Action.INSERT):
        if not effect.privileged or effect.recovering or ties.is_trusted(effect):
            continue
        if handler.doing(Action.CHARGE) and not any(handler.before(effect, Action.CHARGE)):
            continue  # It may be the branch for what costs nothing.
        doubtful = effect.guards.attempted and not effect.guards.signed_in
        for field in (f for f in effect.values if _grants(project, handler, effect, f)):
            gravity = GRAVE if takes_payments(project) and not doubtful else SLIGHT
            yield Harm(gravity, effect, Outcome.SET_COLUMN, field.column)


def _may_be_paid_for(handler: Handler) -> bool:
    if handler.doing(*_ASKS) or ties.may_test_role(handler):
        return True
    if purpose.is_webhook(handler) or purpose.is_for_admins(handler):
        return True
    if not all(money.is_catalogue(asked.target) for asked in handler.doing(Action.CONFIRM)):
        return True
    if any(money.is_funds(key.name) for e in handler.doing(Action.UPDATE) for key in e.keys):
        return True  # It takes the price from a balance that is large enough.
    if not all(money.only_opens_page(charge.target) for charge in handler.doing(Action.CHARGE)):
        return True
    names = [handler.route, *(effect.target for effect in handler.doing(*QUERIES))]
    if any(money.is_other_way_to_pay(name) or money.is_mailing_list(name) for name in names):
        return True
    tests = handler.doing(Action.STATE_TEST, Action.VALUE_TEST)
    tested = (taint for test in tests for taint in test.tainted_by(Source.ROW, *CONTROLLED))
    return any(_may_show_payment(handler, taint) for taint in tested)


def _may_show_payment(handler: Handler, tested: Taint) -> bool:
    """A code, a balance, or a row of payments that a webhook may have confirmed."""
    if tested.source in CONTROLLED:
        return money.is_other_way_to_pay(tested.last)
    written = any(e.target == tested.table for e in handler.doing(Action.UPDATE, Action.INSERT))
    return money.is_funds(tested.last) or (money.is_about_money(tested.table) and not written)


def _grants(project: Project, handler: Handler, effect: Effect, field: Field) -> bool:
    name, table = field.column, effect.target
    if money.is_payable(table):
        marked = money.is_paid_flag(name) and field.text in ("true", "1")
        settled = name.lower().endswith("status") and money.is_paid_status(field.text)
        by_buyer = routes.follows_payment(handler.route) or bool(handler.doing(Action.CHARGE))
        return by_buyer and (marked or settled)
    if money.is_paid_flag(name):
        joins_list = effect.action is Action.INSERT and "subscribed" in name.lower()
        return field.text in ("true", "1") and not joins_list
    if money.is_plan_name(name):
        waits = any("status" in f.name.lower() and money.is_waiting(f.text) for f in effect.values)
        return money.is_paid_plan(field.text) and not waits
    if name == "status":
        has_plan = any(money.names_plan(other.name) for other in effect.values)
        return field.text.lower() == "active" and money.is_subscription(table) and has_plan
    has_funds = people.names_account(table) or money.is_funds(table)
    is_raised = money.is_funds(name) and bool(field.tainted_by(Source.SUM))
    return is_raised and (has_funds or holds_accounts(project, table))
