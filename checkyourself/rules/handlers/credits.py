"""Payments that are credited twice."""

from collections.abc import Iterator

from checkyourself.access.harms.credits import repeated_credits, repeated_rewards
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.outcomes import severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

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
    "otherwise P1. Also a refund or a reward for a row whose status is set and never tested (P1).",
    quiet_on="Setting a status or a fixed amount, a look-up of the payment first, a unique "
    "constraint on its id, and a capture, which works once.",
    concept="idempotency",
)


@handler_check(NOT_IDEMPOTENT)
def repeats(subject: Subject) -> Iterator[Finding]:
    if found := list(repeated_credits(*subject)):
        harm = worst_of(found)
        yield subject.finding(
            NOT_IDEMPOTENT,
            harm.effect,
            f"adds to `{harm.column}` again each time it sees the same payment",
            f"adds to `{harm.column}` with no record that this payment was counted",
            subject=(reach(min(found, key=lambda one: one.is_aside).effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
        )
    elif found := list(repeated_rewards(subject.handler)):
        harm = found[0]
        yield subject.finding(
            NOT_IDEMPOTENT,
            harm.effect,
            f"adds to `{harm.column}` again each time it is called for the same row",
            f"adds to `{harm.column}`, and nothing tests whether that row was settled before",
            subject=(reach(harm.effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
            fix="Change the row's status only where it still has the old one, and add to the "
            "balance only if that changed a row, in one transaction.",
        )
