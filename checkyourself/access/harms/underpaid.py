"""Goods that a payment of any size unlocks, since the browser tells the provider the amount."""

from collections.abc import Iterator

from checkyourself.access import goods, receipts, ties
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.goods import Grant
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, Harm, Outcome
from checkyourself.access.wording import says
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.search import values_named
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import money
from checkyourself.vocabulary.payments import PAID_FROM_BROWSER

_WORDS = Keywords(*PAID_FROM_BROWSER, ignore_case=True)
_PROVIDER = Regex(f"(?i){'|'.join(PAID_FROM_BROWSER)}".encode(), linear=True)


def unchecked_amounts(project: Project, handler: Handler) -> Iterator[Harm]:
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST):
        return
    for grant in receipts.bought(project, handler):
        effect = grant.effect
        if not receipts.follows_payment(handler, effect) or ties.is_by_admin(effect):
            continue
        if _goes_by_amount(handler, grant) or goods.takes_payments(project):
            continue
        if _browser_names_amount(project):
            yield Harm(GRAVE, effect, Outcome.PAY_ANY_AMOUNT, grant.field.column)


def _goes_by_amount(handler: Handler, grant: Grant) -> bool:
    """It grants what was paid, tests that, or leaves that to code which is not seen."""
    effect = grant.effect
    if _may_be_amount(grant.field) or money.is_gift_table(effect.target):
        return True
    if money.is_payment_log(effect.target) or money.is_voluntary(handler.route):
        return True
    unseen = (*handler.before(effect, Action.PROCEDURE, Action.OPAQUE), effect)
    if any(e.action in (Action.PROCEDURE, Action.OPAQUE) and _is_told(e) for e in unseen):
        return True
    asked = goods.confirmations(handler, effect)
    if any(
        money.is_subscription(text)
        for e in asked
        for text in (e.target, e.keys[0].text if e.keys else "")
    ):
        return True
    return any(map(_tests_amount, handler.before(effect, Action.PAYMENT_TEST, Action.VALUE_TEST)))


def _is_told(effect: Effect) -> bool:
    return any(map(_may_be_amount, effect.fields))


def _may_be_amount(field: Field) -> bool:
    sent = (taint.last for taint in field.tainted_by(*FROM_CALLER))
    return bool(field.tainted_by(Source.PROVIDER)) or any(map(money.is_paid_amount, sent))


def _tests_amount(test: Effect) -> bool:
    """A value that has been through arithmetic has lost its name."""
    if not test.target:
        return False
    if test.action is Action.VALUE_TEST:
        return any(money.is_paid_amount(taint.last) for taint in test.tainted_by(*FROM_CALLER))
    names = [n for field in test.fields for n in (field.name, *(t.last for t in field.taints))]
    if any(map(money.is_paid_amount, names)):
        return True
    is_text = any(not c[0].isdigit() for field in test.fields for c in field.constants)
    is_named = any(field.name and field.taints for field in test.fields)
    return "length" not in names and (test.target == "range" or not (is_text or is_named))


@fact
def _browser_names_amount(project: Project) -> bool:
    """A page opens the provider's form with an amount, and with no order of the server's."""
    return any(
        says(project, path, _PROVIDER)
        and any(values_named(project, path, ("amount",)))
        and not any(values_named(project, path, ("order_id", "access_code", "accessCode")))
        and ships_to_browser(project, path)
        for path in project.containing(_WORDS, BROWSER_CODE)
    )
