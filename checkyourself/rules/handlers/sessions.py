"""Sessions that another site can use, and that outlast a ban."""

from collections.abc import Iterator

from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.bans import idle_bans
from checkyourself.access.harms.forgery import forgeable_changes
from checkyourself.access.sessions import cross_site_cookie
from checkyourself.access.sites import first_line
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.handlers.outcomes import worst_of
from checkyourself.rules.handlers.report import Hit, Subject, plainly

FORGERY = Rule(
    id="cross-site-request-forgery",
    title="Any website can act as a user who is signed in",
    severity=Severity.P1,
    surface="S05",
    risk="With `SameSite=None`, browsers send the session's cookie along with a form that any "
    "other site submits, and nothing here tells that from the user's own request.",
    fix="Serve the app and its API from one site and use `SameSite=Lax`. Otherwise refuse each "
    "change whose `Origin` header is not your front end's.",
    verify="Post a form to the API from a page on another origin while signed in. It should be "
    "refused.",
    fires_on="`SameSite=None` in an app with a session cookie, and a change that a plain form can "
    "make. It is P1 if that sets a password or an address or changes billing, or if CORS lets "
    "every origin in. Otherwise it is P2.",
    quiet_on="A CSRF token, a test of the origin or of the current password, a token that only a "
    "header carries, and Express apps that parse only JSON.",
    concept="cross-site request forgery",
)
IDLE_BAN = Rule(
    id="disabled-account-signs-in",
    title="An account that an admin has switched off can still sign in",
    severity=Severity.P1,
    surface="S05",
    risk="The admin is told that the user is locked out, and the user keeps all their access.",
    fix="Refuse such an account at sign-in, and wherever a session or a token is accepted.",
    verify="Switch a test account off. Its password and its open session should both be refused.",
    fires_on="A column such as `isActive` or `banned` that an admin's handler sets on an account, "
    "where the app's own sign-in never reads it and no other handler tests it. Also a second way "
    "in, such as a provider's, where only the test of the password looks at it.",
    quiet_on="A test of the column on any user's path, and a library's or a provider's sign-in.",
    concept="revoking access",
)


@project_check(FORGERY, derived=True)
def forged_requests(project: Project) -> Iterator[Finding]:
    cookie = cross_site_cookie(project)
    members = [
        member
        for handler in (all_handlers(project) if cookie else ())
        if (harms := list(forgeable_changes(project, handler)))
        for member in Subject(project, handler).members(
            FORGERY, [Hit.of(worst_of(harms))], handler.label
        )
    ]
    if members := sorted(members, key=lambda member: member.severity):
        changes = (f"{member.location} {member.name} can be made to do this" for member in members)
        yield FORGERY.finding(
            cookie,
            "session cookie",
            severity=members[0].severity,
            evidence=[f"{cookie} lets other sites have the cookie sent", *changes],
            members=members,
        )


@project_check(IDLE_BAN, derived=True)
def bans(project: Project) -> Iterator[Finding]:
    for admin, write, column, sign_in, read in idle_bans(project):
        place = first_line(project, Subject(project, sign_in).near(read))
        yield IDLE_BAN.finding(
            place,
            f"{plainly(write.target)} {plainly(column)}",
            title=f"`{sign_in.label}` lets in accounts that were switched off by `{column}`",
            evidence=[
                f"{first_line(project, write.site)} {admin.label} sets `{column}`",
                f"{place} finds the account, and nothing tests `{column}`",
            ],
        )
