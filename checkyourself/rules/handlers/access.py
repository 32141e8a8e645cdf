"""Handlers that strangers can call. Each gets the one rule that best explains why it is open."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import WRITES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.model.finding import Finding
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers import identity, meaning, purpose
from checkyourself.rules.handlers.access_rules import (
    AUTH_DISABLED,
    DEBUG_ROUTE,
    NO_AUTH,
    OPEN_MODEL,
    SUPPLIED_IDENTITY,
    WEBHOOK,
)
from checkyourself.rules.handlers.callers import is_unused_action
from checkyourself.rules.handlers.harm import harms
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.rules.handlers.report import Subject, handler_check, reach, reaches
from checkyourself.vocabulary.environment import is_secret
from checkyourself.vocabulary.words import Words

_CHANGES = (*WRITES, Action.PROCEDURE, Action.ACCOUNT, Action.BILLING, Action.MESSAGE)
# A model call that is more calls away than this is seldom what a GET is for.
_FAR = 4
_says_paid = Words("^(?:is_|has_)?paid$")
_ACTIONS = {
    Action.INSERT: "add rows to",
    Action.UPDATE: "change rows of",
    Action.DELETE: "delete rows from",
}


@handler_check(NO_AUTH, WEBHOOK, DEBUG_ROUTE, AUTH_DISABLED, SUPPLIED_IDENTITY)
def open_handlers(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    if meaning.is_webhook(handler):
        yield from _webhook(subject)
    elif meaning.is_debug_route(handler.route) and (found := _debug_harms(subject)):
        yield _open(subject, DEBUG_ROUTE, found, "is a test route that lets anyone", "")
    elif (found := harms(*subject)) and _only_asks_for_token(handler, found[0].effect):
        fix = f"Verify the token instead of testing that there is one: {subject.how_to_check()}."
        yield _open(subject, AUTH_DISABLED, found, "accepts any token, which lets anyone", fix)
    elif (claimed := identity.claimed_by_stranger(subject)) and not (
        found and found[0].severity < claimed.severity
    ):
        yield claimed
    elif found:
        yield _open(subject, NO_AUTH, found, "lets anyone", _advice(subject))
    if granted := _debug_grant(handler):
        yield subject.finding(
            DEBUG_ROUTE,
            granted,
            "is a test route that lets any signed-in user change their own plan, credit or role",
            f"changes `{granted.target}` with no payment and no test of a role",
            subject=(reach(granted),),
            severity=P1,
            at_entry=True,
        )
    if supplied := identity.supplied_by_user(subject):
        yield supplied


def _advice(subject: Subject) -> str:
    clause = subject.how_to_check()
    return f"{clause[0].upper()}{clause[1:]}."


def _only_asks_for_token(handler: Handler, effect: Effect) -> bool:
    return not effect.guards.attempted and any(handler.before(effect, Action.PRESENCE_TEST))


def doubt(subject: Subject, effect: Effect) -> str:
    """Why an effect that no check is known to protect may be protected after all."""
    if effect.guards.plausible:
        guards = [
            guard.target for guard in subject.handler.before(effect, Action.GUARD) if guard.target
        ]
        name = f"`{guards[-1]}`" if guards else "other code"
        return f"unless {name} stops them, which could not be confirmed"
    if effect.guards.attempted:
        return "when a setting that its check depends on is empty or switched off"
    if is_unused_action(subject):
        return "if it is ever imported by browser code"
    return ""


def _open(subject: Subject, rule: Rule, found: list[Harm], verb: str, fix: str) -> Finding:
    certain = [harm for harm in found if not harm.effect.guards.attempted]
    severity, effect, outcome = (certain or found)[0]
    unless = doubt(subject, effect)
    if shared := _doubtful_guard(subject, effect):
        return shared
    if effect.guards.plausible:
        fix = (
            "If the caller is checked, add the check's name to `guards` in .checkyourself.yml. "
            "Otherwise, " + subject.how_to_check() + "."
        )
    return subject.finding(
        rule,
        effect,
        f"{verb} {outcome}" + (f", {unless}" if unless else ""),
        f"no check has turned a stranger away, so they can {outcome}",
        subject=reaches(harm.effect for harm in found),
        severity=P2 if unless else severity,
        fix=fix,
        at_entry=True,
        cause=f"They are open, {unless}." if unless else _cause(subject.handler),
    )


def _doubtful_guard(subject: Subject, effect: Effect) -> Finding | None:
    """Where the doubt is about shared code, all the handlers behind it have one finding."""
    handler = subject.handler
    tests = list(handler.before(effect, Action.GUARD, Action.SIGNATURE_TEST))
    if not effect.guards.attempted or not tests:
        return None
    site = next((test.site for test in tests if test.site.path != handler.site.path), tests[0].site)
    if not handler.admitted and site.path == handler.site.path:
        return None
    read = not effect.guards.plausible
    return NO_AUTH.finding(
        subject.locate(site),
        "doubtful guard",
        title="This check lets anyone in when a setting is empty or switched off"
        if read
        else "It could not be confirmed that this check turns strangers away",
        severity=P2,
        fix="Make it refuse the caller on every path. If it does, add its name to `guards` in "
        ".checkyourself.yml.",
    )


def _cause(handler: Handler) -> str:
    hollow = handler.doing(Action.HOLLOW_GUARD)
    return f"`{hollow[0].target}` lets every caller through." if hollow else handler.cause


def _debug_harms(subject: Subject) -> list[Harm]:
    found = harms(*subject)
    for effect in filter(meaning.is_open, subject.handler.effects):
        if effect.privileged and effect.action in _ACTIONS:
            found.append(Harm(P1, effect, f"{_ACTIONS[effect.action]} `{effect.target}`"))
        elif effect.action is Action.ACCOUNT and effect.target.startswith("create"):
            found.append(Harm(P1, effect, "create user accounts"))
        elif effect.action is Action.RESPOND and any(
            _is_whole_secret(field) for field in effect.values
        ):
            found.append(Harm(P0, effect, "read your secret settings"))
        elif effect.action is Action.READ and effect.privileged and _dumps(subject.handler, effect):
            found.append(Harm(P1, effect, f"read whole rows of `{effect.target}`"))
    return sorted(found, key=lambda harm: harm.severity)


def _dumps(handler: Handler, read: Effect) -> bool:
    return not read.tainted_by(Source.SESSION) and "" in meaning.returns(handler, read)


def _debug_grant(handler: Handler) -> Effect | None:
    """An account is no bar to a test route that hands out what others pay for."""
    if (
        not meaning.is_debug_route(handler.route)
        or handler.doing(Action.CONFIRM)
        or meaning.may_test_role(handler)
    ):
        return None
    for effect in handler.doing(Action.UPDATE):
        given = [field.column for field in effect.values if not field.tainted_by(Source.ROW)]
        grants = any(meaning.is_entitlement(name) or meaning.is_privilege(name) for name in given)
        if grants and effect.guards.signed_in and not meaning.is_trusted(handler, effect):
            return effect
    return None


def _is_whole_secret(field: Field) -> bool:
    return field.raw and any(is_secret(t.name) for t in field.tainted_by(Source.SETTING))


def _webhook(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    changes = [
        effect
        for effect in handler.doing(*_CHANGES)
        if meaning.is_open(effect) and not effect.guards.plausible
        if not meaning.is_bookkeeping(effect.target) and not _is_confirmed(handler, effect)
    ]
    if not changes:
        return
    effect = min(
        changes, key=lambda effect: (not _is_about_money(effect), effect.action is Action.INSERT)
    )
    paid = "cron" not in handler.route and (
        meaning.is_money(handler.route) or _is_about_money(effect)
    )
    optional = all(change.guards.attempted for change in changes)
    if optional and not paid and (shared := _doubtful_guard(subject, effect)):
        yield shared
        return
    if optional:
        title = "accepts unsigned events when its secret is not set"
    elif handler.doing(Action.SIGNATURE_TEST):
        title = "goes on with an event whose signature is missing or wrong"
    else:
        title = "acts on events without verifying who sent them"
    yield subject.finding(
        WEBHOOK,
        effect,
        title,
        f"an unverified event reaches `{effect.target}`",
        subject=reaches(changes),
        severity=(P0, P1, P2)[(not paid) + optional],
        at_entry=True,
    )


def _is_about_money(effect: Effect) -> bool:
    """It changes a table of payments, or marks a row of any table as paid."""
    marks = (field for field in effect.values if field.text.lower() in ("true", "1", "paid"))
    return meaning.is_money(effect.target) or any(
        _says_paid(field.column) or _says_paid(field.text) for field in marks
    )


def _is_confirmed(handler: Handler, effect: Effect) -> bool:
    """The provider was asked about the event, on the way to an effect that takes its word."""
    believed = any(
        "amount" in field.name and field.tainted_by(*CONTROLLED) for field in effect.values
    )
    return any(handler.before(effect, Action.CONFIRM)) and not believed


def paid_calls(handler: Handler) -> Iterator[Effect]:
    """The model calls that a stranger may reach, and that the project pays for."""
    return (
        effect
        for effect in handler.doing(Action.LLM)
        if effect.privileged and meaning.is_open(effect)
    )


def _why_minor(handler: Handler, call: Effect) -> str:
    if purpose.is_health_check(handler):
        return "to test that it answers"
    if handler.method == "GET" and len(call.trail) > _FAR:
        return "if the shared code that it calls takes that path"
    return ""


@handler_check(OPEN_MODEL)
def open_models(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    effect = next(paid_calls(handler), None)
    if effect is None:
        return
    unless = doubt(subject, effect) or _why_minor(handler, effect)
    limited = any(handler.before(effect, Action.RATE_LIMIT))
    yield subject.finding(
        OPEN_MODEL,
        effect,
        "lets anyone call a paid model"
        + (f", {unless}" if unless else ", within a rate limit" * limited),
        "calls the model with no check of the caller before it",
        subject=(reach(effect),),
        severity=P2 if unless or limited else P1,
        fix=f"{_advice(subject)} Then limit how often each user may call it.",
        at_entry=True,
        cause=_cause(handler),
    )
