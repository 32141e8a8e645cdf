"""What a made-up event makes a webhook do."""

from checkyourself.access import ties
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import WRITES, Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.vocabulary.money import is_about_money, says_paid
from checkyourself.vocabulary.tables import is_bookkeeping, is_message_part

_CHANGES = (*WRITES, Action.PROCEDURE, Action.ACCOUNT, Action.BILLING, Action.MESSAGE)


def unverified_changes(handler: Handler) -> list[Effect]:
    """Those about money come first, and new rows last."""
    changes = [
        effect
        for effect in handler.doing(*_CHANGES)
        if ties.is_open(effect) and not effect.guards.plausible
        if not is_bookkeeping(effect.target) and not _is_confirmed(handler, effect)
    ]
    return sorted(changes, key=lambda e: (not _moves_money(e), e.action is Action.INSERT))


def only_answers(changes: list[Effect]) -> bool:
    """A bot that stores nothing, and writes its own words back to the chat that an event names."""
    return all(
        one.action is Action.MESSAGE
        and any(key.column == "chat_id" for other in changes for key in other.fields)
        and not any(is_message_part(f.name) and f.tainted_by(*FROM_CALLER) for f in one.values)
        and not any(field.tainted_by(Source.ROW) for field in one.fields)
        for one in changes
    )


def is_for_payments(handler: Handler, effect: Effect) -> bool:
    return "cron" not in handler.route and (is_about_money(handler.route) or _moves_money(effect))


def _moves_money(effect: Effect) -> bool:
    """It changes a table of payments, or marks a row of any table as paid."""
    marks = (field for field in effect.values if field.text.lower() in ("true", "1", "paid"))
    return is_about_money(effect.target) or any(
        says_paid(field.column) or says_paid(field.text) for field in marks
    )


def _is_confirmed(handler: Handler, effect: Effect) -> bool:
    """The provider was asked about the event, on the way to an effect that takes its word."""
    believed = any("amount" in f.name and f.tainted_by(*CONTROLLED) for f in effect.values)
    return any(handler.before(effect, Action.CONFIRM)) and not believed
