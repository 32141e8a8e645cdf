"""Whom a handler is meant for, judging by its route and by what it does."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import QUERIES, WRITES, Action, Effect
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.rules.handlers import meaning
from checkyourself.vocabulary.words import Words

_sets_up = Words("setup first bootstrap init install initialize")
_is_command = Words("^(?:delete|remove|send|logout|disconnect|create|update|cancel|sync)")
_is_question = Words("^(?:get|check)")
_HEALTH = ("health", "healthz", "healthcheck")


def action_of(handler: Handler) -> str:
    return handler.route.rpartition("/")[2]


def commands(handler: Handler) -> bool:
    return _is_command(action_of(handler))


def only_asks(handler: Handler) -> bool:
    return _is_question(action_of(handler))


def is_meant_to_be_guarded(handler: Handler) -> bool:
    """Its author tried to restrict it, so whatever it reaches is not meant for strangers."""
    tried = handler.doing(Action.HOLLOW_GUARD, Action.PRESENCE_TEST, Action.NOT_AWAITED)
    return bool(tried) and not meaning.is_sign_in(action_of(handler))


def is_for_strangers(handler: Handler) -> bool:
    public = meaning.is_sign_in(handler.route) or meaning.is_public_form(handler.route)
    managed = meaning.is_admin_route(handler.route) or handler.method in ("DELETE", "PUT", "PATCH")
    return public and not managed and not is_meant_to_be_guarded(handler)


def is_admin_tool(handler: Handler) -> bool:
    entrance = meaning.is_sign_in(handler.route) or handler.doing(Action.PASSWORD_TEST)
    return meaning.is_admin_route(handler.route) and not entrance


def is_expected(handler: Handler, effect: Effect) -> bool:
    """It serves strangers, or records a payment that it starts or that the provider confirms."""
    paid = handler.doing(Action.CHARGE) or any(handler.before(effect, Action.CONFIRM))
    return bool(paid) or is_for_strangers(handler)


def is_scheduled_job(handler: Handler) -> bool:
    """It takes nothing from the caller, and works through the rows that are due."""
    if handler.method == "DELETE" or is_meant_to_be_guarded(handler):
        return False
    selective = any(effect.keys for effect in handler.doing(*WRITES, Action.PROCEDURE))
    steered = any(
        effect.tainted_by(*FROM_CALLER) for effect in handler.doing(*QUERIES, Action.ACCOUNT)
    )
    return selective and not steered


def is_health_check(handler: Handler) -> bool:
    return handler.method == "GET" and any(
        part in _HEALTH for part in handler.route.split("/")[-2:]
    )


def is_first_run(handler: Handler) -> bool:
    """It sets the project up, and tests the database for whether that was done."""
    reads = handler.doing(Action.READ)
    asks_first = (
        reads and not reads[0].tainted_by(*FROM_CALLER) and handler.doing(Action.STATE_TEST)
    )
    return _sets_up(handler.route) and bool(asks_first)


def is_aimed(handler: Handler, effect: Effect) -> bool:
    """Whether the caller decides which rows an effect touches, or what it writes."""
    return any(one.tainted_by(*FROM_CALLER) for one in (effect, *meaning.feeding(handler, effect)))
