"""Payments that a handler learns of, who names them, and what is handed over for them."""

from collections.abc import Iterator

from checkyourself.access import goods
from checkyourself.access.goods import Goods, Grant
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, people, tables
from checkyourself.vocabulary.words import snake


def payment_named(handler: Handler, effect: Effect) -> set[str]:
    """The request values that say which payment is meant. Empty unless the caller picks it."""
    if effect.guards.has(GuardKind.SECRET):
        return set()
    if any(handler.before(effect, Action.SIGNATURE_TEST)):
        return _signed_for_browser(handler, effect)
    asked = goods.confirmations(handler, effect)
    if any(one.tainted_by(Source.ROW, Source.SESSION) for one in asked):
        return set()
    return {taint.name for one in asked for taint in one.tainted_by(*FROM_CALLER)}


def _signed_for_browser(handler: Handler, effect: Effect) -> set[str]:
    """A receipt that the browser passes on signs a few ids, and a webhook its whole body."""
    by_sdk = [test for test in handler.before(effect, Action.SIGNATURE_TEST) if test.values]
    by_hand = (t for t in handler.before(effect, Action.VALUE_TEST) if t.tainted_by(Source.SETTING))
    tests = by_sdk or list(by_hand)
    if any(test.tainted_by(Source.ROW, Source.SESSION) for test in tests):
        return set()
    if not by_sdk and GuardKind.SIGNATURE not in effect.guards.kinds:
        return set()
    signed = {taint.name for test in tests for taint in test.tainted_by(*FROM_CALLER)}
    is_whole = signed == {"body"} and any(money.signs_receipt(test.target) for test in by_sdk)
    if not is_whole and not all(name.startswith("body.") for name in signed):
        return set()
    if is_whole or any(map(money.is_provider_column, signed)):  # What it covers is named like it.
        sent = (t.name for one in handler.effects for t in one.tainted_by(*FROM_CALLER))
        return signed | {
            name for name in sent if money.is_provider_column(name) or money.is_receipt_id(name)
        }
    return signed if len(signed) > 1 and any(map(money.is_payment_id, signed)) else set()


def is_captured(handler: Handler, effect: Effect) -> bool:
    """A capture fails unless the buyer has approved it, and works only once."""
    asked = goods.confirmations(handler, effect)
    return any("capture" in " ".join((e.target, *(k.text for k in e.keys))).lower() for e in asked)


def follows_payment(handler: Handler, effect: Effect) -> bool:
    """Other services sign their requests too, so a signature alone does not show a payment."""
    if goods.confirmations(handler, effect):
        return True
    if not any(handler.before(effect, Action.SIGNATURE_TEST)):
        return False
    tests = list(handler.before(effect, Action.SIGNATURE_TEST, Action.VALUE_TEST))
    names = (t.name for test in tests for t in test.tainted_by(Source.SETTING, *FROM_CALLER))
    is_receipt = any(money.signs_receipt(test.target) for test in tests)
    return (
        is_receipt
        or money.is_about_money(handler.route)
        or any(money.is_provider_column(name) or money.is_receipt_id(name) for name in names)
    )


def bought(project: Project, handler: Handler) -> Iterator[Grant]:
    """What a handler grants. Behind a payment, that is more than names alone would tell."""
    known = list(goods.grants(project, handler))
    yield from known
    for effect in handler.doing(Action.UPDATE, Action.INSERT):
        if not effect.privileged or effect.recovering or not follows_payment(handler, effect):
            continue
        told = [grant.field for grant in known if grant.effect is effect]
        kinds = ((_goods_of(project, effect, f), f) for f in effect.values if f not in told)
        found = [Grant(kind, effect, field) for kind, field in kinds if kind]
        if not _waits(handler, effect):
            yield from found if found or told else _as_a_whole(effect)


def as_if_allowed(handler: Handler) -> Handler:
    """The handler as its authors meant it, with no row rule in the way of its writes."""
    return handler._replace(effects=tuple(e._replace(privileged=True) for e in handler.effects))


def _waits(handler: Handler, effect: Effect) -> bool:
    """It starts an order, or notes a failure."""
    said = [one for f in effect.values if "status" in f.name.lower() for one in f.constants]
    is_open = any(map(money.is_waiting, said)) or any(map(money.is_lapsed, said))
    return bool(handler.doing(Action.CHARGE)) or (is_open and not any(map(money.is_settled, said)))


def _goods_of(project: Project, effect: Effect, field: Field) -> Goods | None:
    name = field.column
    if not (goods.holds_standing(project, effect) or money.is_billing_table(effect.target)):
        is_status = snake(name).endswith("status") and any(map(money.is_settled, field.constants))
        is_log = money.is_payment_log(effect.target) and not _lists_items(effect)
        is_marked = is_status or money.is_paid_time(name) or _unlocks(effect, field)
        return Goods.ORDER if is_marked and not is_log else None
    if effect.action is Action.UPDATE and grows(field):
        return Goods.CREDIT
    sent = (taint.last for taint in field.tainted_by(*FROM_CALLER))
    is_started = money.is_subscription(effect.target) and field.text.lower() == "active"
    if is_term(field) or is_started or any(map(money.is_id_of_goods, sent)):
        return Goods.PLAN
    is_paid = any(not money.is_lapsed(value) for value in field.constants)
    is_plan = money.is_plan_name(name) or money.is_package(name)
    return Goods.PLAN if is_plan and (is_paid or field.tainted_by(*FROM_CALLER)) else None


def _unlocks(effect: Effect, field: Field) -> bool:
    is_set = effect.action is Action.UPDATE and field.text.lower() in ("true", "1")
    return is_set and money.is_unlocked_flag(field.column)


def grows(field: Field) -> bool:
    """Its new value is worked out from its old one, so each run changes it again."""
    name = field.column
    if money.is_tally(name) or tables.is_counter(name) or people.is_identity(name):
        return False
    if field.tainted_by(Source.SUM):
        return not field.text.strip("\0").strip("0123456789.")
    stored = {taint.last for taint in field.tainted_by(Source.ROW)}
    is_other = field.tainted_by(Source.PROVIDER, *FROM_CALLER) or set(field.constants) - {"0"}
    return stored == {name} and money.is_quantity(name) and not is_other


def is_term(field: Field) -> bool:
    """The end of what was paid for, counted from now and not taken from the provider."""
    is_given = field.constants or field.tainted_by(Source.PROVIDER)
    return money.is_paid_until(field.column) and not is_given


def _lists_items(effect: Effect) -> bool:
    return any(money.names_goods(field.name.partition(".")[0]) for field in effect.values)


def _as_a_whole(effect: Effect) -> list[Grant]:
    table = effect.target
    is_sale = money.is_sale(table) or money.is_delivery(table)
    return [Grant(Goods.PURCHASE, effect, Field(table))] * (
        effect.action is Action.INSERT and is_sale
    )
