"""Requests, links and password resets that lead nowhere."""

from collections.abc import Iterator

from checkyourself.access.wiring.links import Purpose, dead_links
from checkyourself.access.wiring.recovery import unfinished_resets
from checkyourself.access.wiring.requests import unserved_requests
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

ROUTE_NOT_SERVED = Rule(
    id="route-not-served",
    title="The browser calls routes that the app does not serve",
    severity=Severity.P1,
    surface="S04",
    risk="The request fails every time, so what the user asked for never happens.",
    fix="Add the route or mount its router, or correct the address and the method.",
    verify="Use the feature: the network tab shows no 404 or 405.",
    fires_on="A request that a page makes to its own app, where every route was found and none "
    "has that address and method. It is P2 if it only reads, or reports in the background.",
    quiet_on="Functions that nothing calls, addresses that a rewrite or a proxy names, clients "
    "of another service, and apps with a route or a server that could not be followed.",
    concept="The contract between a client and its server",
)
PAGE_NOT_SERVED = Rule(
    id="page-not-served",
    title="Links lead to pages that the app does not have",
    severity=Severity.P1,
    surface="S03",
    risk="Whoever follows one lands on a page that is not found.",
    fix="Add the page, or correct or remove the link.",
    verify="Follow the link in a production build.",
    fires_on="A link or a redirect to a path that no page of Next.js, React Router or Wouter has. "
    "It is P1 for the way to sign in, to pay or to make a record, and for the page that a buyer "
    "comes back to. Any other is P2, as is a link or a button to sign in where another page does.",
    quiet_on="Components that no page shows, paths that a rewrite or a redirect names, and apps "
    "whose routes are computed.",
    concept="Routing",
)
PASSWORD_RESET_DEAD_END = Rule(
    id="password-reset-dead-end",
    title="A password reset cannot be completed",
    severity=Severity.P1,
    surface="S05",
    risk="Whoever forgets their password can never set a new one.",
    fix="Point the reset link at a page that asks for the new password, and saves it. With "
    "Supabase, that page calls `auth.updateUser({ password })`.",
    verify="Ask for a reset, follow the link, set a new password and sign in with it.",
    fires_on="A Supabase reset in an app where nothing sets a password, and a link for a reset "
    "that leads to no page.",
    quiet_on="Resets that nothing starts, and providers that host the page themselves.",
    concept="Account recovery",
)


@project_check(ROUTE_NOT_SERVED, derived=True)
def requests_to_nowhere(project: Project) -> Iterator[Finding]:
    rule = ROUTE_NOT_SERVED
    for method, address, location, others, is_action in unserved_requests(project):
        label = f"{method} {address}".strip()
        served = f"only {' and '.join(others)} is served there" if others else "no route serves it"
        severity = Severity.P1 if is_action else Severity.P2
        yield rule.finding(
            location,
            label,
            title=f"The browser calls `{label}`, and {served}",
            severity=severity,
            place=label,
            root=rule.finding(None, severity, severity=severity),
        )


@project_check(PAGE_NOT_SERVED, derived=True)
def links_to_nowhere(project: Project) -> Iterator[Finding]:
    rule = PAGE_NOT_SERVED
    for address, location, purpose in dead_links(project):
        if purpose is not Purpose.RECOVERY:
            severity = Severity.P2 if purpose is Purpose.OTHER else Severity.P1
            who = "Buyers who have paid" if purpose is Purpose.AFTER_PAYING else "Users"
            yield rule.finding(
                location,
                address,
                title=f"{who} are sent to `{address}`, and no page has that path",
                severity=severity,
                place=address,
                root=rule.finding(None, severity, severity=severity),
            )


@project_check(PASSWORD_RESET_DEAD_END, derived=True)
def resets_to_nowhere(project: Project) -> Iterator[Finding]:
    rule = PASSWORD_RESET_DEAD_END
    unfinished = list(unfinished_resets(project))
    for location in unfinished[:1]:
        title = "A password reset is sent, and nothing in the app sets a new password"
        yield rule.finding(location, "no update", title=title, evidence=map(str, unfinished))
    for address, location, purpose in () if unfinished else dead_links(project):
        if purpose is Purpose.RECOVERY:
            title = f"A password reset leads to `{address}`, and no page has that path"
            yield rule.finding(location, address, title=title)
