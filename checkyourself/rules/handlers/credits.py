"""Payments that are credited twice."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.database.columns import may_be_unique
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.handlers import meaning
from checkyourself.rules.handlers.meaning import P0, P1
from checkyourself.rules.handlers.report import Subject, handler_check, reach
from checkyourself.vocabulary.words import Words

NOT_IDEMPOTENT = Rule(
    id="payment-not-idempotent",
    title="One payment can be credited more than once",
    severity=Severity.P0,
    surface="S04",
    risk="Nothing records that this payment was already counted. Providers send events again, and "
    "users reload pages, so the balance goes up each time.",
    fix="Store the event's or the payment's id in a column with a unique constraint, in the same "
    "transaction as the credit, and stop if it is already there.",
    verify="Send the same event, or open the success page, twice. The balance should rise once.",
    fires_on="A balance that goes up after a payment with no earlier record or test of that "
    "payment, or an order that is added for it. It is P0 where a user can repeat the credit, and "
    "otherwise P1.",
    quiet_on="Setting a status or a fixed amount, a look-up of the payment first, a unique "
    "constraint on its id, and a capture, which works once.",
    concept="idempotency",
)

_is_purchase = Words("orders?$ purchases?$ premium")
_is_expiry = Words("expires expiry until period_end")
_is_not_an_id = Words("customer status amount method type date")
_is_event_log = Words("events? payments? sessions? transactions? webhooks?")
_is_ledger = Words(
    "ledger ledger_entry credits? payouts? credit_transactions? wallet_transactions?"
)
_adds = Words("add increment increase grant top_?up credit")
_is_payment_id = Words(
    "event session payment intent transaction reference invoice charge order checkout "
    "stripe receipt"
)
_is_settled = Words("status state processed paid fulfilled completed credited used claimed")


@handler_check(NOT_IDEMPOTENT)
def repeated_credits(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    for effect in handler.doing(Action.UPDATE, Action.PROCEDURE, Action.INSERT):
        signed = effect.guards.has(GuardKind.SIGNATURE)
        after_payment = _can_be_asked_again(handler, effect) or (
            meaning.is_webhook(handler) and (meaning.is_money(handler.route) or signed)
        )
        balance = _balance_raised(subject.project, effect) if after_payment else ""
        if balance and not _is_recorded(handler, effect):
            repeatable = effect.guards.signed_in or not meaning.is_webhook(handler)
            yield subject.finding(
                NOT_IDEMPOTENT,
                effect,
                f"adds to `{balance}` again each time it sees the same payment",
                f"adds to `{balance}` with no record that this payment was counted",
                subject=(reach(effect),),
                severity=P0 if meaning.is_balance(balance) and repeatable else P1,
            )
            return


def _can_be_asked_again(handler: Handler, credit: Effect) -> bool:
    """A payment can be looked up any number of times, but captured only once."""
    asked = [
        effect for effect in handler.before(credit, Action.CONFIRM) if meaning.is_of_payment(effect)
    ]
    names = (" ".join((effect.target, *(key.text for key in effect.keys))) for effect in asked)
    return any("capture" not in name.lower() for name in names)


def _balance_raised(project: Project, effect: Effect) -> str:
    remembers = any(map(_names_payment, effect.fields))
    if effect.action is Action.INSERT:
        bought = _is_purchase(effect.target) and not effect.guards.has(GuardKind.SIGNATURE)
        if not (_is_ledger(effect.target) or bought):
            return ""
        ids = [field.name for field in effect.values if _names_payment(field)]
        return (
            ""
            if any(may_be_unique(project, effect.target, name) for name in ids)
            else effect.target
        )
    if effect.action is Action.PROCEDURE:
        return (
            effect.target
            if _adds(effect.target) and meaning.is_balance(effect.target) and not remembers
            else ""
        )
    raised = (f for f in effect.values if f.tainted_by(Source.SUM))
    extended = (
        f.name
        for f in effect.values
        if _is_expiry(f.name) and any(t.last == f.name for t in f.tainted_by(Source.ROW))
    )
    return next(filter(meaning.is_balance, (f.column for f in raised)), next(extended, ""))


def _names_payment(field: Field) -> bool:
    sent = field.tainted_by(Source.PROVIDER, *FROM_CALLER)
    return bool(sent) and _is_payment_id(field.name) and not _is_not_an_id(field.name)


def _is_recorded(handler: Handler, credit: Effect) -> bool:
    """Whether it first tests a stored status, looks the payment up, or logs it as seen."""
    tested = meaning.tested_rows(handler, credit)
    if any(
        _is_settled(t.last) and "." in t.name and not meaning.is_people(t.table) for t in tested
    ):
        return True
    for effect in handler.before(credit, *QUERIES):
        in_log = _is_event_log(effect.target)
        by_payment = any(
            _names_payment(f) or (in_log and f.taints and meaning.is_id(f)) for f in effect.fields
        )
        if by_payment and (
            (in_log and effect.action is Action.INSERT)
            or any(t.table == effect.target for t in tested)
        ):
            return True
    return False
