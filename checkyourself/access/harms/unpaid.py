"""Goods that a handler grants with no payment before them."""

from collections.abc import Iterator

from checkyourself.access import flows, goods, purpose, ties
from checkyourself.access.columns import is_user_key
from checkyourself.access.goods import Goods, Grant
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.debugging import grants_to_users
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Gravity, Harm, Outcome
from checkyourself.access.harms.privileges import chosen_privileges
from checkyourself.dataflow.effects import REFUSED, WRITES, Action, Effect, Field, Refusal
from checkyourself.dataflow.guards import Guard, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taint
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import money, people, rights, routes

# Any of these may be how it learns of the payment, or takes it.
_ASKS = (Action.BILLING, Action.SIGNATURE_TEST, Action.FETCH, Action.OPAQUE)


def unpaid_grants(project: Project, handler: Handler) -> Iterator[Harm]:
    for grant in goods.grants(project, handler):
        effect = grant.effect
        if ties.is_trusted(effect) or _may_be_paid_for(handler, effect):
            continue
        if _is_judged_elsewhere(project, handler, grant) or is_by_seller(project, handler, grant):
            continue
        if (
            not _is_earned(handler, grant)
            and (gravity := _gravity(project, handler, grant)) is not None
        ):
            yield Harm(gravity, effect, Outcome.SET_COLUMN, grant.field.column)


def _gravity(project: Project, handler: Handler, grant: Grant) -> Gravity | None:
    guards, is_named = grant.effect.guards, goods.is_about_paying(handler)
    if not goods.sells(project):
        is_doubtful = guards.attempted and not guards.signed_in
        return (SLIGHT if is_doubtful else SERIOUS) if is_named else None
    if guards.attempted and not guards.signed_in:
        return SLIGHT
    # A fixed amount may be a reward, for something that the scan cannot tell from nothing.
    is_reward = grant.goods is Goods.CREDIT and not grant.field.tainted_by(*FROM_CALLER)
    if is_reward and not is_named:
        return SERIOUS if len(handler.doing(*WRITES, Action.PROCEDURE)) == 1 else SLIGHT
    return GRAVE


def _is_judged_elsewhere(project: Project, handler: Handler, grant: Grant) -> bool:
    """Its cause is a missing check of the caller, or a column that is copied from the request."""
    effect = grant.effect
    if purpose.is_webhook(handler) or purpose.is_for_admins(handler) or grants_to_users(handler):
        return True
    if goods.is_about_paying(handler):
        return False if effect.action is Action.ACCOUNT else _is_copied(project, handler, grant)
    return not effect.guards.attempted or _is_copied(project, handler, grant)


def _is_copied(project: Project, handler: Handler, grant: Grant) -> bool:
    copied = chosen_privileges(project, handler)
    return any(h.effect is grant.effect and h.column == grant.field.column for h in copied)


def _may_be_paid_for(handler: Handler, effect: Effect) -> bool:
    if any(handler.before(effect, *_ASKS)) or goods.confirmations(handler, effect):
        return True
    charges = handler.doing(Action.CHARGE)
    if not all(_only_starts(handler, charge) for charge in charges):
        return True
    # Before the checkout is opened, it may be the branch for what costs nothing.
    return bool(charges) and not any(handler.before(effect, Action.CHARGE))


def _only_starts(handler: Handler, charge: Effect) -> bool:
    """The buyer has yet to pay when it returns."""
    tested = (field.name for test in handler.doing(Action.PAYMENT_TEST) for field in test.values)
    if money.is_intent(charge.target) and not any(map(money.tells_outcome, tested)):
        return not any(field.name in ("confirm", "*") for field in charge.values)
    return money.only_opens_page(charge.target)


def is_for_staff(project: Project, handler: Handler) -> bool:
    """A test that the checkout has too is one that buyers pass, though it is not understood."""
    if not ties.may_test_role(handler):
        return False
    tested = [guard for guard, _ in handler.enforced() if guard.kind is GuardKind.ROLE]
    if tested:
        return not all(rights.is_customer_role(name) for one in tested for name in one.names)
    passed = _passed_by_buyers(project)
    own = (e for e in handler.doing(Action.ENFORCE) if not passed.issuperset(e.enforces.atoms))
    return ties.may_test_role(handler._replace(effects=tuple(own)))


@lesson
def _passed_by_buyers(project: Project) -> frozenset[Guard]:
    checkouts = (handler for handler in all_handlers(project) if handler.doing(Action.CHARGE))
    places = (place for handler in checkouts for place in handler.doing(Action.ENFORCE))
    guards = (guard for place in places for guard in place.enforces.atoms)
    return frozenset(guard for guard in guards if guard.kind is not GuardKind.PERMISSION)


def is_by_seller(project: Project, handler: Handler, grant: Grant) -> bool:
    """The caller has a role, or the row is theirs in some other way than as its buyer."""
    if is_for_staff(project, handler):
        return True
    if grant.goods is not Goods.ORDER or routes.follows_payment(handler.route):
        return False
    effect = grant.effect
    fields = (f for one in (effect, *flows.feeding(handler, effect)) for f in one.fields)
    own = [f.name for f in fields if any(t.name != "row" for t in f.tainted_by(Source.SESSION))]
    own += (n for g in effect.guards.atoms if g.kind is GuardKind.OWNER for n in g.names)
    if money.is_bill(effect.target):  # Its user is whoever wrote it.
        is_payer = any(map(people.is_payer, own)) or bool(handler.doing(Action.CHARGE))
        return not is_payer
    keys = [name.removesuffix(".id").removesuffix(".connect") for name in own]
    return bool(keys) and not any(
        people.is_buyer(key) or people.is_payer(key) or is_user_key(project, effect.target, key)
        for key in keys
    )


def _is_earned(handler: Handler, grant: Grant) -> bool:
    """A trial, a coupon, a stored balance or payment, or something that costs nothing."""
    effect = grant.effect
    written = [f for e in handler.doing(Action.UPDATE, Action.INSERT) for f in e.values]
    if any(map(_says_other_way, written)) or spends(handler, grant) or _needs_code(handler, effect):
        return True
    if any(
        money.is_amount(f.column) and f.text == "0" for f in goods.written_with(handler, effect)
    ):
        return True
    reads = handler.before(effect, Action.READ)
    if any(money.is_price(key.name) and key.text == "0" for read in reads for key in read.keys):
        return True
    return any(
        _may_show_payment(handler, grant, taint) for taint in flows.tested_rows(handler, effect)
    )


def _says_other_way(field: Field) -> bool:
    if field.text in ("null", "false", "0") or field.tainted_by(*CONTROLLED):
        return False
    is_label = " " not in field.text and money.is_other_way_to_pay(field.text)
    return is_label or money.is_other_way_to_pay(field.column)


def spends(handler: Handler, grant: Grant) -> bool:
    """It also takes from a balance: a purchase from a wallet, a transfer or a refund."""
    for effect in handler.doing(Action.UPDATE, Action.PROCEDURE):
        if effect.action is Action.PROCEDURE and money.is_spending(effect.target):
            return True
        lowered = (f for f in effect.values if not f.tainted_by(Source.SUM) and not f.constants)
        fields = (*effect.keys, *(f for f in lowered if f is not grant.field))
        if any(money.is_balance(f.column) or "decrement" in f.name for f in fields):
            return True
    return False


def _needs_code(handler: Handler, effect: Effect) -> bool:
    """The caller had to know something: a stored code, or one that the code compares."""
    if effect.guards.has(GuardKind.TOKEN):
        return True
    reads = (e for e in handler.before(effect, Action.READ, Action.PROCEDURE) if e.keys)
    if any(money.is_other_way_to_pay(read.target) for read in reads):
        return True
    refusals = (e for e in handler.before(effect, Action.VALIDATION) if e.target == REFUSED)
    tests = (*refusals, *handler.before(effect, Action.VALUE_TEST))
    return any(money.is_code(t.last) for test in tests for t in test.tainted_by(*FROM_CALLER))


def _may_show_payment(handler: Handler, grant: Grant, tested: Taint) -> bool:
    """A balance, a price, a trial, or a row of payments that a webhook may have confirmed."""
    column = tested.last if "." in tested.name else ""
    if money.is_other_way_to_pay(column) or money.is_free_flag(column):
        return True
    if money.is_price(column) or money.is_funds(column):
        return grant.goods is not Goods.CREDIT or _is_refusal(handler, grant.effect)
    # A reward or a refund that depends on what is stored, such as the day of the last one.
    is_reward = grant.goods is Goods.CREDIT and not grant.field.tainted_by(*FROM_CALLER)
    if is_reward and column not in ("", "?", "id", "length"):
        return not money.is_price_list(tested.table)
    written = any(e.target == tested.table for e in handler.doing(Action.UPDATE, Action.INSERT))
    return (
        money.is_about_money(tested.table) and not written and not money.is_price_list(tested.table)
    )


def _is_refusal(handler: Handler, effect: Effect) -> bool:
    """`balance || 0` only supplies a default."""
    places = (place for _, place in handler.enforced(effect) if place.refusal >= Refusal.ERROR)
    tests = {t.site for t in handler.before(effect, Action.STATE_TEST) if _tests_funds(t)}
    return any(place.site in tests for place in places)


def _tests_funds(test: Effect) -> bool:
    return all(money.is_funds(taint.last) for taint in test.tainted_by(Source.ROW))
