"""Payments that count only if the buyer's browser comes back to say so."""

from checkyourself.access import purpose
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.unbound import is_captured, payment_named
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import money

# A receiver that the scan has not found as an entry point still has one of these.
_RECEIVES = Keywords(
    *("constructEvent", "construct_event", "WebhookSignature", "webhook_signature", "djstripe"),
    *("-signature", "verif-hash", "notification_url", "notify_url", "webhookUrl"),
    ignore_case=True,
)


def browser_confirmations(project: Project) -> list[tuple[Handler, Effect]]:
    """The writes that record a payment, if nothing but the buyer's return leads to one."""
    handlers = list(all_handlers(project))
    found = [(handler, effect) for handler in handlers for effect in _recorded(handler)[:1]]
    if not found or not any(handler.doing(Action.CHARGE) for handler in handlers):
        return []
    returns = [handler for handler, _ in found]
    modes = (
        f.text
        for handler in handlers
        for e in handler.doing(Action.CHARGE)
        for f in e.values
        if f.name == "mode"
    )
    renews = "payment" not in modes
    if any(_hears_from_provider(handler, renews) for handler in handlers if handler not in returns):
        return []
    return [] if any(shipped(project, project.containing(_RECEIVES, CODE))) else found


def _recorded(handler: Handler) -> list[Effect]:
    """With a capture, no money is taken unless the browser does come back."""
    if purpose.is_webhook(handler) and not handler.doing(Action.SIGNATURE_TEST):
        return []
    writes = handler.doing(Action.UPDATE, Action.INSERT, Action.PROCEDURE)
    is_paid = handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) and not handler.doing(
        Action.CHARGE
    )
    return [
        e for e in writes if is_paid and payment_named(handler, e) and not is_captured(handler, e)
    ]


def _hears_from_provider(handler: Handler, renews: bool) -> bool:
    """A webhook, or a look-up of payments that does not wait for the buyer to name one."""
    if purpose.is_webhook(handler):
        return True
    asked = (e for e in handler.doing(Action.CONFIRM) if not money.is_catalogue(e.target))
    fitting = (effect for effect in asked if renews or not money.is_subscription(effect.target))
    return any(not effect.tainted_by(*FROM_CALLER) for effect in fitting)
