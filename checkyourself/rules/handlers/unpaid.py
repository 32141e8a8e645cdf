"""Plans, credits and "paid" marks that a handler grants with no payment for them."""

from collections.abc import Iterator

from checkyourself.access.harms.own_rights import grants_as_buyer
from checkyourself.access.harms.skipped import grants_without_key, skipped_checks
from checkyourself.access.harms.unbound import unbound_grants
from checkyourself.access.harms.unpaid import unpaid_grants
from checkyourself.dataflow.effects import Action
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.outcomes import outcome_of, severity_of, worst_of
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
    fires_on="A handler that sets a paid plan, marks an order paid, adds credits or records a "
    "purchase, with no payment before it. A fixed amount of credits, which may be a reward, is "
    "P1 or P2. In an app with no payment provider it is P1, and only for a route that is named "
    "for paying. Also a verification that a mode, a setting or the caller can skip, and a grant "
    "that is written with the public key, under rules that are not in the repository (P1).",
    quiet_on="A payment that is fetched or whose signature is verified, and admin-only handlers. "
    "Code that records a trial, looks up a coupon, tests a price, takes from a stored balance or "
    "ties the row to its seller. No word in a route excuses it.",
    concept="confirming payments on the server",
)
NOT_BOUND = Rule(
    id="payment-not-bound",
    title="A payment for one thing unlocks another",
    severity=Severity.P0,
    surface="S04",
    risk="The payment is real, but nothing shows that it is paid and that it is for this order and "
    "this user. One small payment, or someone else's, unlocks anything.",
    fix="Put the order's and the user's id in the payment's metadata when you create it. Then take "
    "both from the payment that you fetch, test that it is paid, and store its id in a unique "
    "column.",
    verify="Pay for the cheapest thing, and send that payment's id with another order and from "
    "another account. Both should be refused.",
    fires_on="The caller names a payment, and separately the order, plan or amount that it unlocks "
    "(P0, or P1 if each payment works once). A checkout whose status is never tested (P0). A "
    "payment that is neither tied to the user nor recorded as used (P1).",
    quiet_on="Goods that are picked by the payment's id or its metadata, a payment that is "
    "compared with the order or its price, and one whose id the server had stored.",
    concept="binding a payment to its order",
)


@handler_check(NOT_PAID)
def grants(subject: Subject) -> Iterator[Finding]:
    if found := list(unpaid_grants(*subject)):
        harm = worst_of(found)
        table = harm.effect.target
        verb = "calls" if harm.effect.action is Action.PROCEDURE else "adds to"
        is_whole = harm.column == table or verb == "calls"
        does = f"{verb} `{table}`" if is_whole else f"sets `{harm.column}` in `{table}`"
        yield subject.finding(
            NOT_PAID,
            harm.effect,
            f"{does} with no proof of payment",
            f"{does}, and nothing has asked a payment provider",
            subject=(reach(found[0].effect),),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
        )
    elif skipped := [*skipped_checks(*subject), *grants_without_key(*subject)]:
        harm, choice = skipped[0]
        yield subject.finding(
            NOT_PAID,
            harm.effect,
            f"needs a payment in one branch only, and grants `{harm.column}` in the other too",
            f"is reached with no payment too, by the test at {subject.locate(choice)}",
            subject=(reach(harm.effect),),
            hits=(Hit.of(one, one.column) for one, _ in skipped),
            severity=severity_of(harm),
            fix="Refuse the request in each branch that does not verify the payment. Keep mock "
            "payments to tests.",
        )
    elif found := list(grants_as_buyer(*subject)):
        effect, column = found[0].effect, found[0].column
        yield subject.finding(
            NOT_PAID,
            effect,
            f"sets `{column}` in `{effect.target}` with the public key, as the buyer could",
            "has only a browser's rights: either buyers can do this without paying, or it fails",
            subject=(reach(effect),),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(found[0]),
            fix="Write with the service key or the Admin SDK, and let no rule give users the "
            "right to write this themselves.",
        )


@handler_check(NOT_BOUND)
def payments(subject: Subject) -> Iterator[Finding]:
    if found := list(unbound_grants(*subject)):
        harm = worst_of(found)
        picks = f"`{harm.sent}` comes from the request, and " if harm.sent else ""
        yield subject.finding(
            NOT_BOUND,
            harm.effect,
            f"lets the caller {outcome_of(harm)}",
            f"{picks}nothing ties this write to a payment for it",
            subject=(reach(found[0].effect),),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
        )
