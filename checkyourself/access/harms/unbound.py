"""Goods that are granted on a real payment, which need not be the one for them."""

from collections.abc import Iterator

from checkyourself.access import flows, goods, purpose, receipts, ties
from checkyourself.access.goods import Goods, Grant
from checkyourself.access.handler import Handler
from checkyourself.access.harms.credits import repeated_credits
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Harm, Outcome
from checkyourself.access.harms.unpaid import is_for_staff
from checkyourself.access.receipts import is_captured, payment_named
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, people


def unbound_grants(project: Project, handler: Handler) -> Iterator[Harm]:
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) or purpose.is_for_admins(handler):
        return
    # Row rules know nothing of the payment, so they cannot tie a write to it.
    handler = receipts.as_if_allowed(handler)
    for grant in receipts.bought(project, handler):
        payment = payment_named(handler, grant.effect)
        if not payment or ties.is_by_admin(grant.effect) or is_for_staff(project, handler):
            continue
        if harm := _harm(project, handler, grant, payment):
            yield harm


def _harm(project: Project, handler: Handler, grant: Grant, payment: set[str]) -> Harm | None:
    effect, column = grant.effect, grant.field.column
    if _is_never_tested(handler, effect):
        return Harm(GRAVE, effect, Outcome.SKIP_PAYING, column)

    def is_of_payment(field: Field) -> bool:
        sent = (taint.name in payment for taint in field.tainted_by(*FROM_CALLER))
        return bool(field.tainted_by(Source.PROVIDER)) or any(sent)

    keys = [key for one in (effect, *flows.feeding(handler, effect)) for key in one.keys]
    compared = _compared(handler, effect, payment)
    if grant.field.tainted_by(Source.PROVIDER) or compared & {Source.ROW, *FROM_CALLER}:
        return None
    # Noting the payment's id on a row that the caller has picked ties it to nothing.
    lookups = [
        query
        for query in handler.before(effect, *QUERIES)
        if any(map(is_of_payment, query.keys if query.keys == effect.keys else query.fields))
    ]
    gravity = SERIOUS if lookups else GRAVE
    # Whoever the payment is for, the caller says how much it buys.
    if claimed := _claimed(handler, grant, payment, lookups):
        return Harm(gravity, effect, Outcome.PAY_FOR_ANOTHER, column, claimed)
    if any(map(is_of_payment, keys)):
        return None
    if any(e.action is not Action.INSERT and e.tainted_by(Source.SESSION) for e in lookups):
        return None  # The payment was recorded for this user when it was started.
    # What a row had to match along with the payment's id belongs to that payment.
    joint = (one for one in lookups if any(map(is_of_payment, one.keys)))
    matched = {t.name for one in joint for key in one.keys for t in key.tainted_by(*FROM_CALLER)}
    if picked := _picked(grant, keys, payment | matched) or _cart_of(effect):
        return Harm(gravity, effect, Outcome.PAY_FOR_ANOTHER, column, picked)
    is_kept = effect.action is Action.INSERT and any(map(is_of_payment, effect.values))
    is_tied = lookups or Source.SESSION in compared or _is_for_payer(effect) or is_kept
    if is_tied or grant.goods is Goods.CREDIT or is_captured(handler, effect):
        return None
    # A credit that can be repeated has a rule of its own.
    if any(repeated_credits(project, handler)):
        return None
    return Harm(SERIOUS, effect, Outcome.SHARE_PAYMENT, column)


def _claimed(handler: Handler, grant: Grant, payment: set[str], lookups: list[Effect]) -> str:
    """The request value that is granted as it is, and that nothing stored has to match."""
    if grant.goods not in (Goods.PLAN, Goods.CREDIT):
        return ""
    matched = (key for lookup in lookups for key in lookup.keys)
    known = {taint.name for key in matched for taint in key.taints}
    tests = flows.tests_of(handler, grant.effect, grant.field)
    if any(test.tainted_by(Source.ROW, Source.SESSION) for test in tests):
        return ""
    sent = grant.field.tainted_by(*CONTROLLED)
    return next((taint.last for taint in sent if taint.name not in payment | known), "")


def _cart_of(order: Effect) -> str:
    """Its total is worked out from a cart, which the buyer can fill after the price was set."""
    totals = (field for field in order.values if money.is_amount(field.column))
    taints = (t for f in totals if not f.tainted_by(Source.PROVIDER) for t in f.taints)
    is_of_cart = any(
        money.is_cart_table(taint.table)
        if taint.source is Source.ROW
        else taint.source is Source.SESSION and money.is_count(taint.last)
        for taint in taints
    )
    return "cart" * (is_of_cart and order.action is Action.INSERT)


def _is_for_payer(effect: Effect) -> bool:
    return any(f.tainted_by(Source.PROVIDER) for f in effect.values if people.is_author(f.column))


def _is_never_tested(handler: Handler, effect: Effect) -> bool:
    """A checkout can be fetched as soon as it is opened, so only its status shows a payment."""
    asked = goods.confirmations(handler, effect)
    if not asked or effect.guards.has(GuardKind.SIGNATURE) or is_captured(handler, effect):
        return False
    if not all(money.exists_unpaid(one.target) for one in asked):
        return False
    tested = (
        field for test in handler.before(effect, Action.PAYMENT_TEST) for field in test.values
    )
    stored = (field for field in effect.values if field.tainted_by(Source.PROVIDER))
    said = (text for f in (*tested, *stored) for text in (f.name, *f.constants, f.text))
    return not any(map(money.tells_outcome, said))


def _compared(handler: Handler, effect: Effect, payment: set[str]) -> set[Source]:
    """Where the values come from that the payment, or its id, is compared with."""
    found: set[Source] = set()
    for test in handler.before(effect, Action.PAYMENT_TEST, Action.VALUE_TEST):
        sides = [{t.source for t in f.taints if t.name not in payment} for f in test.fields]
        named = any(t.name in payment for t in test.tainted_by(*FROM_CALLER))
        if test.target and (named or test.action is Action.PAYMENT_TEST):
            others = (side for side in sides if Source.PROVIDER not in side)
            # The caller knows their own payment's reference, whatever it was for.
            if not all(map(money.is_reference, _sent_names(test) or [""])):
                found.update(*others)
            # An amount that is looked up in the code's own price list has no taint.
            is_amount = any(money.is_paid_amount(field.name) for field in test.fields)
            found.update([Source.ROW] * (is_amount and "0" not in [f.text for f in test.fields]))
    return found


def _sent_names(test: Effect) -> list[str]:
    is_stored = test.tainted_by(Source.ROW, Source.SESSION)
    return [] if is_stored else [taint.last for taint in test.tainted_by(*FROM_CALLER)]


def _picked(grant: Grant, keys: list[Field], payment: set[str]) -> str:
    """The request value that says what is granted, or to whom."""
    effect, fields = grant.effect, [grant.field, *keys]
    if effect.action is Action.INSERT:
        fields += (f for f in effect.values if money.is_what_is_bought(f.column))
    sent = (taint for field in fields for taint in field.tainted_by(*FROM_CALLER))
    others = (taint.last for taint in sent if taint.name not in payment)
    return next((name for name in others if not money.is_reference(name)), "")
