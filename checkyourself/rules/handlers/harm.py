"""How much harm a handler's unprotected effects can do. Queries are judged in `harm_to_data`."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.rules.handlers import harm_to_data, meaning, purpose
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.vocabulary.environment import is_secret
from checkyourself.vocabulary.words import Words

_is_content = Words("html text body message content subject title template")
_is_code = Words("code$ pin$ answer$")
_is_master_key = Words("service_role admin master")
_costs_money = Words("refunds? transfers? payouts? coupons? promotion")
_is_subscription = Words("subscriptions?")


def harms(project: Project, handler: Handler) -> list[Harm]:
    """What the effects that no check protects let a stranger do, worst first."""
    effects = (
        s for s in handler.effects if s.action in _JUDGES and s.privileged and meaning.is_open(s)
    )
    found = [
        harm for effect in effects if (harm := _JUDGES[effect.action](project, handler, effect))
    ]
    if found and (purpose.is_scheduled_job(handler) or purpose.is_first_run(handler)):
        found = [harm._replace(severity=P2) for harm in found]
    return sorted(found, key=lambda harm: (harm.severity, harm.effect.action is Action.READ))


def _relay(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """It calls another service with the project's key, on the caller's terms."""
    (url,), method = effect.keys, effect.values[0].text
    keys = [taint.name for taint in effect.tainted_by(Source.SETTING) if is_secret(taint.name)]
    if not keys or not effect.values[1:] or not url.tainted_by(*CONTROLLED) or url.raw:
        return None
    route = handler.route
    changes = method in ("DELETE", "PUT", "PATCH")
    as_master = method == "POST" and any(map(_is_master_key, keys))
    private = (
        meaning.is_private(route) or meaning.is_correspondence(route) or purpose.commands(handler)
    )
    if changes or as_master or (private and not purpose.is_for_strangers(handler)):
        return Harm(P1, effect, "use your key for another service, on whatever they name")
    return None


def _account(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    verb = effect.target
    if meaning.is_sign_in(handler.route) and _knows_stored_value(handler, effect):
        return None
    if verb.startswith("update") and any(
        meaning.is_password(field.name) for field in effect.values
    ):
        return Harm(P0, effect, "set anyone's password")
    if purpose.is_for_strangers(handler) or verb.startswith(("generate", "sign", "invite")):
        return None
    if verb.startswith(("get", "list")):
        shown = meaning.returns(handler, effect._replace(target="users"))
        return Harm(P0, effect, "read users' accounts") if shown else None
    if verb in ("create_user", "create") and meaning.is_admin_route(handler.route):
        return Harm(P0, effect, "create an admin account")
    if verb in ("create_user", "create"):
        return Harm(P1, effect, "create confirmed accounts")
    outcome = "delete user accounts" if verb.startswith("delete") else "change user accounts"
    return Harm(P0 if purpose.is_aimed(handler, effect) else P2, effect, outcome)


def _knows_stored_value(handler: Handler, effect: Effect) -> bool:
    """Something that the caller sent, such as an access code, was compared with a stored one."""
    tests = (test for test in handler.before(effect, Action.VALUE_TEST) if test.target == "equals")
    return any(_is_code(taint.last) for test in tests for taint in test.tainted_by(Source.ROW))


def _billing(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    prepares = effect.target.endswith("create") and not _costs_money(effect.target)
    for_a_sale = prepares and (handler.doing(Action.CHARGE) or _is_subscription(effect.target))
    if for_a_sale or effect.tainted_by(Source.SESSION):
        return None
    return Harm(P2 if prepares else P0, effect, f"call `{effect.target}` on your payment account")


def _portal(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """A checkout session's id is too hard to guess to count as naming a customer."""
    asked = (s for s in handler.before(effect, Action.CONFIRM) if "session" not in s.target.lower())
    named = purpose.is_aimed(handler, effect) or any(s.tainted_by(*CONTROLLED) for s in asked)
    if not named or effect.tainted_by(Source.SESSION):
        return None
    return Harm(P0, effect, "open a customer's billing pages")


def _message(_: Project, handler: Handler, effect: Effect) -> Harm | None:
    """Mail to anyone, saying anything, makes the project a relay for spam and phishing."""
    written = [
        t.last for f in effect.values if _is_content(f.name) for t in f.tainted_by(Source.INPUT)
    ]
    if written and (purpose.is_meant_to_be_guarded(handler) or purpose.is_admin_tool(handler)):
        return Harm(P1, effect, "send messages from your account")
    if not _is_to_anyone(handler, effect) or purpose.is_expected(handler, effect):
        return None
    # A form that writes to the project and sends its author a copy is no relay.
    is_copy = not all(_is_to_anyone(handler, other) for other in handler.doing(Action.MESSAGE))
    free_text = any(map(_is_content, written)) or (written and purpose.commands(handler))
    relays = "subject" in written or (free_text and not is_copy)
    return Harm(P1 if relays else P2, effect, "send messages from your account to anyone")


def _is_to_anyone(handler: Handler, message: Effect) -> bool:
    looked_up = any(read.tainted_by(*CONTROLLED) for read in meaning.feeding(handler, message))
    return any(
        to.tainted_by(*CONTROLLED) or (looked_up and to.tainted_by(Source.ROW))
        for to in message.keys
    )


_JUDGES = {
    Action.READ: harm_to_data.read,
    Action.INSERT: harm_to_data.insert,
    Action.UPDATE: harm_to_data.change,
    Action.DELETE: harm_to_data.change,
    Action.PROCEDURE: harm_to_data.procedure,
    Action.FETCH: _relay,
    Action.ACCOUNT: _account,
    Action.BILLING: _billing,
    Action.PORTAL: _portal,
    Action.MESSAGE: _message,
}
