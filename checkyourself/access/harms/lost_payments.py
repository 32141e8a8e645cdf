"""Payments that the app may never learn of, or learns of and drops."""

from collections.abc import Iterator

from checkyourself.access import branching, goods, purpose, receipts
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.subscriptions import is_called
from checkyourself.access.harms.unpaid import unpaid_grants
from checkyourself.access.sign_ups import mentions
from checkyourself.dataflow.effects import EFFECTS, WRITES, Action, Effect, Site
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import money, people, routes
from checkyourself.vocabulary.payments import OF_PAYING

# A receiver that the scan has not found as an entry point still has one of these.
_RECEIVES = Keywords(
    *("constructEvent", "construct_event", "WebhookSignature", "webhook_signature", "djstripe"),
    *("-signature", "verif-hash", "notification_url", "notify_url", "webhookUrl"),
    *("stripe-sync", "@better-auth/stripe"),
    ignore_case=True,
)


def browser_confirmations(project: Project) -> list[tuple[Handler, Effect]]:
    """The writes that record a payment, if nothing but the buyer's return leads to one."""
    found = [(one, effect) for one in all_handlers(project) for effect in _recorded(one)[:1]]
    returns = [handler for handler, _ in found]
    return found if found and goods.takes_payments(project) and _is_deaf(project, returns) else []


def unheard_charges(project: Project) -> list[tuple[Handler, Effect]]:
    """Checkouts that something waits for, in an app that never learns how they went."""
    handlers = list(all_handlers(project))
    found = [
        (handler, charge)
        for handler in handlers
        for charge in handler.doing(Action.CHARGE)[-1:]
        if _is_awaited(handler, charge) and is_called(project, handler)
    ]
    asked = (e for handler in handlers for e in handler.doing(Action.CONFIRM))
    if not found or any(not money.is_catalogue(effect.target) for effect in asked):
        return []
    # One that takes the browser's word is the defect to mend, and has a rule.
    if any(any(unpaid_grants(project, handler)) for handler in handlers):
        return []
    return found if _is_deaf(project, []) else []


def _is_awaited(handler: Handler, charge: Effect) -> bool:
    """A row is left pending, or the payment is marked as a user's, and it is not made at once."""
    written = [field for effect in handler.doing(*WRITES) for field in effect.values]
    said = [value for field in written for value in field.constants]
    is_told = any(f.tainted_by(Source.PROVIDER) and money.is_progress(f.column) for f in written)
    if is_told or any(map(money.is_paid_status, said)) or not money.exists_unpaid(charge.target):
        return False
    marks = (field.column for field in charge.values if "metadata" in field.name)
    is_marked = any(people.is_identity(mark) or money.is_funds(mark) for mark in marks)
    is_gift = any(money.is_voluntary(text) for text in (handler.route, *said))
    return any(map(money.is_waiting, said)) or ((goods.renews(charge) or is_marked) and not is_gift)


def steps_of_paying(project: Project) -> list[tuple[Handler, Effect]]:
    """Where each handler starts a payment or looks one up."""
    return [
        (handler, effect)
        for handler in all_handlers(project)
        for effect in handler.doing(Action.CHARGE, Action.CONFIRM)[-1:]
    ]


def stub_webhooks(project: Project) -> list[Handler]:
    """Routes that are there for the provider's events, and do nothing with them."""
    return [
        handler
        for handler in all_handlers(project)
        if routes.is_webhook_route(handler.route) and purpose.is_webhook(handler)
        if _is_for_payments(project, handler) and _is_stub(project, handler)
    ]


def _is_deaf(project: Project, returns: list[Handler]) -> bool:
    handlers = [handler for handler in all_handlers(project) if handler not in returns]
    charges = [e for handler in all_handlers(project) for e in handler.doing(Action.CHARGE)]
    is_once = any(f.name == "mode" and f.text == "payment" for e in charges for f in e.values)
    if any(_hears_from_provider(project, handler, not is_once) for handler in handlers):
        return False
    judged = {path for one in handlers if purpose.is_webhook(one) for path, _, _ in one.runs}
    return all(path in judged for path in shipped(project, project.containing(_RECEIVES, CODE)))


def _recorded(handler: Handler) -> list[Effect]:
    """With a capture, no money is taken unless the browser does come back."""
    if purpose.is_webhook(handler) and not handler.doing(Action.SIGNATURE_TEST):
        return []
    if handler.doing(Action.CHARGE) or not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST):
        return []
    return [
        effect
        for effect in handler.doing(Action.UPDATE, Action.INSERT, Action.PROCEDURE)
        if receipts.payment_named(handler, effect) and not receipts.is_captured(handler, effect)
        if receipts.follows_payment(handler, effect) and not routes.is_webhook_route(handler.route)
    ]


def _hears_from_provider(project: Project, handler: Handler, renews: bool) -> bool:
    """A webhook, or a look-up of payments that does not wait for the buyer to name one."""
    if purpose.is_webhook(handler):
        return _is_for_payments(project, handler) and not _is_stub(project, handler)
    asked = (e for e in handler.doing(Action.CONFIRM) if not money.is_catalogue(e.target))
    fitting = (effect for effect in asked if renews or not money.is_subscription(effect.target))
    return any(not effect.tainted_by(*FROM_CALLER) for effect in fitting)


def _is_for_payments(project: Project, handler: Handler) -> bool:
    is_unread = handler.doing(Action.OPAQUE) or not handler.doing(*WRITES)
    is_named = money.is_about_money(handler.route) or mentions(project, handler, OF_PAYING)
    return bool(is_named or is_unread)


def _is_stub(project: Project, handler: Handler) -> bool:
    if any(effect.action in EFFECTS for effect in handler.effects):
        return False
    checks = [check.site for check in handler.doing(Action.SIGNATURE_TEST)]
    path = (*checks, handler.site)[0].path
    functions = [Site(*span) for span in handler.runs if span[0] in (path, handler.site.path)]
    return bool(functions) and all(branching.only_answers(project, f, checks) for f in functions)


def swallowed_failures(project: Project, handler: Handler) -> Iterator[tuple[Effect, Site]]:
    """A webhook's grants, each with the `catch` that hides its failure from the provider."""
    if not purpose.is_webhook(handler):
        return
    grants = [grant.effect for grant in receipts.bought(project, handler)]
    writes = [
        effect
        for effect in handler.doing(*WRITES)
        if effect in grants or money.is_billing_table(effect.target)
        if receipts.follows_payment(handler, effect) and not effect.recovering
        if not receipts.payment_named(handler, effect)
    ]
    catches = [branching.swallowed_at(project, write) for write in writes]
    is_kept = any(effect.recovering for effect in handler.doing(*WRITES))
    for write, catch in zip(writes, catches, strict=True):
        if catch and (write in grants or all(catches)) and not is_kept:
            yield write, Site(catch.path, *catch.span)
