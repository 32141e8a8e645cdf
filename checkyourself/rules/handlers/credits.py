"""Payments that are credited twice."""

from collections.abc import Iterator

from checkyourself.database.columns import may_be_unique
from checkyourself.dataflow.effects import (
    FROM_CALLER,
    QUERIES,
    Act,
    Field,
    Handler,
    Proof,
    Source,
    Step,
)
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
    for step in handler.doing(Act.UPDATE, Act.PROCEDURE, Act.INSERT):
        signed = Proof.SIGNATURE in step.proofs
        after_payment = _can_be_asked_again(handler, step) or (
            meaning.is_webhook(handler) and (meaning.is_money(handler.route) or signed)
        )
        balance = _balance_raised(subject.project, step) if after_payment else ""
        if balance and not _is_recorded(handler, step):
            repeatable = Proof.USER in step.proofs or not meaning.is_webhook(handler)
            yield subject.finding(
                NOT_IDEMPOTENT,
                step,
                f"adds to `{balance}` again each time it sees the same payment",
                f"adds to `{balance}` with no record that this payment was counted",
                subject=(reach(step),),
                severity=P0 if meaning.is_balance(balance) and repeatable else P1,
            )
            return


def _can_be_asked_again(handler: Handler, credit: Step) -> bool:
    """A payment can be looked up any number of times, but captured only once."""
    asked = [step for step in handler.before(credit, Act.CONFIRM) if meaning.is_of_payment(step)]
    names = (" ".join((step.target, *(key.text for key in step.keys))) for step in asked)
    return any("capture" not in name.lower() for name in names)


def _balance_raised(project: Project, step: Step) -> str:
    remembers = any(map(_names_payment, step.fields))
    if step.act is Act.INSERT:
        bought = _is_purchase(step.target) and Proof.SIGNATURE not in step.proofs
        if not (_is_ledger(step.target) or bought):
            return ""
        ids = [field.name for field in step.values if _names_payment(field)]
        return "" if any(may_be_unique(project, step.target, name) for name in ids) else step.target
    if step.act is Act.PROCEDURE:
        return (
            step.target
            if _adds(step.target) and meaning.is_balance(step.target) and not remembers
            else ""
        )
    raised = (f for f in step.values if f.named(Source.SUM))
    extended = (
        f.name
        for f in step.values
        if _is_expiry(f.name) and any(o.last == f.name for o in f.named(Source.ROW))
    )
    return next(filter(meaning.is_balance, map(meaning.column, raised)), next(extended, ""))


def _names_payment(field: Field) -> bool:
    sent = field.named(Source.PROVIDER, *FROM_CALLER)
    return bool(sent) and _is_payment_id(field.name) and not _is_not_an_id(field.name)


def _is_recorded(handler: Handler, credit: Step) -> bool:
    """Whether it first tests a stored status, looks the payment up, or logs it as seen."""
    tested = meaning.tested_rows(handler, credit)
    if any(
        _is_settled(o.last) and "." in o.name and not meaning.is_people(o.table) for o in tested
    ):
        return True
    for step in handler.before(credit, *QUERIES):
        in_log = _is_event_log(step.target)
        by_payment = any(
            _names_payment(f) or (in_log and f.origins and meaning.is_id(f)) for f in step.fields
        )
        if by_payment and (
            (in_log and step.act is Act.INSERT) or any(o.table == step.target for o in tested)
        ):
            return True
    return False
