"""Checks that are there and do not work. Each is reported once, where it is written."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import QUERIES, Action, Site
from checkyourself.dataflow.sources import UNVERIFIED
from checkyourself.dataflow.taint import CONTROLLED
from checkyourself.frameworks import next_middleware
from checkyourself.languages.files import shipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers import meaning
from checkyourself.rules.handlers.access_rules import AUTH_DISABLED
from checkyourself.rules.handlers.harm import harms
from checkyourself.rules.handlers.meaning import P1, P2
from checkyourself.rules.handlers.report import Subject, handler_check
from checkyourself.vocabulary import callers, words

NOT_AWAITED = Rule(
    id="check-not-awaited",
    title="A check is never awaited, so it always passes",
    severity=Severity.P1,
    surface="S05",
    risk="Without `await` the code tests a promise, which counts as true whatever the answer is. "
    "The limit or the sign-in check that it stands for does nothing.",
    fix="Put `await` before the call.",
    verify="Call the handler as someone whom the check should refuse. It should now refuse them.",
    fires_on="A handler that decides whether to refuse a request by the result of an async "
    "function that it did not await.",
    quiet_on="Awaited calls, and promises that are awaited later.",
    concept="promises and await",
)
EDITABLE_ROLE = Rule(
    id="role-from-user-metadata",
    title="An admin check trusts data that users can edit",
    severity=Severity.P0,
    surface="S05",
    risk="Any signed-in user can set their own `user_metadata` from the browser, and so pass this "
    "check.",
    fix="Keep the role in `app_metadata`, or in a table that users cannot write, and test that.",
    verify="As an ordinary user, set the value with `auth.updateUser` and call the handler. It "
    "should answer 403.",
    fires_on="A test for an admin that reads Supabase's `user_metadata` or Clerk's "
    "`unsafeMetadata`, before a privileged step.",
    quiet_on="`app_metadata`, roles in a table, and metadata that is only shown or copied.",
    concept="which parts of a token the user controls",
)

_COMMENTED_OUT = Regex(
    rb"(?m)^[ \t]*(?://|#)[ \t]*(?:\w+\.use\((?:['\"][^'\"\n]*['\"], *)?([\w.]+)[\w(), "
    rb"]*\);?|@(\w+)(?:\(\))?)[ \t]*(?:(?://|#)[^\n]*)?$"
    rb"|, */\* *(\w+),? *\*/",
    linear=True,
)


@handler_check(AUTH_DISABLED, NOT_AWAITED, EDITABLE_ROLE)
def broken_checks(subject: Subject) -> Iterator[Finding]:
    project, handler = subject
    for effect in (
        handler.doing(Action.HOLLOW_GUARD)[:1]
        if handler.doing(Action.HOLLOW_GUARD) and _worst(project, handler) <= P1
        else ()
    ):
        title = f"`{effect.target}` lets every caller through"
        yield AUTH_DISABLED.finding(
            subject.locate(effect.site), "hollow", title=title, place=effect.target
        )
    for effect in handler.doing(Action.UNVERIFIED_TOKEN)[:1] if _trusts_claims(handler) else ():
        yield AUTH_DISABLED.finding(
            subject.locate(effect.site),
            "unverified token",
            title="A token's claims are trusted without verifying its signature",
            fix="Verify the token with your key, or with the provider's own call, instead of only "
            "decoding it.",
        )
    for effect in handler.doing(Action.NOT_AWAITED):
        title = (
            f"`{effect.target}()` is not awaited, so the check on its result always goes one way"
        )
        yield NOT_AWAITED.finding(
            first_line(project, effect.site), "promise", title=title, place=effect.target
        )
    for guard, effect in handler.enforced():
        editable = [guard.subject] if guard.subject.startswith(callers.EDITABLE) else []
        if (
            editable
            and meaning.is_for_admins(guard)
            and any(s.privileged for s in handler.doing(*QUERIES, Action.ACCOUNT, Action.BILLING))
        ):
            title = f"An admin check trusts `{editable[0]}`, which users can set themselves"
            yield EDITABLE_ROLE.finding(subject.locate(effect.site), editable[0], title=title)
            break


def _worst(project: Project, handler: Handler) -> Severity:
    found = [harm.severity for harm in harms(project, handler) if not harm.effect.guards.attempted]
    paid = any(not effect.guards.attempted for effect in handler.doing(Action.LLM))
    return min(*found, P1 if paid else Severity.P3, Severity.P3)


def _trusts_claims(handler: Handler) -> bool:
    """Whether decoded claims pick rows, with no call that verifies a token anywhere."""
    if handler.doing(Action.GUARD, Action.SIGNATURE_TEST, Action.CONFIRM):
        return False
    keys = (key for effect in handler.doing(*QUERIES) if effect.privileged for key in effect.keys)
    return any(
        taint.name.startswith(UNVERIFIED) for key in keys for taint in key.tainted_by(*CONTROLLED)
    )


@file_check(AUTH_DISABLED, select=entry_files)
def commented_out_guards(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path)
    for found in _COMMENTED_OUT.finditer(text):
        name = (found[1] or found[2] or found[3]).decode()
        if (
            not words.is_guard_name(name)
            or words.is_limiter_name(name)
            or name.lower().endswith(("routes", "router"))
        ):
            continue
        handlers = handlers_in(project, path)
        after = [h for h in handlers if h.site.start > found.start()]
        if found[2]:  # A decorator.
            after = [h for h in after if text.count(b"\n", found.end(), h.site.start) < 4]
        elif found[3]:  # One of a route's arguments.
            line_start = text.rfind(b"\n", 0, found.start())
            after = [h for h in handlers if line_start < h.site.start < found.start()]
        severity = min((_worst(project, h) for h in after), default=Severity.P3)
        if severity <= P2:
            location = first_line(project, Site(path, found.start()))
            title = f"The check `{name}` is commented out, and nothing replaces it"
            yield AUTH_DISABLED.finding(
                location, "comment", title=title, severity=severity, place=name
            )


def _middleware_files(project: Project) -> Iterator[str]:
    return shipped(project, project.named("middleware.ts", "middleware.js", "proxy.ts", "proxy.js"))


@file_check(AUTH_DISABLED, select=_middleware_files)
def idle_middleware(project: Project, path: str) -> Iterator[Finding]:
    middleware = next_middleware.middleware_in(project, path[: path.rfind("/") + 1])
    if middleware and next_middleware.matches_nothing(project, middleware):
        yield AUTH_DISABLED.finding(
            first_line(project, middleware.site),
            "matcher",
            title="The middleware checks who is signed in, but its matcher matches no page "
            "or route",
            severity=P2,
            fix="List the paths to protect in `config.matcher`, such as `/dashboard/:path*`.",
        )
