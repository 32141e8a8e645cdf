"""Checks that are there and do not work. Each is reported once, where it is written."""

from collections.abc import Iterator

from checkyourself.access.handlers import entry_files
from checkyourself.access.harms import broken_checks as checks
from checkyourself.access.harms.harm import GRAVE, SERIOUS
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import Action
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.access_rules import AUTH_DISABLED
from checkyourself.rules.handlers.causes import hollow_guard
from checkyourself.rules.handlers.outcomes import P0, P2, SEVERITIES
from checkyourself.rules.handlers.report import Hit, Subject, handler_check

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


@handler_check(AUTH_DISABLED)
def hollow_guards(subject: Subject) -> Iterator[Finding]:
    if (hollow := hollow_guard(subject)) and checks.exposure(*subject) in (GRAVE, SERIOUS):
        yield hollow


@handler_check(AUTH_DISABLED)
def unverified_tokens(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    decoded = handler.doing(Action.UNVERIFIED_TOKEN)
    if decoded and (hits := [Hit(query, P0) for query in checks.picked_by_claims(handler)]):
        yield AUTH_DISABLED.finding(
            subject.locate(decoded[0].site),
            "unverified token",
            title="A token's claims are trusted without verifying its signature",
            fix="Verify the token with your key, or with the provider's own call, instead of only "
            "decoding it.",
            members=subject.members(AUTH_DISABLED, hits, handler.label),
        )


@handler_check(NOT_AWAITED)
def promises(subject: Subject) -> Iterator[Finding]:
    for effect in subject.handler.doing(Action.NOT_AWAITED):
        name = effect.target
        title = f"`{name}()` is not awaited, so the check on its result always goes one way"
        yield NOT_AWAITED.finding(subject.locate(effect.site), "promise", title=title, place=name)


@handler_check(EDITABLE_ROLE)
def editable_roles(subject: Subject) -> Iterator[Finding]:
    found, label = checks.editable_roles(subject.handler), subject.handler.label
    if tests := {(name, subject.locate(test.site)): None for name, test in found}:
        name, location = next(iter(tests))
        yield EDITABLE_ROLE.finding(
            location,
            name,
            title=f"An admin check trusts `{name}`, which users can set themselves",
            members=(EDITABLE_ROLE.member(name, label, location) for name, location in tests),
        )


@file_check(AUTH_DISABLED, select=entry_files)
def commented_out_guards(project: Project, path: str) -> Iterator[Finding]:
    for site, gravity in checks.commented_guards(project, path):
        yield AUTH_DISABLED.finding(
            first_line(project, site),
            "comment",
            title=f"The check `{site.name}` is commented out, and nothing replaces it",
            severity=SEVERITIES[gravity],
            place=site.name,
        )


@file_check(AUTH_DISABLED, select=checks.middleware_files)
def idle_middleware(project: Project, path: str) -> Iterator[Finding]:
    if site := checks.idle_middleware(project, path):
        yield AUTH_DISABLED.finding(
            first_line(project, site),
            "matcher",
            title="The middleware checks who is signed in, but its matcher matches no page "
            "or route",
            severity=P2,
            fix="List the paths to protect in `config.matcher`, such as `/dashboard/:path*`.",
        )
