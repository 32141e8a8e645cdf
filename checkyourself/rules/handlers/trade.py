"""Money that is lost between steps, and goods that are shown before they are bought."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.access.goods import sells
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import Outcome
from checkyourself.access.harms.lost_payments import (
    browser_confirmations,
    steps_of_paying,
    stub_webhooks,
    swallowed_failures,
    unheard_charges,
)
from checkyourself.access.harms.negatives import negative_amounts
from checkyourself.access.harms.paid_content import listed_downloads, readable_downloads
from checkyourself.access.harms.races import races
from checkyourself.access.wiring.use import is_checkout_abandoned
from checkyourself.database.databases import client_databases
from checkyourself.database.reach import served
from checkyourself.dataflow.effects import Effect
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.outcomes import outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach
from checkyourself.rules.handlers.takeover import open_to_anyone

RACE = Rule(
    id="money-race",
    title="Requests side by side spend or credit the same money twice",
    severity=Severity.P1,
    surface="S04",
    risk="The test and the write are separate steps. Twenty requests sent at once all pass the "
    "test before the first one writes, and each is paid.",
    fix="Test and write in one statement, such as `update ... where status = 'pending'` or "
    "`where balance >= amount`, and go on only if it changed a row. Or lock the row in a "
    "transaction.",
    verify="Send the same request twenty times at once. Only one should succeed.",
    fires_on="A withdrawal that is paid out after a balance is tested or before it is zeroed, "
    "and a payment that the caller names, which is looked up as unused and then credited. "
    "Also a purchase from a balance that payments fill, which is tested before it is lowered: P2 "
    "for credits.",
    quiet_on="An update that filters on the balance or the status, a unique payment id that is "
    "stored first, a lock or a transaction, and webhooks.",
    concept="atomic updates",
)
NO_WEBHOOK = Rule(
    id="payment-without-webhook",
    title="A payment counts only if the buyer's browser comes back",
    severity=Severity.P1,
    surface="S04",
    risk="A buyer who closes the tab, or loses their connection, after paying has been charged "
    "and gets nothing. You will not hear of it either.",
    fix="Add the provider's webhook, verify its signature, and have it run the same code as the "
    "return page, once for each payment.",
    verify="Pay in test mode, and close the tab before the return page loads. The order should "
    "be paid.",
    fires_on="An app that starts payments and records them only in a handler that the browser "
    "calls with the payment's id. Or one that leaves an order pending or sells a plan, and never "
    "asks or hears how the payment went.",
    quiet_on="A payment webhook that does something, a job or a sign-in that asks the provider by "
    "itself, and a capture, which takes no money until the browser is back.",
    concept="payment webhooks",
)
SWALLOWED = Rule(
    id="webhook-swallows-failure",
    title="A payment is lost if saving it fails once",
    severity=Severity.P1,
    surface="S04",
    risk="A provider sends an event again only if the answer is an error. This one answers with "
    "success, so after a short outage of the database the buyer has paid and has nothing.",
    fix="Answer with status 500 when the write fails, and make the handler safe to run twice.",
    verify="Stop the database and send a test event. The provider should show a failed delivery.",
    fires_on="A payment webhook that grants something inside a `try` whose `catch` only logs, or "
    "answers with success.",
    quiet_on="A `catch` that throws, answers with an error, or keeps the event for later.",
    concept="retrying webhooks",
)
NEGATIVE = Rule(
    id="negative-amount",
    title="A negative amount turns a payment into a gain",
    severity=Severity.P0,
    surface="S04",
    risk="Any balance is enough for an amount below zero, and taking it away adds to the balance. "
    "In a transfer, it comes out of the other user's.",
    fix="Refuse the request unless the value is a finite number above zero.",
    verify="Send the request with -100. It should be refused, and no balance should change.",
    fires_on="A request value that is taken from a user's balance, in an app that takes payments "
    "or in a transfer between users. Also a cart's quantity that goes into a total: P1, or P2 with "
    "no payment provider. And a price that any user may set, which is later taken from a "
    "buyer's balance (P1).",
    quiet_on="A comparison with a constant, a bound on a field of that name in any schema, and "
    "admins' handlers.",
    concept="validating amounts",
)
PAID_CONTENT = Rule(
    id="paid-content-exposed",
    title="What you sell can be downloaded without buying it",
    severity=Severity.P1,
    surface="S07",
    risk="The row that shows a product's price also holds the address of its file. Anyone who "
    "looks at the response gets it for nothing.",
    fix="Leave that column out of what the catalogue returns, or keep it in a table that only "
    "buyers can read. Hand out a short-lived signed address after testing the purchase.",
    verify="Signed out, look at the catalogue in the browser's network tab. It should hold no "
    "file's address.",
    fires_on="A table with a price and a download address, in an app with a payment provider, "
    "whose rows an open handler returns or any visitor or user may select.",
    quiet_on="Selected columns or a column grant, free rows, a look-up of the purchase, and "
    "paths in a bucket.",
    concept="delivering goods after payment",
)


@handler_check(RACE)
def side_by_side(subject: Subject) -> Iterator[Finding]:
    if found := list(races(*subject)):
        yield subject.finding(
            RACE,
            found[0].effect,
            f"lets a user {outcome_of(found[0])}",
            "writes with no test of its own, after an earlier step has tested",
            subject=(reach(found[0].effect),),
            hits=map(Hit.of, found),
            severity=severity_of(worst_of(found)),
        )


def places_of(project: Project, found: list[tuple[Handler, Effect]]) -> dict[Location, str]:
    """Where each effect is, with its handler's label."""
    subjects = ((Subject(project, handler), effect) for handler, effect in found)
    return {one.locate(one.near(effect)): one.handler.label for one, effect in subjects}


@project_check(NO_WEBHOOK, derived=True)
def webhooks(project: Project) -> Iterator[Finding]:
    title, does = "", "records the payment"
    places = places_of(project, browser_confirmations(project))
    if not places:
        title, does = "Buyers are charged, and the app never learns of it", "starts a payment"
        places = places_of(project, unheard_charges(project))
    if places:
        evidence = [f"{place} {label} {does}" for place, label in places.items()]
        others = places_of(project, steps_of_paying(project))
        evidence += (
            f"{at} {label} calls the provider" for at, label in others.items() if at not in places
        )
        for stub in stub_webhooks(project):
            place = Subject(project, stub).locate(stub.site)
            evidence.append(f"{place} {stub.label} does nothing with the provider's events")
        severity = Severity.P2 if is_checkout_abandoned(project) else Severity.P1
        yield NO_WEBHOOK.finding(
            next(iter(places)), "payments", title=title, evidence=evidence, severity=severity
        )


@handler_check(SWALLOWED)
def swallowing(subject: Subject) -> Iterator[Finding]:
    for write, catch in islice(swallowed_failures(*subject), 1):
        yield SWALLOWED.finding(
            subject.locate(catch),
            reach(write),
            title=f"{subject.name} tells the provider that all is well when it could not save",
            evidence=subject.path_to(write, f"writes to `{write.target}`, which may fail"),
            place=subject.handler.label,
        )


@handler_check(NEGATIVE)
def negatives(subject: Subject) -> Iterator[Finding]:
    if found := list(negative_amounts(*subject)):
        harm = worst_of(found)
        is_total = harm.outcome is Outcome.SET_PRICE
        does = "lowers the total" if is_total else f"adds to `{harm.column}`"
        yield subject.finding(
            NEGATIVE,
            harm.effect,
            f"accepts a negative `{harm.sent}`, which {does}",
            f"uses `{harm.sent}` from the request, and nothing holds that above zero",
            subject=(reach(found[0].effect),),
            hits=map(Hit.of, found),
            severity=severity_of(harm),
        )


@handler_check(PAID_CONTENT)
def catalogues(subject: Subject) -> Iterator[Finding]:
    note = "its rows go to the caller, who has not bought them"
    return open_to_anyone(subject, PAID_CONTENT, listed_downloads(*subject), note)


@project_check(PAID_CONTENT, derived=True)
def tables(project: Project) -> Iterator[Finding]:
    for database in client_databases(project):
        for table in served(database):
            if (names := readable_downloads(database, table)) and sells(project):
                yield PAID_CONTENT.finding(
                    table.columns[names[0]].origin.location,
                    table.identity,
                    title=f"Those who have not paid can read `{names[0]}` in `{table.name}`",
                    place=table.name.sql,
                )
