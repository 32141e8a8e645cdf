"""Money that is lost between steps, and goods that are shown before they are bought."""

from collections.abc import Iterator

from checkyourself.access.goods import sells
from checkyourself.access.harms.lost_payments import browser_confirmations
from checkyourself.access.harms.paid_content import listed_downloads, readable_downloads
from checkyourself.access.harms.races import races
from checkyourself.database.databases import client_databases
from checkyourself.database.reach import served
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.outcomes import outcome_of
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
    fires_on="A withdrawal whose amount is compared with a stored balance and then paid out, and "
    "a payment that the caller names, which is looked up as unused and then credited.",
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
    "calls with the payment's id.",
    quiet_on="Any webhook, a job or a sign-in that asks the provider by itself, and a capture, "
    "which takes no money until the browser is back.",
    concept="payment webhooks",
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
        )


@project_check(NO_WEBHOOK, derived=True)
def webhooks(project: Project) -> Iterator[Finding]:
    found = [
        (Subject(project, handler), write) for handler, write in browser_confirmations(project)
    ]
    places = {
        subject.locate(subject.near(write)): subject.handler.label for subject, write in found
    }
    if places:
        evidence = (f"{place} {label} records the payment" for place, label in places.items())
        yield NO_WEBHOOK.finding(next(iter(places)), "payments", evidence=evidence)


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
