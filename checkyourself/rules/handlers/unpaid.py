"""Plans, credits and "paid" marks that a handler grants with no proof of a payment."""

from collections.abc import Iterator

from checkyourself.access.harms.unpaid import unpaid_grants
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.outcomes import severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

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


@handler_check(NOT_PAID)
def grants(subject: Subject) -> Iterator[Finding]:
    if found := list(unpaid_grants(*subject)):
        harm = worst_of(found)
        yield subject.finding(
            NOT_PAID,
            harm.effect,
            f"sets `{harm.column}` in `{harm.effect.target}` with no proof of payment",
            f"sets `{harm.column}`, and nothing has asked a payment provider",
            subject=(reach(found[0].effect),),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
        )
