"""Goods that are granted on a real payment, which need not be the one for them."""

from collections.abc import Iterator

from checkyourself.access import flows, goods, purpose, ties
from checkyourself.access.goods import Goods, Grant
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Harm, Outcome
from checkyourself.access.harms.unpaid import is_by_seller
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, people


def unbound_grants(project: Project, handler: Handler) -> Iterator[Harm]:
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) or purpose.is_for_admins(handler):
        return
    for grant in goods.grants(project, handler):
        payment = payment_named(handler, grant.effect)
        if not payment or ties.is_by_admin(grant.effect) or is_by_seller(project, handler, grant):
            continue
        if harm := _harm(handler, grant, payment):
            yield harm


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
    tests = [t for t in handler.before(effect, Action.VALUE_TEST) if t.tainted_by(Source.SETTING)]
    signed = {taint.name for test in tests for taint in test.tainted_by(*FROM_CALLER)}
    if (
        any(test.tainted_by(Source.ROW) for test in tests)
        or GuardKind.SIGNATURE not in effect.guards.kinds
    ):
        return set()
    if not all(name.startswith("body.") for name in signed):
        return set()
    if any(map(money.is_provider_column, signed)):  # What it covers is named like it.
        sent = (t.name for one in handler.effects for t in one.tainted_by(*FROM_CALLER))
        return signed | {
            name for name in sent if money.is_provider_column(name) or money.is_receipt_id(name)
        }
    return signed if len(signed) > 1 else set()


def _harm(handler: Handler, grant: Grant, payment: set[str]) -> Harm | None:
    effect, column = grant.effect, grant.field.column
    if _is_never_tested(handler, effect):
        return Harm(GRAVE, effect, Outcome.SKIP_PAYING, column)

    def is_of_payment(field: Field) -> bool:
        sent = (taint.name in payment for taint in field.tainted_by(*FROM_CALLER))
        return bool(field.tainted_by(Source.PROVIDER)) or any(sent)

    keys = [key for one in (effect, *flows.feeding(handler, effect)) for key in one.keys]
    if any(map(is_of_payment, keys)) or grant.field.tainted_by(Source.PROVIDER):
        return None
    compared = _compared(handler, effect, payment)
    if compared & {Source.ROW, *FROM_CALLER}:
        return None
    lookups = [e for e in handler.before(effect, *QUERIES) if any(map(is_of_payment, e.fields))]
    if any(e.action is not Action.INSERT and e.tainted_by(Source.SESSION) for e in lookups):
        return None  # The payment was recorded for this user when it was started.
    if picked := _picked(grant, keys, payment):
        return Harm(SERIOUS if lookups else GRAVE, effect, Outcome.PAY_FOR_ANOTHER, column, picked)
    # A credit that can be repeated has a rule of its own.
    is_tied = lookups or Source.SESSION in compared or _is_for_payer(effect)
    if is_tied or grant.goods is Goods.CREDIT or is_captured(handler, effect):
        return None
    return Harm(SERIOUS, effect, Outcome.SHARE_PAYMENT, column)


def _is_for_payer(effect: Effect) -> bool:
    return any(f.tainted_by(Source.PROVIDER) for f in effect.values if people.is_author(f.column))


def is_captured(handler: Handler, effect: Effect) -> bool:
    """A capture fails unless the buyer has approved it, and works only once."""
    asked = goods.confirmations(handler, effect)
    return any("capture" in " ".join((e.target, *(k.text for k in e.keys))).lower() for e in asked)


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
            found.update(*(side for side in sides if Source.PROVIDER not in side))
            # An amount that is looked up in the code's own price list has no taint.
            is_amount = any(money.is_paid_amount(field.name) for field in test.fields)
            found.update([Source.ROW] * (is_amount and "0" not in [f.text for f in test.fields]))
    return found


def _picked(grant: Grant, keys: list[Field], payment: set[str]) -> str:
    """The request value that says what is granted, or to whom."""
    effect, fields = grant.effect, [grant.field, *keys]
    if effect.action is Action.INSERT:
        fields += (f for f in effect.values if money.is_what_is_bought(f.column))
    sent = (taint for field in fields for taint in field.tainted_by(*FROM_CALLER))
    return next((taint.last for taint in sent if taint.name not in payment), "")
