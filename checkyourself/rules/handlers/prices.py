"""Prices that the buyer sets."""

from collections.abc import Iterator

from checkyourself.access.harms.prices import chosen_goods, chosen_prices
from checkyourself.access.harms.stored_prices import planted_prices
from checkyourself.access.harms.underpaid import unchecked_amounts
from checkyourself.access.wiring.use import is_abandoned
from checkyourself.dataflow.effects import Action
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.outcomes import outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach

CLIENT_PRICE = Rule(
    id="client-sets-price",
    title="The buyer chooses the price",
    severity=Severity.P0,
    surface="S04",
    risk="The amount to charge comes from the request, and a buyer can change it to one cent "
    "before it is sent.",
    fix="Send only what is being bought, and look up its price on the server.",
    verify="Repeat a checkout request with a lower amount. The charge should be the real price.",
    fires_on="A charge or checkout whose amount is a request value. It is P1 where that value is "
    "only called an amount. Also an order that is saved with the buyer's total: P1, or P2 if the "
    "app neither takes payments nor delivers goods. A charge of a price that the buyer stored in "
    "an order or a cart. And a plan or credits in the metadata that the buyer picks apart "
    "from the price (P1). And a payment that the browser starts, whose amount the server never "
    "tests.",
    quiet_on="Price ids, quantities, donations, tips and top-ups, and an amount that is compared "
    "with a stored one.",
    concept="never trusting the browser with a price",
)


@handler_check(CLIENT_PRICE)
def prices(subject: Subject) -> Iterator[Finding]:
    if found := list(chosen_prices(*subject)):
        harm = worst_of(found)
        effect = harm.effect
        is_idle = is_abandoned(subject.project, subject.handler.site.path)
        verb = "charges" if effect.action is Action.CHARGE else f"saves in `{effect.target}`"
        yield subject.finding(
            CLIENT_PRICE,
            effect,
            f"{verb} whatever `{harm.sent}` the buyer sends",
            f"`{harm.sent}` from the request becomes `{harm.column}`",
            subject=(reach(found[0].effect),),
            hits=map(Hit.of, found),
            severity=max(Severity.P2, severity_of(harm)) if is_idle else severity_of(harm),
        )
    elif found := list(planted_prices(*subject)):
        harm = worst_of(found)
        yield subject.finding(
            CLIENT_PRICE,
            harm.effect,
            f"charges the stored `{harm.sent}`, which the buyer wrote",
            f"`{harm.sent}` becomes `{harm.column}`, and nothing compares it with your own price",
            subject=(reach(harm.effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
            fix="Work the amount out from the prices of the products, not from the order or cart.",
        )
    elif found := list(unchecked_amounts(*subject)):
        harm = found[0]
        yield subject.finding(
            CLIENT_PRICE,
            harm.effect,
            f"lets the buyer {outcome_of(harm)}",
            "the browser told the provider the amount, and nothing compares it with a price",
            subject=(reach(harm.effect),),
            hits=map(Hit.of, found),
            fix="Compare the amount and the currency that the provider reports with the price "
            "that the server knows, before you grant anything.",
        )
    elif found := list(chosen_goods(*subject)):
        harm = found[0]
        yield subject.finding(
            CLIENT_PRICE,
            harm.effect,
            f"lets the buyer pick `{harm.sent}` apart from the price that they pay",
            f"`{harm.sent}` from the request goes into the payment's metadata, and is granted",
            subject=(reach(harm.effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
        )
