"""Prices that the buyer sets."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import is_user_key
from checkyourself.access.goods import takes_payments
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.database.columns import all_columns
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import money, people


def chosen_prices(project: Project, handler: Handler) -> Iterator[Harm]:
    for effect in handler.doing(Action.CHARGE) or own_orders(project, handler):
        amounts = (f for f in effect.values if money.is_amount(f.column) and _sent_price(f))
        field = next(amounts, None)
        if field is None or ties.is_trusted(effect) or _is_by_choice(handler, effect):
            continue
        tests = flows.tests_of(handler, effect, field)
        if any(_is_price_test(test) for test in tests if _sent_price(test.keys[0])):
            continue
        name = _sent_price(field)
        if not money.is_price(name) and _names_nothing_bought(effect) and _tops_up(project):
            continue
        if effect.action is Action.CHARGE:
            gravity = GRAVE if money.is_price(name) else SERIOUS
        else:
            is_charged = takes_payments(project) and not _is_priced_apart(project, effect.target)
            gravity = SERIOUS if is_charged or _is_paid_on_delivery(project, effect) else SLIGHT
        yield Harm(gravity, effect, Outcome.SET_PRICE, field.column, name)


def chosen_goods(project: Project, handler: Handler) -> Iterator[Harm]:
    """The buyer picks a price, and apart from it the plan or the credits that a webhook grants."""
    for charge in handler.doing(Action.CHARGE):
        prices = (f for f in charge.values if f.column == "price" or money.is_amount(f.column))
        priced_by = {t.name for field in prices for t in field.tainted_by(*CONTROLLED)}
        reads = flows.feeding(handler, charge)
        priced_by |= {t.name for read in reads for t in read.tainted_by(*CONTROLLED)}
        for field in (f for f in charge.values if "metadata" in f.name and priced_by):
            sent = {taint.name for taint in field.tainted_by(*CONTROLLED)}
            if not sent or sent & priced_by or flows.tests_of(handler, charge, field):
                continue
            kind = money.is_plan_name if money.is_plan_name(field.column) else money.is_funds
            if kind(field.column) and any(map(kind, _granted_as_told(project))):
                yield Harm(
                    SERIOUS, charge, Outcome.SET_PRICE, field.column, flows.chosen_name(field)
                )


@lesson
def _granted_as_told(project: Project) -> frozenset[str]:
    """The columns that are set to what a payment says, with no price list looked at."""
    return frozenset(
        field.column
        for handler in all_handlers(project)
        for effect in handler.doing(Action.UPDATE, Action.INSERT)
        for field in effect.values
        if field.tainted_by(Source.PROVIDER)
        and not any(money.is_price_list(e.target) for e in handler.before(effect, Action.READ))
    )


def own_orders(project: Project, handler: Handler) -> list[Effect]:
    """Orders that buyers place for themselves, as opposed to those that a seller enters."""
    if handler.doing(Action.CONFIRM) or purpose.is_webhook(handler):
        return []
    if ties.may_test_role(handler) or purpose.is_for_admins(handler):
        return []
    return [
        effect
        for effect in handler.doing(Action.INSERT)
        if effect.privileged and money.is_sale(effect.target)
        if not effect.guards.attempted or _is_for_caller(project, effect)
    ]


def _is_paid_on_delivery(project: Project, order: Effect) -> bool:
    """With no provider, the order's total is the bill for goods that have a price of their own."""
    is_sent = any(money.is_shipping(field.name) for field in order.values)
    has_prices = any(
        money.is_price_list(table) and any(map(money.is_list_price, columns))
        for table, columns in all_columns(project).items()
    )
    return is_sent and has_prices and not takes_payments(project)


def _is_priced_apart(project: Project, table: str) -> bool:
    """The checkout makes a row of its own, at a stored price, and never goes by another row's."""
    sellers = [handler for handler in all_handlers(project) if handler.doing(Action.CHARGE)]
    queries = [e for handler in sellers for e in handler.doing(*QUERIES) if e.target == table]
    totals = [f for e in queries for f in e.values if money.is_amount(f.column)]
    is_stored = all(field.tainted_by(Source.ROW) and not _sent_price(field) for field in totals)
    return bool(totals) and is_stored and not any(e.action is Action.READ for e in queries)


def _is_for_caller(project: Project, order: Effect) -> bool:
    keys = (f.name.partition(".")[0] for f in order.values if f.tainted_by(Source.SESSION))
    return any(people.is_buyer(key) or is_user_key(project, order.target, key) for key in keys)


def _is_price_test(test: Effect) -> bool:
    """A comparison with a list of prices, or with one that is stored."""
    stored = [taint.last for taint in test.tainted_by(Source.ROW)]
    return test.target == "member" or not all(map(money.is_bound, stored))


def _sent_price(field: Field) -> str:
    names = (taint.last for taint in field.tainted_by(*CONTROLLED))
    sums = (n for n in names if money.is_price(n) or money.is_sum(n) or money.is_discount(n))
    return next((name for name in sums if not money.is_label(name)), "")


def _is_by_choice(handler: Handler, charge: Effect) -> bool:
    """A donation or a top-up, where the payer is meant to pick the amount."""
    said = (text for f in charge.values for text in (f.name, f.text, flows.chosen_name(f)))
    tables = (effect.target for effect in handler.doing(*QUERIES))
    # A route's name tells what the money is for only where the request names no goods.
    is_named = money.is_voluntary(handler.route) and not _names_goods(charge)
    return (
        is_named or any(map(money.is_voluntary, (*said, *tables))) or _credits_what_is_paid(charge)
    )


def _names_goods(charge: Effect) -> bool:
    return any(money.names_goods(taint.last) for taint in charge.tainted_by(*CONTROLLED))


def _credits_what_is_paid(charge: Effect) -> bool:
    paid = {_sent_price(field) for field in charge.values if money.is_amount(field.column)}
    credited = (field for field in charge.values if money.is_balance(field.column))
    return any(flows.chosen_name(field) in paid - {""} for field in credited)


def _names_nothing_bought(charge: Effect) -> bool:
    sent = (taint.last for taint in charge.tainted_by(*CONTROLLED))
    return all(money.is_sum(n) or people.is_identity(n) or n == "currency" for n in sent)


@lesson
def _tops_up(project: Project) -> bool:
    """Whether some handler adds what was paid to a balance."""
    return any(
        money.is_funds(field.column)
        and field.tainted_by(Source.SUM)
        and field.tainted_by(Source.PROVIDER, *CONTROLLED)
        for handler in all_handlers(project)
        if handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST)
        for effect in handler.doing(Action.UPDATE)
        for field in effect.values
    )
