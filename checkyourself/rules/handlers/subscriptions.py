"""Subscriptions that do not end, and paid features that only the page withholds."""

from collections.abc import Iterator

from checkyourself.access.harms.paywalls import unmetered_calls, withheld_by_page
from checkyourself.access.harms.subscriptions import (
    can_cancel,
    endless_plans,
    left_billing,
    promises_of_cancelling,
    renewing_charges,
)
from checkyourself.dataflow.effects import Action
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.report import Subject, handler_check, reach
from checkyourself.rules.handlers.trade import places_of

NEVER_ENDS = Rule(
    id="subscription-never-ends",
    title="A paid plan stays when the subscription ends",
    severity=Severity.P1,
    surface="S04",
    risk="The first payment gives the plan, and nothing takes it away. Whoever cancels, or whose "
    "card fails, keeps it for nothing.",
    fix="Handle the provider's events for a changed or ended subscription, such as Stripe's "
    "`customer.subscription.updated` and `.deleted`, and store the status that they tell.",
    verify="Cancel a test subscription in the provider's dashboard. The account should lose its "
    "plan.",
    fires_on="An app that sells subscriptions and stores the plan, where neither a webhook nor a "
    "look-up at the provider can take it away.",
    quiet_on="A stored end date, a webhook that acts on an end, a look-up whose answer is stored "
    "either way, and a plan that is asked for each time.",
    concept="the life of a subscription",
)
NO_CANCELLING = Rule(
    id="subscription-cannot-be-cancelled",
    title="Subscribers have no way to cancel",
    severity=Severity.P1,
    surface="S04",
    risk="They are charged until they write to you or dispute it with their bank. Disputes cost "
    "fees, and the law in many places asks for a way to cancel online.",
    fix="Link to the provider's customer portal from the account page, or add a handler that "
    "cancels the subscription at the provider.",
    verify="Subscribe in test mode, and cancel from within the app. The provider should show it.",
    fires_on="An app that starts subscriptions, and neither opens a portal nor changes one. It is "
    "P2 unless a page promises that they can be cancelled at any time. Also a handler that ends "
    "the caller's plan or account and does not tell the provider.",
    quiet_on="A portal's session or link, and a call that cancels or updates a subscription.",
    concept="the life of a subscription",
)
PAYWALL = Rule(
    id="paid-feature-not-enforced",
    title="The server gives a paid feature to those who have not paid",
    severity=Severity.P1,
    surface="S04",
    risk="A free user can send this request as often as they like, whatever the page shows, and "
    "gets what you sell for nothing. If it calls a paid service, you pay for that too.",
    fix="In the handler, read the caller's plan or usage from the database, and refuse if it does "
    "not cover the request.",
    verify="Send the request from a free account that has reached its limit. It should be refused.",
    fires_on="In an app with a payment provider, a handler that calls a paid service or returns "
    "shared rows, where the pages test the plan, credits or usage and the handler does not. "
    "Also calls of a paid model that nothing counts, where other handlers charge for theirs.",
    quiet_on="A handler that reads any of those, has a rate limit or calls a database function, "
    "and rows that some page shows to everyone.",
    concept="enforcing limits on the server",
)


@project_check(NEVER_ENDS, derived=True)
def endless(project: Project) -> Iterator[Finding]:
    if places := places_of(project, endless_plans(project)):
        evidence = (f"{place} {label} gives the plan" for place, label in places.items())
        yield NEVER_ENDS.finding(next(iter(places)), "plans", evidence=evidence)


@project_check(NO_CANCELLING, derived=True)
def uncancellable(project: Project) -> Iterator[Finding]:
    places = places_of(project, renewing_charges(project))
    if places and not can_cancel(project):
        promise = next(promises_of_cancelling(project), None)
        evidence = [f"{place} {label} starts a subscription" for place, label in places.items()]
        yield NO_CANCELLING.finding(
            next(iter(places)),
            "subscriptions",
            severity=Severity.P1 if promise else Severity.P2,
            evidence=evidence + [f"{promise} promises that it can be cancelled"] * bool(promise),
        )


@handler_check(NO_CANCELLING)
def local_endings(subject: Subject) -> Iterator[Finding]:
    if effect := left_billing(*subject):
        what = "plan" if effect.action is Action.UPDATE else "account"
        yield subject.finding(
            NO_CANCELLING,
            effect,
            f"ends the user's {what}, and their subscription goes on being charged",
            f"ends the {what}, and no call tells the payment provider",
            subject=(reach(effect),),
            fix="Cancel the subscription at the provider first, and go on only if that worked.",
        )


@project_check(PAYWALL, derived=True)
def unmetered(project: Project) -> Iterator[Finding]:
    if places := places_of(project, unmetered_calls(project)):
        yield PAYWALL.finding(
            next(iter(places)),
            "unmetered",
            title="Some handlers call a paid model without the limit that the others have",
            evidence=(f"{place} {label} has no limit" for place, label in places.items()),
            members=(PAYWALL.member(label, label, place) for place, label in places.items()),
        )


@handler_check(PAYWALL)
def paywalls(subject: Subject) -> Iterator[Finding]:
    if found := withheld_by_page(*subject):
        effect, gate = found
        is_read = effect.action is Action.READ
        does = f"returns `{effect.target}`" if is_read else "calls a paid service"
        yield subject.finding(
            PAYWALL,
            effect,
            f"{does} whatever the caller's plan, which only the page tests",
            f"{does}, and the only test of the plan is at {gate}",
            subject=(reach(effect),),
        )
