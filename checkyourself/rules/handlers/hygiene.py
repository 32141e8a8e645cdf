"""What responses give away, and endpoints with no limit."""

from collections.abc import Callable, Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.hygiene import (
    is_easy_to_guess,
    is_unlimited,
    password_tests,
    sent_hashes,
    shows_error,
)
from checkyourself.access.harms.model_spend import is_one_sign_up_away
from checkyourself.access.limiters import has_limiter_package, library_sign_ins, may_limit_elsewhere
from checkyourself.dataflow.effects import EFFECTS, Action, Effect
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.outcomes import P1, P2
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, plainly, reach

PASSWORD_HASH = Rule(
    id="password-hash-in-response",
    title="A response includes password hashes",
    severity=Severity.P1,
    surface="S07",
    risk="Whoever sees a hash can guess at the password on their own machine, as fast as it "
    "will go.",
    fix="Select or copy only the columns that the page needs, instead of returning the whole row.",
    verify="Look at the response in the browser's network tab. It should hold no password field.",
    fires_on="A whole row, from a table with a password column, that is returned as JSON. It is P1 "
    "where any user gets other people's rows, and otherwise P2.",
    quiet_on="Selected columns, rows with the password taken out, and models or NestJS "
    "interceptors that hide it.",
    concept="returning only what the client needs",
)
ERROR_DETAIL = Rule(
    id="error-detail-in-response",
    title="Responses show internal error messages",
    severity=Severity.P3,
    surface="S17",
    risk="Error text can name your tables, files and settings, which helps an attacker and means "
    "nothing to a user.",
    fix="Log the error, and answer with a fixed message such as `Something went wrong`.",
    verify="Make the handler fail. The response should hold only your own wording.",
    fires_on="The text of any caught error, or of a database error, in a response. It is reported "
    "once, with the handlers that do it.",
    quiet_on="Errors of a specific class, such as validation errors, and detail shown only in "
    "development.",
    concept="safe error handling",
)
NO_RATE_LIMIT = Rule(
    id="no-rate-limit",
    title="Nothing limits how often costly handlers are called",
    severity=Severity.P1,
    surface="S15",
    risk="A script can guess passwords, or run up your bill, as fast as your server answers.",
    fix="Limit the calls per user and per address, with a rate-limiting library or your host's "
    "firewall.",
    verify="Call it fifty times in a minute. The later calls should get 429.",
    fires_on="Handlers that test a password or call a paid model, in a project with no rate "
    "limiter on them and none in use among its dependencies. It is reported once for each kind. "
    "It is P1 for a PIN or for one password that everyone shares, and for a large model in an app "
    "whose own sign-up confirms no address, unless a proxy in the repository may limit them. "
    "Users' own passwords and other model calls are P2.",
    quiet_on="A limiter or a captcha on the way, a stored quota that is tested first, and sign-in "
    "through a hosted provider.",
    concept="rate limiting",
)

_GUESSES = "password guesses"
_FREE_TO_JOIN = (
    "Anyone can sign up with a made-up address, so a script can call a large model at your "
    "expense, as fast as your server answers."
)


@handler_check(PASSWORD_HASH)
def password_hashes(subject: Subject) -> Iterator[Finding]:
    if found := list(sent_hashes(*subject)):
        effect, table, column, _ = found[0]
        yield subject.finding(
            PASSWORD_HASH,
            effect,
            f"returns whole rows of `{table}`, with `{column}`",
            "sends the row as it is",
            subject=(plainly(table),),
            hits=(Hit(one.response, P1 if one.is_leaked else P2, one.table) for one in found),
            severity=P1 if any(one.is_leaked for one in found) else P2,
        )


def _summary(
    rule: Rule,
    project: Project,
    found: list[tuple[Handler, Effect]],
    title: str,
    kind: str,
    severity: Severity | None = None,
) -> Finding:
    """One finding for a habit. It keeps its identity however many handlers share it."""
    subjects = [(Subject(project, handler), effect) for handler, effect in found]
    places = [subject.locate(subject.near(effect)) for subject, effect in subjects]
    members = [
        rule.member(" ".join(sorted(map(reach, handler.doing(*EFFECTS)))), handler.label, place)
        for place, (handler, _) in zip(places, found, strict=True)
    ]
    evidence = [f"{member.location} {member.name}" for member in members]
    count = "1 handler" if len(found) == 1 else f"{len(found)} handlers"
    # Its id holds the file of the effect itself.
    first, effect = subjects[0]
    return rule.finding(
        first.locate(effect.site),
        kind,
        title=title.format(count),
        severity=severity,
        evidence=evidence,
        members=members,
    )


@project_check(ERROR_DETAIL, derived=True)
def error_details(project: Project) -> Iterator[Finding]:
    found = [
        (handler, effect)
        for handler in all_handlers(project)
        if (effect := next(filter(shows_error, handler.doing(Action.RESPOND)), None))
    ]
    if found:
        yield _summary(
            ERROR_DETAIL,
            project,
            found,
            "Internal error messages are sent to the caller by {}",
            "errors",
        )


@project_check(NO_RATE_LIMIT, derived=True)
def rate_limits(project: Project) -> Iterator[Finding]:
    if has_limiter_package(project):
        return
    if found := _unlimited(project, lambda handler: handler.doing(Action.LLM)):
        title = "Nothing limits paid model calls in {}"
        grades = [P1 if is_one_sign_up_away(project, *one) else P2 for one in found]
        summary = _summary(NO_RATE_LIMIT, project, found, title, "paid model calls", P2)
        if P1 in grades:
            pairs = zip(summary.members, grades, strict=True)
            members = tuple(member._replace(severity=grade) for member, grade in pairs)
            summary = summary._replace(severity=P1, risk=_FREE_TO_JOIN, members=members)
        yield summary
    if found := _unlimited(project, password_tests):
        is_weak = any(is_easy_to_guess(project, handler) for handler, _ in found)
        severity = P1 if is_weak and not may_limit_elsewhere(project) else P2
        title = "Nothing limits password guesses in {}"
        yield _summary(NO_RATE_LIMIT, project, found, title, _GUESSES, severity)
    elif (places := library_sign_ins(project)) and not _has_limits(project):
        title = "Nothing limits password guesses at sign-in"
        yield NO_RATE_LIMIT.finding(
            places[0], _GUESSES, title=title, severity=P2, evidence=map(str, places)
        )


def _unlimited(
    project: Project, costly: Callable[[Handler], list[Effect]]
) -> list[tuple[Handler, Effect]]:
    return [
        (handler, effects[0])
        for handler in all_handlers(project)
        if (effects := costly(handler)) and is_unlimited(handler, effects[0])
    ]


def _has_limits(project: Project) -> bool:
    return any(handler.doing(Action.RATE_LIMIT) for handler in all_handlers(project))
