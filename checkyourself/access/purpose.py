"""Whom a handler is meant for, judging by its route and by what it does."""

from checkyourself.access import flows
from checkyourself.access.actions import is_action_used
from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import QUERIES, WRITES, Action, Effect
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import routes
from checkyourself.vocabulary.money import is_about_money


def action_of(handler: Handler) -> str:
    return handler.route.rpartition("/")[2]


def is_for_admins(handler: Handler) -> bool:
    return routes.is_admin_route(handler.route)


def is_meant_to_be_guarded(handler: Handler) -> bool:
    """Its author tried to restrict it, so whatever it reaches is not meant for strangers."""
    tried = handler.doing(Action.HOLLOW_GUARD, Action.PRESENCE_TEST, Action.NOT_AWAITED)
    return bool(tried) and not routes.is_entrance(action_of(handler))


def is_for_strangers(handler: Handler) -> bool:
    public = routes.is_entrance(handler.route) or routes.is_public_form(handler.route)
    managed = is_for_admins(handler) or handler.method in ("DELETE", "PUT", "PATCH")
    return public and not managed and not is_meant_to_be_guarded(handler)


def is_admin_tool(handler: Handler) -> bool:
    entrance = routes.is_entrance(handler.route) or handler.doing(Action.PASSWORD_TEST)
    return is_for_admins(handler) and not entrance


def records_payment(handler: Handler, effect: Effect) -> bool:
    """One that it starts, or that the provider confirms."""
    return bool(handler.doing(Action.CHARGE)) or any(handler.before(effect, Action.CONFIRM))


def is_expected(handler: Handler, effect: Effect) -> bool:
    return records_payment(handler, effect) or is_for_strangers(handler)


def is_webhook(handler: Handler) -> bool:
    """Whether a provider calls it. A route that manages webhooks is not one."""
    if handler.doing(Action.SIGNATURE_TEST):
        return True
    last = [part for part in handler.route.split("/") if part][-2:]
    named = any(map(routes.is_webhook_route, last)) or (
        is_about_money(handler.route) and routes.is_callback(handler.route)
    )
    return named and not routes.manages(last[-1]) and handler.method in ("", "POST")


def is_scheduled_job(handler: Handler) -> bool:
    """It takes nothing from the caller, and works through the rows that are due."""
    if handler.method == "DELETE" or is_meant_to_be_guarded(handler) or is_for_admins(handler):
        return False
    selective = any(_is_due(handler, one) for one in handler.doing(*WRITES, Action.PROCEDURE))
    steered = any(
        effect.tainted_by(*FROM_CALLER) for effect in handler.doing(*QUERIES, Action.ACCOUNT)
    )
    return selective and not steered


def _is_due(handler: Handler, write: Effect) -> bool:
    """A condition picks its rows. Adding to every row that was read is never done with."""
    reads = flows.feeding(handler, write)
    adds_to_all = write.tainted_by(Source.SUM) and reads and not any(read.keys for read in reads)
    return bool(write.keys) and not adds_to_all


def is_health_check(handler: Handler) -> bool:
    return handler.method == "GET" and any(map(routes.is_health, handler.route.split("/")[-2:]))


def is_first_run(handler: Handler) -> bool:
    """It sets the project up, and tests the database for whether that was done."""
    reads = handler.doing(Action.READ)
    asks_first = (
        reads and not reads[0].tainted_by(*FROM_CALLER) and handler.doing(Action.STATE_TEST)
    )
    return routes.sets_up(handler.route) and bool(asks_first)


def is_unused_action(project: Project, handler: Handler) -> bool:
    """Whether it is a server action that no page or component uses."""
    is_action = handler.framework == "server action"
    return is_action and not is_action_used(project, handler.site.path, handler.route)
