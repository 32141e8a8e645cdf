"""Payments, forms and sign-ins that report success and do nothing."""

from collections.abc import Iterator

from checkyourself.access.browser.claims import CLAIM_WORDS
from checkyourself.access.browser.forms import IdleHandler, idle_handlers
from checkyourself.access.browser.inert_forms import FORM_WORDS, inert_forms
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.handlers import entry_files
from checkyourself.access.payments import PAYMENT_WORDS, pretended_payments
from checkyourself.access.stubs import ID_WORDS, SETTLING_WORDS, invented_ids, unsent_money
from checkyourself.access.wiring.senders import printing_senders
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import unformatted
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.rules.checks import file_check, project_check

SIMULATED_FEATURE_SHIPPED = Rule(
    id="simulated-feature-shipped",
    title="A form reports success and sends nothing",
    severity=Severity.P1,
    surface="S03",
    risk="People are told that it worked, and what they entered is lost.",
    fix="Send the data to a server and report success only when it answers, or remove the form "
    "until it works.",
    verify="Submit the form: the network tab shows a request, and the data arrives. With the "
    "network off, the form shows an error.",
    fires_on="A timer in place of a payment. Code that marks its own payment as made, in "
    "a project with no payment provider. A made-up id in place of a provider's, and a refund or a "
    "payout that is only recorded. A timer in place of a change of password or plan, or before a "
    "form leaves its page. A form with no handler. An admin's settings that stay in their browser. "
    "A server's function that only prints the message that it is to send. "
    "A handler that says a payment, message, order, upload or "
    "sign-up went through while none of its calls can leave the browser. P2 where it only claims "
    "to have saved something or takes only feedback or a newsletter's readers, "
    "and where only a name or a made-up receipt shows a mock.",
    quiet_on="A handler with any call that may reach a server. Apps that keep their data in the "
    "browser. A status that a clerk or a callback sets. Comments count for nothing.",
    concept="Telling a prototype's placeholders from working features",
)


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=(*BROWSER_CODE, *PYTHON), keywords=PAYMENT_WORDS)
def simulated_payments(project: Project, path: str) -> Iterator[Finding]:
    for location, is_sure in pretended_payments(project, path):
        yield _payment(location, Severity.P1 if is_sure else Severity.P2)


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=(*BROWSER_CODE, *PYTHON), keywords=ID_WORDS)
def invented_receipts(project: Project, path: str) -> Iterator[Finding]:
    for location in invented_ids(project, path):
        if not any(pretence.is_sure for pretence in pretended_payments(project, path)):
            yield _invented(location)._replace(root=_invented(None))


def _invented(location: Location | None) -> Finding:
    """With no location, it stands for all of them."""
    return SIMULATED_FEATURE_SHIPPED.finding(
        location,
        "invented id",
        title="The code makes up an id that only the payment provider can issue",
        risk="The provider knows nothing of it, so no money moves.",
        fix="Make the provider's own call there, and use the id that it returns.",
    )


@file_check(SIMULATED_FEATURE_SHIPPED, select=entry_files, keywords=SETTLING_WORDS, derived=True)
def unsent_refunds(project: Project, path: str) -> Iterator[Finding]:
    for location, status in dict.fromkeys(unsent_money(project, path)):
        yield SIMULATED_FEATURE_SHIPPED.finding(
            location,
            f"marked {status}",
            title=f"Money is marked as `{status}`, and the provider is not asked to send it",
            risk="People are told that their money is on its way, and none moves.",
            fix="Call the provider's refund or transfer API first, and set the status only when "
            "it succeeds.",
        )


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=BROWSER_CODE, keywords=CLAIM_WORDS)
def simulated_forms(project: Project, path: str) -> Iterator[Finding]:
    for handler in idle_handlers(project, path):
        if handler.takes_money:
            yield _payment(handler.location, Severity.P1)
        elif handler.keeps_site_settings:
            yield SIMULATED_FEATURE_SHIPPED.finding(
                handler.location,
                "settings",
                title="An admin's changes are saved only in their own browser",
                risk="The page says that they are saved, and no visitor ever sees them.",
                fix="Save them on the server, and read them from there.",
                evidence=(str(handler.location), *(f"{at} keeps them" for at in handler.stored_at)),
                place=handler.name,
            )
        elif severity := _severity(handler):
            yield SIMULATED_FEATURE_SHIPPED.finding(
                handler.location,
                unformatted(handler.claim),
                severity=Severity.P2 if handler.is_aside else severity,
                place=handler.name,
                cause="Their handlers show a success message and make no request.",
            )


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=SCRIPT, keywords=FORM_WORDS)
def forms_with_no_handler(project: Project, path: str) -> Iterator[Finding]:
    for location, is_vital in inert_forms(project, path):
        yield SIMULATED_FEATURE_SHIPPED.finding(
            location,
            "no handler",
            title="A form has no handler and no action",
            severity=Severity.P1 if is_vital else Severity.P2,
            risk="Its button reloads the page, and what people entered is lost.",
        )


@project_check(SIMULATED_FEATURE_SHIPPED, derived=True)
def unsent_messages(project: Project) -> Iterator[Finding]:
    for location in printing_senders(project):
        yield SIMULATED_FEATURE_SHIPPED.finding(
            location,
            "printed message",
            title="Messages to users are only printed to the server's log",
            risk="The app goes on as if they were sent, and nobody gets them.",
            fix="Send them through a provider, and fail where that is not set up.",
        )


def _severity(handler: IdleHandler) -> Severity | None:
    """P1 where someone waits for an answer. A quiz or a local to-do list loses nothing."""
    if handler.waits and (
        handler.changes_account or (handler.only_moves_on and not handler.keeps_data)
    ):
        return Severity.P1
    is_a_form = handler.reaches_out or handler.says_sent or handler.waits or handler.discards_input
    if handler.only_sets_flags and not is_a_form:
        return None
    signs = (handler.reaches_out, handler.asks_for_contact, handler.says_delivered)
    if handler.keeps_data:
        return Severity.P1 if all(signs) else None
    if handler.fakes_submission and (handler.says_delivered or not handler.only_sets_flags):
        return Severity.P1
    if sum(signs) >= 2 or handler.drops_file or (handler.says_sent and not handler.only_sets_flags):
        return Severity.P1
    return None if handler.only_sets_flags and not handler.waits else Severity.P2


def _payment(location: Location, severity: Severity) -> Finding:
    return SIMULATED_FEATURE_SHIPPED.finding(
        location,
        "payment",
        title="A payment is only simulated",
        severity=severity,
        risk="Customers are told that they paid, and no money moves.",
        fix="Take the payment through a provider, such as Stripe Checkout, and confirm it from "
        "the provider's webhook. Until then, remove the payment form.",
        cause="No payment provider is called.",
    )
