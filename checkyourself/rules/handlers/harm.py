"""How much harm a handler's unprotected steps can do. Queries are judged in `harm_to_data`."""

from checkyourself.dataflow.effects import CHOSEN, Act, Handler, Source, Step
from checkyourself.libraries.settings import is_secret
from checkyourself.project.facts import Project
from checkyourself.rules.handlers import harm_to_data, meaning, purpose
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.vocabulary.words import Words

_is_content = Words("html text body message content subject title template")
_is_code = Words("code$ pin$ answer$")
_is_master_key = Words("service_role admin master")
_costs_money = Words("refunds? transfers? payouts? coupons? promotion")
_is_subscription = Words("subscriptions?")


def harms(project: Project, handler: Handler) -> list[Harm]:
    """What the steps that no check protects let a stranger do, worst first."""
    steps = (s for s in handler.steps if s.act in _JUDGES and s.privileged and meaning.is_open(s))
    found = [harm for step in steps if (harm := _JUDGES[step.act](project, handler, step))]
    if found and (purpose.is_scheduled_job(handler) or purpose.is_first_run(handler)):
        found = [harm._replace(severity=P2) for harm in found]
    return sorted(found, key=lambda harm: (harm.severity, harm.step.act is Act.READ))


def _relay(_: Project, handler: Handler, step: Step) -> Harm | None:
    """It calls another service with the project's key, on the caller's terms."""
    (url,), method = step.keys, step.values[0].text
    keys = [origin.name for origin in step.origins(Source.SETTING) if is_secret(origin.name)]
    if not keys or not step.values[1:] or not url.named(*CHOSEN) or url.raw:
        return None
    route = handler.route
    changes = method in ("DELETE", "PUT", "PATCH")
    as_master = method == "POST" and any(map(_is_master_key, keys))
    private = (
        meaning.is_private(route) or meaning.is_correspondence(route) or purpose.commands(handler)
    )
    if changes or as_master or (private and not purpose.is_for_strangers(handler)):
        return Harm(P1, step, "use your key for another service, on whatever they name")
    return None


def _account(_: Project, handler: Handler, step: Step) -> Harm | None:
    verb = step.target
    if meaning.is_sign_in(handler.route) and _knows_stored_value(handler, step):
        return None
    if verb.startswith("update") and any(meaning.is_password(field.name) for field in step.values):
        return Harm(P0, step, "set anyone's password")
    if purpose.is_for_strangers(handler) or verb.startswith(("generate", "sign", "invite")):
        return None
    if verb.startswith(("get", "list")):
        shown = meaning.returns(handler, step._replace(target="users"))
        return Harm(P0, step, "read users' accounts") if shown else None
    if verb in ("create_user", "create") and meaning.is_admin_route(handler.route):
        return Harm(P0, step, "create an admin account")
    if verb in ("create_user", "create"):
        return Harm(P1, step, "create confirmed accounts")
    deed = "delete user accounts" if verb.startswith("delete") else "change user accounts"
    return Harm(P0 if purpose.is_aimed(handler, step) else P2, step, deed)


def _knows_stored_value(handler: Handler, step: Step) -> bool:
    """Something that the caller sent, such as an access code, was compared with a stored one."""
    tests = (test for test in handler.before(step, Act.VALUE_TEST) if test.target == "equals")
    return any(_is_code(origin.last) for test in tests for origin in test.origins(Source.ROW))


def _billing(_: Project, handler: Handler, step: Step) -> Harm | None:
    prepares = step.target.endswith("create") and not _costs_money(step.target)
    for_a_sale = prepares and (handler.doing(Act.CHARGE) or _is_subscription(step.target))
    if for_a_sale or step.origins(Source.SESSION):
        return None
    return Harm(P2 if prepares else P0, step, f"call `{step.target}` on your payment account")


def _portal(_: Project, handler: Handler, step: Step) -> Harm | None:
    """A checkout session's id is too hard to guess to count as naming a customer."""
    asked = (s for s in handler.before(step, Act.CONFIRM) if "session" not in s.target.lower())
    named = purpose.is_aimed(handler, step) or any(s.origins(*CHOSEN) for s in asked)
    if not named or step.origins(Source.SESSION):
        return None
    return Harm(P0, step, "open a customer's billing pages")


def _message(_: Project, handler: Handler, step: Step) -> Harm | None:
    """Mail to anyone, saying anything, makes the project a relay for spam and phishing."""
    written = [o.last for f in step.values if _is_content(f.name) for o in f.named(Source.INPUT)]
    if written and (purpose.is_meant_to_be_guarded(handler) or purpose.is_admin_tool(handler)):
        return Harm(P1, step, "send messages from your account")
    if not _is_to_anyone(handler, step) or purpose.is_expected(handler, step):
        return None
    # A form that writes to the project and sends its author a copy is no relay.
    is_copy = not all(_is_to_anyone(handler, other) for other in handler.doing(Act.MESSAGE))
    free_text = any(map(_is_content, written)) or (written and purpose.commands(handler))
    relays = "subject" in written or (free_text and not is_copy)
    return Harm(P1 if relays else P2, step, "send messages from your account to anyone")


def _is_to_anyone(handler: Handler, message: Step) -> bool:
    looked_up = any(read.origins(*CHOSEN) for read in meaning.feeding(handler, message))
    return any(to.named(*CHOSEN) or (looked_up and to.named(Source.ROW)) for to in message.keys)


_JUDGES = {
    Act.READ: harm_to_data.read,
    Act.INSERT: harm_to_data.insert,
    Act.UPDATE: harm_to_data.change,
    Act.DELETE: harm_to_data.change,
    Act.PROCEDURE: harm_to_data.procedure,
    Act.FETCH: _relay,
    Act.ACCOUNT: _account,
    Act.BILLING: _billing,
    Act.PORTAL: _portal,
    Act.MESSAGE: _message,
}
