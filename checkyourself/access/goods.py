"""What an app sells, and the writes that hand it over: a paid mark, a plan, credits, a purchase."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access import flows
from checkyourself.access.columns import holds_accounts, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import columns_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.project.stack import technologies
from checkyourself.vocabulary import money, people, routes, tables
from checkyourself.vocabulary.subscriptions import starts_subscription
from checkyourself.vocabulary.words import snake

_SET = ("true", "1", "True")


class Goods(Enum):
    # An order, a booking or a bill is marked as paid.
    ORDER = auto()
    PLAN = auto()
    CREDIT = auto()
    # A row that stands for something bought.
    PURCHASE = auto()


class Grant(NamedTuple):
    goods: Goods
    effect: Effect
    field: Field


class Trade(NamedTuple):
    """What the handlers that deal with a payment provider show to be for sale."""

    # The tables that they query, and those that they add rows to once a payment is confirmed.
    tables: frozenset[str]
    delivered: frozenset[str]
    # The table and the column of each total that a payment raises, and each flag that it sets.
    columns: frozenset[tuple[str, str]]


@lesson
def takes_payments(project: Project) -> bool:
    return any(handler.doing(Action.CHARGE) for handler in all_handlers(project))


def renews(effect: Effect) -> bool:
    """Whether a call to a provider starts a subscription."""
    if effect.action is Action.BILLING:
        return starts_subscription(effect.target)
    return any(f.column == "mode" and "subscription" in f.constants for f in effect.values)


@lesson
def _sells_subscriptions(project: Project) -> bool:
    calls = (e for one in all_handlers(project) for e in one.doing(Action.CHARGE, Action.BILLING))
    return any(map(renews, calls))


def sells(project: Project) -> bool:
    """Whether it has a payment provider, though its checkout may be in the browser or unbuilt."""
    return takes_payments(project) or bool(
        technologies(project, "payments") or trade(project).tables
    )


@lesson
def trade(project: Project) -> Trade:
    queried, delivered, columns = set[str](), set[str](), set[tuple[str, str]]()
    for handler in filter(deals_with_provider, all_handlers(project)):
        for effect in handler.doing(*QUERIES):
            table = table_key(effect.target)
            queried.add(table)
            if effect.action is Action.READ or not _follows_payment(handler, effect):
                continue
            delivered.update([table] * (effect.action is Action.INSERT))
            raised = (f for f in effect.values if f.tainted_by(Source.SUM) or f.text in _SET)
            columns.update((table, snake(field.column)) for field in raised)
    return Trade(frozenset(queried), frozenset(delivered), frozenset(columns))


def deals_with_provider(handler: Handler) -> bool:
    if handler.doing(Action.CHARGE, Action.CONFIRM):
        return True
    compared = (
        t.name for test in handler.doing(Action.VALUE_TEST) for t in test.tainted_by(Source.SETTING)
    )
    is_of_provider = money.is_about_money(handler.route) or any(
        map(money.is_provider_column, compared)
    )
    return bool(handler.doing(Action.SIGNATURE_TEST)) and is_of_provider


def _follows_payment(handler: Handler, effect: Effect) -> bool:
    return effect.guards.has(GuardKind.SIGNATURE) or bool(confirmations(handler, effect))


def confirmations(handler: Handler, effect: Effect) -> list[Effect]:
    """The look-ups of a payment that come before an effect."""
    return [e for e in handler.before(effect, Action.CONFIRM) if not money.is_catalogue(e.target)]


def is_about_paying(handler: Handler) -> bool:
    """Its name says that something is bought here. That only ever adds to the evidence."""
    is_named = routes.follows_payment(handler.route) or routes.sells(handler.route)
    return is_named or bool(handler.doing(Action.CHARGE, Action.CONFIRM))


def written_with(handler: Handler, effect: Effect) -> list[Field]:
    """All that the handler puts in this table. An ORM's assignments are an effect each."""
    writes = (e for e in handler.doing(Action.UPDATE, Action.INSERT) if e.case == effect.case)
    return [field for e in writes if e.target == effect.target for field in e.values]


def grants(project: Project, handler: Handler) -> Iterator[Grant]:
    for effect in handler.doing(Action.UPDATE, Action.INSERT, Action.PROCEDURE, Action.ACCOUNT):
        if not effect.privileged or effect.recovering:
            continue
        kinds = ((_goods_of(project, handler, effect, field), field) for field in effect.values)
        found = [Grant(goods, effect, field) for goods, field in kinds if goods]
        yield from found or _as_a_whole(project, handler, effect)


def _goods_of(project: Project, handler: Handler, effect: Effect, field: Field) -> Goods | None:
    if effect.action is Action.PROCEDURE:
        return None
    if _marks_paid(project, handler, effect, field):
        return Goods.ORDER
    if _gives_plan(project, handler, effect, field):
        return Goods.PLAN
    return Goods.CREDIT if _adds_credit(project, handler, effect, field) else None


def _is_for_sale(project: Project, handler: Handler, table: str) -> bool:
    """A table of orders or subscriptions may also be a user's own bookkeeping."""
    return table_key(table) in trade(project).tables or is_about_paying(handler)


def _marks_paid(project: Project, handler: Handler, effect: Effect, field: Field) -> bool:
    name, table, values = field.column, effect.target, field.constants
    if holds_standing(project, effect) or not _is_for_sale(project, handler, table):
        return False
    if money.says_paid(name) or money.is_payment_flag(name):
        return any(value in _SET for value in values)
    if not snake(name).endswith("status"):
        return False
    if any(map(money.says_paid, values)):
        return True
    is_named = routes.follows_payment(handler.route) or bool(handler.doing(Action.CHARGE))
    of_payment = money.is_paid_column(name) or money.is_payment_table(table)
    is_settled = any(map(money.is_paid_status, values))
    return is_settled and (of_payment or (is_named and money.is_payable(table)))


def holds_standing(project: Project, effect: Effect) -> bool:
    """Whether its rows say what a user or a team is entitled to."""
    table = effect.target
    if effect.action is Action.ACCOUNT or holds_accounts(project, table):
        return True
    return people.is_account_table(table) or people.is_tenant_table(table)


def _gives_plan(project: Project, handler: Handler, effect: Effect, field: Field) -> bool:
    name, table, values = field.column, effect.target, field.constants
    is_own = holds_standing(project, effect)
    is_billing = money.is_billing_table(table) and not money.is_not_billing(table)
    is_sold = _is_for_sale(project, handler, table) and (is_billing or is_about_paying(handler))
    if not (is_own or is_sold or (is_billing and _sells_subscriptions(project))):
        return False
    beside = written_with(handler, effect)
    if any("status" in f.name.lower() and money.is_waiting(f.text) for f in beside):
        return False
    if any(value in _SET for value in values):
        joins_list = "subscribed" in name.lower() and (
            effect.action is Action.INSERT or money.is_mailing_list(table)
        )
        has_plan = any(money.is_plan_name(other.column) for other in beside)
        return money.is_paid_flag(name) and (has_plan or not joins_list)
    if money.is_plan_name(name):
        is_chosen = _is_chosen(handler, effect, field) and (is_own or _is_active(beside))
        return is_chosen or any(map(money.is_paid_plan, values))
    is_state = money.is_subscription_state(name) or (
        name == "status" and money.is_subscription(table)
    )
    plans = [one for one in beside if money.names_plan(one.name)]
    is_free = any(money.is_free_plan(one.text) for one in plans)
    starts = bool(plans) or (is_own and effect.action is not Action.INSERT)
    return is_state and field.text.lower() == "active" and starts and not is_free


def _is_active(fields: list[Field]) -> bool:
    return any("status" in f.name.lower() and f.text.lower() == "active" for f in fields)


def _is_chosen(handler: Handler, effect: Effect, field: Field) -> bool:
    """The caller names it, or the entry of a price list that it is copied from."""
    if field.tainted_by(Source.ROW):
        reads = flows.feeding(handler, effect._replace(keys=(), values=(field,)))
        listed = (read for read in reads if money.is_price_list(read.target))
        return any(read.tainted_by(*FROM_CALLER) for read in listed)
    return bool(field.tainted_by(*FROM_CALLER))


def _adds_credit(project: Project, handler: Handler, effect: Effect, field: Field) -> bool:
    name, table = field.column, effect.target
    # A wallet may be made and added to in one go.
    if not field.tainted_by(Source.SUM) or (
        effect.action is not Action.UPDATE and not money.is_wallet_table(table)
    ):
        return False
    if money.is_tally(name) or (tables.is_counter(name) and not money.is_balance(name)):
        return False
    if (table_key(table), snake(name)) in trade(project).columns:
        return holds_standing(project, effect) or money.is_funds(table) or money.is_funds(name)
    if not money.is_funds(name):
        return False
    # Of several wallets that the caller picks between, none is what they hold with the app.
    is_only_one = not any(key.tainted_by(*FROM_CALLER) for key in effect.keys)
    is_wallet = money.is_funds(table) and (is_only_one or is_about_paying(handler))
    return is_wallet or people.names_account(table) or holds_standing(project, effect)


def _as_a_whole(project: Project, handler: Handler, effect: Effect) -> list[Grant]:
    """A database function that adds credits, or a row that otherwise only a payment adds."""
    name = effect.target
    if effect.action is Action.PROCEDURE and money.is_funds(name) and _may_add(handler, effect):
        amounts = (f for f in effect.fields if money.is_sum(f.name) or money.is_funds(f.name))
        amount = next(amounts, Field(name))
        is_gain = not money.is_tally(name) and not amount.text.startswith("-")
        return [Grant(Goods.CREDIT, effect, amount)] * is_gain
    if effect.action is not Action.INSERT or not money.is_delivery(name):
        return []
    waits = any(money.is_waiting(value) for f in effect.values for value in f.constants)
    parents = (parent_of(project, effect, field) for field in effect.values)
    is_priced = any(
        any(map(money.is_list_price, columns_of(project, one))) for one in parents if one
    )
    is_sold = table_key(name) in trade(project).delivered or (
        is_priced and money.is_enrolment(name)
    )
    return [Grant(Goods.PURCHASE, effect, Field(name))] * (is_sold and not waits)


def _may_add(handler: Handler, call: Effect) -> bool:
    """One that only changes a balance may take from it, except after a payment."""
    return money.adds(call.target) or (
        money.adjusts(call.target) and _follows_payment(handler, call)
    )
