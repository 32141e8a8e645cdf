"""Plans, credits and "paid" marks that a handler grants with no proof of a payment."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers import meaning
from checkyourself.rules.handlers.meaning import P0, P2
from checkyourself.rules.handlers.prices import takes_payments
from checkyourself.rules.handlers.report import Subject, handler_check, reach
from checkyourself.vocabulary.words import Words

NOT_PAID = Rule(
    id="payment-not-verified",
    title="Users can get what you sell without paying",
    severity=Severity.P0,
    surface="S04",
    risk="It takes the request as proof of payment. A user can send that request themselves, and "
    "never open the payment page.",
    fix="Grant it in your payment provider's verified webhook, or first fetch the payment from the "
    "provider and test that it is paid and belongs to this user.",
    verify="Call it as a user who has not paid. Nothing should change.",
    fires_on="A handler for upgrades, or for the start or the end of a checkout, that sets a paid "
    "plan, marks an order paid or adds credits, and never asks a payment provider. It is P2 if no "
    "handler takes payments.",
    quiet_on="A payment that is fetched or whose signature is verified, admin-only handlers, "
    "trials, coupons, paying from a stored balance, and a seller who marks their own invoice paid.",
    concept="confirming payments on the server",
)

_follows_payment = Words(
    "success (?:confirm|verify|complete|process)_(?:payment|checkout|purchase) "
    "(?:payments?|checkout)_(?:confirm|verify|complete|process|return|done) pay$"
)
_sells = Words(
    "upgrade subscribe activate premium pro buy purchase top_?up recharge deposit add_credits "
    "credits_add add_funds"
)
_is_other_way_to_pay = Words(
    "trials? coupons? promo\\w* vouchers? redeem referrals? gifts? invit\\w+ licen[sc]es? cash "
    "manual offline"
)
_is_paid_flag = Words("^(?:(?:is|has)_)?(?:paid|premium|pro|vip|subscribed)$")
_is_plan = Words(
    "^(?:subscription_|membership_|account_)?(?:plan|tier)$ "
    "^(?:subscription|membership)(?:_type|_level)?$ ^plan_(?:type|name)$"
)
_is_paid_plan = Words("pro premium paid plus business enterprise gold vip")
_is_sale = Words("orders? bills? invoices? bookings? payments? purchases? reservations?")
_is_settled = Words("^(?:paid|success|succeeded|completed)$")
_is_waiting = Words("pending incomplete unpaid awaiting")
_is_funds = Words("credits? balance tokens coins")
_holds_funds = Words("users? profiles? wallets? credits?")
_is_subscription = Words("subscriptions?")
_names_plan = Words("plan tier price")
_is_mailing_list = Words("newsletters? subscribers? mailing push notifications?")
_only_opens_page = Words("checkout payment_links?")
# Any of these may be how it learns of the payment, or takes it.
_ASKS = (Action.BILLING, Action.SIGNATURE_TEST, Action.FETCH)


@handler_check(NOT_PAID)
def unpaid_grants(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    about_paying = _follows_payment(handler.route) or _sells(handler.route)
    if not (about_paying or handler.doing(Action.CHARGE)) or _may_be_paid_for(handler):
        return
    for effect in handler.doing(Action.UPDATE, Action.INSERT):
        if not effect.privileged or effect.recovering or meaning.is_trusted(handler, effect):
            continue
        if handler.doing(Action.CHARGE) and not any(handler.before(effect, Action.CHARGE)):
            continue  # It may be the branch for what costs nothing.
        if field := next((f for f in effect.values if _grants(handler, effect, f)), None):
            name = field.column
            doubtful = effect.guards.attempted and not effect.guards.signed_in
            yield subject.finding(
                NOT_PAID,
                effect,
                f"sets `{name}` in `{effect.target}` with no proof of payment",
                f"sets `{name}`, and nothing has asked a payment provider",
                subject=(reach(effect),),
                severity=P0 if takes_payments(subject.project) and not doubtful else P2,
            )
            return


def _may_be_paid_for(handler: Handler) -> bool:
    if (
        handler.doing(*_ASKS)
        or meaning.may_test_role(handler)
        or meaning.is_webhook(handler)
        or meaning.is_admin_route(handler.route)
    ):
        return True
    if any(map(meaning.is_of_payment, handler.doing(Action.CONFIRM))):
        return True
    if any(_is_funds(key.name) for effect in handler.doing(Action.UPDATE) for key in effect.keys):
        return True  # It takes the price from a balance that is large enough.
    if not all(_only_opens_page(charge.target) for charge in handler.doing(Action.CHARGE)):
        return True
    names = [handler.route, *(effect.target for effect in handler.doing(*QUERIES))]
    if any(_is_other_way_to_pay(name) or _is_mailing_list(name) for name in names):
        return True
    tests = handler.doing(Action.STATE_TEST, Action.VALUE_TEST)
    tested = (taint for test in tests for taint in test.tainted_by(Source.ROW, *CONTROLLED))
    return any(_may_show_payment(handler, taint) for taint in tested)


def _may_show_payment(handler: Handler, tested: Taint) -> bool:
    """A code, a balance, or a row of payments that a webhook may have confirmed."""
    if tested.source in CONTROLLED:
        return _is_other_way_to_pay(tested.last)
    written = any(
        effect.target == tested.table for effect in handler.doing(Action.UPDATE, Action.INSERT)
    )
    return _is_funds(tested.last) or (meaning.is_money(tested.table) and not written)


def _grants(handler: Handler, effect: Effect, field: Field) -> bool:
    name = field.column
    if _is_sale(effect.target):
        marked = _is_paid_flag(name) and field.text in ("true", "1")
        settled = name.lower().endswith("status") and _is_settled(field.text)
        by_buyer = _follows_payment(handler.route) or bool(handler.doing(Action.CHARGE))
        return by_buyer and (marked or settled)
    if _is_paid_flag(name):
        joins_list = effect.action is Action.INSERT and "subscribed" in name.lower()
        return field.text in ("true", "1") and not joins_list
    if _is_plan(name):
        waits = any("status" in f.name.lower() and _is_waiting(f.text) for f in effect.values)
        return _is_paid_plan(field.text) and not waits
    if name == "status":
        has_plan = any(_names_plan(other.name) for other in effect.values)
        return field.text.lower() == "active" and _is_subscription(effect.target) and has_plan
    return _is_funds(name) and bool(field.tainted_by(Source.SUM)) and _holds_funds(effect.target)
