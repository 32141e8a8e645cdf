"""What a handler's open effects let a stranger do. Queries and fetches have their own modules."""

from checkyourself.access import flows, public_writes, purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms import inserts, markup, reads, services, writes
from checkyourself.access.harms.harm import (
    GRAVE,
    HARMLESS,
    MINOR,
    SERIOUS,
    SLIGHT,
    Gravity,
    Harm,
    Outcome,
)
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, routes, secrets, tables


def harms(project: Project, handler: Handler) -> list[Harm]:
    """Worst first."""
    return [harm for harm in judged(project, handler) if harm.gravity < HARMLESS]


def judged(project: Project, handler: Handler) -> list[Harm]:
    """With the harmless effects that count towards a finding's id."""
    effects = (e for e in handler.doing(*_JUDGES) if e.privileged and ties.is_open(e))
    found = [harm for e in effects if (harm := _JUDGES[e.action](project, handler, e))]
    if found and (purpose.is_scheduled_job(handler) or purpose.is_first_run(handler)):
        found = [h._replace(gravity=max(h.gravity, _ceiling(handler, h, found))) for h in found]
    return sorted(found, key=lambda harm: (harm.gravity, harm.effect.action is Action.READ))


def _ceiling(handler: Handler, harm: Harm, found: list[Harm]) -> Gravity:
    """What a set-up goes on to write for its first account happens only once too."""
    first = [one.effect for one in found if one.outcome is Outcome.CREATE_FIRST_ACCOUNT]
    follows = any(earlier in first for earlier in handler.before(harm.effect, Action.ACCOUNT))
    resets = harm.outcome in (Outcome.SET_PASSWORD, Outcome.SET_ACCOUNT_PASSWORD)
    return MINOR if follows and not resets else SLIGHT


def paid_calls(handler: Handler) -> list[Effect]:
    """The model calls that a stranger may reach, and that the project pays for."""
    return [call for call in handler.doing(Action.LLM) if call.privileged and ties.is_open(call)]


def _account(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    verb = effect.target
    knows_code = any(secrets.is_short_code(t.last) for t in flows.compared_rows(handler, effect))
    if knows_code and routes.is_entrance(handler.route):
        return None
    if verb.startswith("update") and any(secrets.is_password_column(f.name) for f in effect.values):
        return Harm(GRAVE, effect, Outcome.SET_ACCOUNT_PASSWORD)
    if verb.startswith(("generate", "sign", "invite")):
        return None
    if purpose.is_for_strangers(handler):
        return _account_by_shape(handler, effect)
    if verb.startswith(("get", "list")):
        shown = flows.returns(handler, effect._replace(target="users"))
        return Harm(GRAVE, effect, Outcome.READ_ACCOUNTS) if shown else None
    if verb in ("create_user", "create") and _is_first_account(handler, effect):
        return Harm(MINOR, effect, Outcome.CREATE_FIRST_ACCOUNT)
    if verb in ("create_user", "create") and purpose.is_for_admins(handler):
        return Harm(GRAVE, effect, Outcome.CREATE_ADMIN)
    if verb in ("create_user", "create"):
        return Harm(SERIOUS, effect, Outcome.CREATE_CONFIRMED_ACCOUNT)
    outcome = Outcome.DELETE_ACCOUNT if verb.startswith("delete") else Outcome.CHANGE_ACCOUNT
    return Harm(GRAVE if flows.is_aimed(handler, effect) else SLIGHT, effect, outcome)


def _is_first_account(handler: Handler, effect: Effect) -> bool:
    """Stored state that the caller has no say in decides whether the set-up may still run."""
    tests = list(handler.before(effect, Action.STATE_TEST))
    asked = (*tests, *handler.before(effect, Action.READ))
    is_steered = any(one.tainted_by(*CONTROLLED) for one in asked)
    return bool(tests) and not is_steered and purpose.is_first_run(handler)


def _account_by_shape(handler: Handler, effect: Effect) -> Harm | None:
    """A sign-up makes an account, and may undo that. Nothing lets a caller name another's."""
    is_own = any(e.target.startswith("create") for e in handler.before(effect, Action.ACCOUNT))
    if is_own or flows.compared_rows(handler, effect):
        return None
    if effect.target.startswith("update"):
        is_named = any(field.tainted_by(*CONTROLLED) for field in effect.fields[:1])
        return Harm(SERIOUS, effect, Outcome.CHANGE_ACCOUNT, is_aside=True) if is_named else None
    if not effect.target.startswith("delete"):
        return None
    is_named = bool(effect.tainted_by(*CONTROLLED))
    return Harm(GRAVE, effect, Outcome.DELETE_ACCOUNT, is_aside=True) if is_named else None


def _billing(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    prepares = effect.target.endswith("create") and not money.costs_money(effect.target)
    sells = handler.doing(Action.CHARGE) or money.is_subscription(effect.target)
    if (prepares and sells) or effect.tainted_by(Source.SESSION):
        return None
    if public_writes.signs_up(project, handler, effect) and not effect.tainted_by(*CONTROLLED):
        return Harm(HARMLESS, effect, Outcome.CALL_BILLING)  # The new account's own plan.
    return Harm(SLIGHT if prepares else GRAVE, effect, Outcome.CALL_BILLING)


def _portal(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """A checkout session's id is too hard to guess to count as naming a customer."""
    asked = (e for e in handler.before(effect, Action.CONFIRM) if "session" not in e.target.lower())
    named = flows.is_aimed(handler, effect) or any(e.tainted_by(*CONTROLLED) for e in asked)
    if not named or effect.tainted_by(Source.SESSION):
        return None
    return Harm(GRAVE, effect, Outcome.OPEN_PORTAL)


def _message(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Mail to anyone, saying anything, makes the project a relay for spam and phishing."""
    contents = (field for field in effect.values if tables.is_message_part(field.name))
    written = [taint.last for field in contents for taint in field.tainted_by(Source.INPUT)]
    if written and (purpose.is_meant_to_be_guarded(handler) or purpose.is_admin_tool(handler)):
        return Harm(SERIOUS, effect, Outcome.SEND)
    lists = (taint.table for to in effect.keys for taint in to.tainted_by(Source.ROW))
    if written and any(map(money.is_mailing_list, lists)) and not _is_to_anyone(handler, effect):
        return Harm(SERIOUS, effect, Outcome.SEND, is_aside=True)
    # A checkout that is only started costs its sender nothing.
    has_markup = markup.mails_markup(handler, effect) and not handler.doing(Action.CONFIRM)
    if has_markup and handler.doing(Action.CHARGE):
        return Harm(SERIOUS, effect, Outcome.SEND_TO_ANYONE, is_aside=True)
    if not _is_to_anyone(handler, effect) or purpose.records_payment(handler, effect):
        return None
    # A form that writes to the project and sends its author a copy is no relay.
    is_copy = not all(_is_to_anyone(handler, other) for other in handler.doing(Action.MESSAGE))
    if purpose.is_for_strangers(handler):
        is_free = "subject" in written and len(set(filter(tables.is_message_part, written))) > 1
        harm = Harm(SERIOUS, effect, Outcome.SEND_TO_ANYONE, is_aside=True)
        return harm if has_markup or (is_free and not is_copy) else None
    commanded = written and routes.commands(purpose.action_of(handler))
    free_text = any(map(tables.is_message_part, written)) or commanded
    relays = has_markup or "subject" in written or (free_text and not is_copy)
    is_limited = not written and any(handler.before(effect, Action.RATE_LIMIT))
    return Harm(
        SERIOUS if relays else MINOR if is_limited else SLIGHT, effect, Outcome.SEND_TO_ANYONE
    )


def _is_to_anyone(handler: Handler, message: Effect) -> bool:
    looked_up = any(read.tainted_by(*CONTROLLED) for read in flows.feeding(handler, message))
    return any(
        to.tainted_by(*CONTROLLED) or (looked_up and to.tainted_by(Source.ROW))
        for to in message.keys
    )


_JUDGES = {
    Action.READ: reads.read,
    Action.INSERT: inserts.insert,
    Action.UPDATE: writes.change,
    Action.DELETE: writes.change,
    Action.PROCEDURE: writes.procedure,
    Action.FETCH: services.relay,
    Action.OPAQUE: services.unmodelled,
    Action.RESPOND: services.given_key,
    Action.ACCOUNT: _account,
    Action.BILLING: _billing,
    Action.PORTAL: _portal,
    Action.MESSAGE: _message,
}
