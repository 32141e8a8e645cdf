"""Handlers that strangers can call. Each gets the one rule that best explains why it is open."""

from collections.abc import Iterator

from checkyourself.access import purpose
from checkyourself.access.handler import Handler
from checkyourself.access.harms import webhooks
from checkyourself.access.harms.broken_checks import only_asks_for_token, shared_doubt
from checkyourself.access.harms.debugging import grants_to_users, open_tools
from checkyourself.access.harms.harm import HARMLESS, Harm
from checkyourself.access.harms.identity import claimed_by_strangers
from checkyourself.access.harms.strangers import harms, judged, paid_calls
from checkyourself.access.shared_checks import is_used_across_app
from checkyourself.dataflow.effects import STORED_KEY, Action, Effect, Field
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.access_rules import (
    AUTH_DISABLED,
    DEBUG_ROUTE,
    NO_AUTH,
    OPEN_MODEL,
    SUPPLIED_IDENTITY,
    WEBHOOK,
)
from checkyourself.rules.handlers.causes import why_open
from checkyourself.rules.handlers.identity import supplied_identity
from checkyourself.rules.handlers.outcomes import P0, P1, P2, P3, outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach, reaches

# A model call that is more calls away than this is seldom what a GET is for.
_FAR = 4


@handler_check(NO_AUTH, WEBHOOK, DEBUG_ROUTE, AUTH_DISABLED, SUPPLIED_IDENTITY)
def open_handlers(subject: Subject) -> Iterator[Finding]:
    if purpose.is_webhook(subject.handler):
        yield from _webhook(subject)
    elif found := open_tools(*subject):
        yield _open(subject, DEBUG_ROUTE, found, "is a test route that lets anyone", "")
    else:
        yield from _unguarded(subject)


def _unguarded(subject: Subject) -> Iterator[Finding]:
    found, claims = harms(*subject), claimed_by_strangers(*subject)
    if found and only_asks_for_token(subject.handler, found[0].effect):
        fix = f"Verify the token instead of testing that there is one: {subject.how_to_check()}."
        verb = "accepts any token, which lets anyone"
        yield _open(subject, AUTH_DISABLED, found, verb, fix, claims)
    elif claims and not (found and found[0].gravity < worst_of(claims).gravity):
        yield supplied_identity(subject, claims, _hits(subject, found))
    elif found:
        yield _open(subject, NO_AUTH, found, "lets anyone", _advice(subject), claims)


@handler_check(DEBUG_ROUTE)
def granting_tools(subject: Subject) -> Iterator[Finding]:
    if found := grants_to_users(subject.handler):
        effect = found[0].effect
        yield subject.finding(
            DEBUG_ROUTE,
            effect,
            "is a test route that lets any signed-in user change their own plan, credit or role",
            f"changes `{effect.target}` with no payment and no test of a role",
            subject=(reach(effect),),
            hits=(Hit.of(harm, harm.column) for harm in found),
            severity=P1,
            at_entry=True,
        )


def _advice(subject: Subject) -> str:
    clause = subject.how_to_check()
    return f"{clause[0].upper()}{clause[1:]}."


def _doubt(subject: Subject, effect: Effect) -> str:
    """Why an effect that no check is known to protect may be protected after all."""
    if effect.guards.plausible:
        names = [one.target for one in subject.handler.before(effect, Action.GUARD) if one.target]
        name = f"`{names[-1]}`" if names else "other code"
        return f"unless {name} stops them, which could not be confirmed"
    if effect.guards.attempted:
        return "when a setting that its check depends on is empty or switched off"
    if purpose.is_unused_action(*subject):
        return "if it is ever imported by browser code"
    return ""


def _hits(subject: Subject, found: list[Harm]) -> list[Hit]:
    return [Hit(harm.effect, _severity(subject, harm)) for harm in found]


def _severity(subject: Subject, harm: Harm) -> Severity:
    """A check that fails open is none, but it takes a missing setting to find that out."""
    if harm.effect.guards.fails_open:
        return max(P1, severity_of(harm))
    if _doubt(subject, harm.effect):
        return P3 if _is_remote(subject, harm.effect) else P2
    return severity_of(harm)


def _is_remote(subject: Subject, effect: Effect) -> bool:
    """The doubt is ours, or about a check that the whole app relies on, or nothing calls it."""
    if effect.guards.plausible:
        return True
    if not effect.guards.attempted:
        return purpose.is_unused_action(*subject)
    checks = subject.handler.before(effect, Action.GUARD, Action.ENFORCE)
    sites = (one.site for one in checks if one.action is Action.GUARD or one.enforces.plausible)
    return any(is_used_across_app(subject.project, site) for site in sites)


def _open(
    subject: Subject,
    rule: Rule,
    found: list[Harm],
    verb: str,
    fix: str,
    others: list[Harm] | None = None,
) -> Finding:
    """`others` are harms that another rule would have reported, had this one not."""
    harm = next((harm for harm in found if not harm.effect.guards.attempted), found[0])
    effect, outcome, unless = harm.effect, outcome_of(harm), _doubt(subject, harm.effect)
    hits = _hits(subject, found + (others or []))
    if shared := _doubtful_guard(subject, effect, hits):
        return shared
    named = [*found, *(one for one in judged(*subject) if one.gravity is HARMLESS)]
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
        subject=reaches(harm.effect for harm in [h for h in named if not h.is_aside] or found),
        hits=hits,
        severity=_severity(subject, harm),
        fix=fix,
        at_entry=True,
        cause=f"They are open, {unless}." if unless else _cause(subject.handler),
        root=why_open(subject, effect) if rule is not DEBUG_ROUTE else None,
    )


def _doubtful_guard(subject: Subject, effect: Effect, hits: list[Hit]) -> Finding | None:
    """Where the doubt is about shared code, all the handlers behind it have one finding."""
    site = shared_doubt(subject.handler, effect)
    if site is None:
        return None
    mild = P3 if effect.guards.plausible or is_used_across_app(subject.project, site) else P2
    return NO_AUTH.finding(
        subject.locate(site),
        "doubtful guard",
        title="It could not be confirmed that this check turns strangers away"
        if effect.guards.plausible
        else "This check lets anyone in when a setting is empty or switched off",
        severity=min(hit.severity for hit in hits) if effect.guards.fails_open else mild,
        root=why_open(subject, effect),
        fix="Make it refuse the caller on every path. If it does, add its name to `guards` in "
        ".checkyourself.yml.",
        members=subject.members(NO_AUTH, hits, subject.handler.label),
    )


def _cause(handler: Handler) -> str:
    hollow = handler.doing(Action.HOLLOW_GUARD)
    return f"`{hollow[0].target}` lets every caller through." if hollow else handler.cause


def _webhook(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    changes = webhooks.unverified_changes(handler)
    if not changes:
        return
    optional = all(change.guards.attempted for change in changes)
    fails_open = any(change.guards.fails_open for change in changes)
    severities = (P1, P1 if fails_open else P2) if optional else (P0, P1)
    severities = (P2, P2) if webhooks.only_answers(changes) else severities
    hits = [Hit(one, severities[not webhooks.is_for_payments(handler, one)]) for one in changes]
    effect, severity, _ = hits[0]
    is_minor = optional and not webhooks.is_for_payments(handler, effect)
    if is_minor and (shared := _doubtful_guard(subject, effect, hits)):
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
        hits=hits,
        severity=severity,
        at_entry=True,
    )


def _why_minor(subject: Subject, call: Effect) -> str:
    """It ends the finding's title."""
    handler = subject.handler
    if unless := _doubt(subject, call):
        return f", {unless}"
    if Field(STORED_KEY) in call.keys:
        return ", with a key from your database, which may be a customer's"
    if purpose.is_health_check(handler):
        return ", to test that it answers"
    if handler.method == "GET" and len(call.trail) > _FAR:
        return ", if the shared code that it calls takes that path"
    return ", within a rate limit" if any(handler.before(call, Action.RATE_LIMIT)) else ""


def _cost(subject: Subject, call: Effect) -> Severity:
    is_ours = call.guards.fails_open and Field(STORED_KEY) not in call.keys
    if is_ours or not _why_minor(subject, call):
        return P1
    is_meant = Field(STORED_KEY) in call.keys or any(
        subject.handler.before(call, Action.RATE_LIMIT)
    )
    return P3 if is_meant or _is_remote(subject, call) else P2


@handler_check(OPEN_MODEL)
def open_models(subject: Subject) -> Iterator[Finding]:
    calls = paid_calls(subject.handler)
    if hits := [Hit(call, _cost(subject, call)) for call in calls]:
        effect, severity, _ = min(hits, key=lambda hit: hit.severity)
        yield subject.finding(
            OPEN_MODEL,
            effect,
            f"lets anyone call a paid model{_why_minor(subject, effect)}",
            "calls the model with no check of the caller before it",
            subject=(reach(calls[0]),),
            hits=hits,
            severity=severity,
            fix=f"{_advice(subject)} Then limit how often each user may call it.",
            at_entry=True,
            cause=_cause(subject.handler),
            root=why_open(subject, effect),
        )
