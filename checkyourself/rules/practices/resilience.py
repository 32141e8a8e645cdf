"""What happens when something fails: who hears of it, how long it waits, what the user sees."""

from collections.abc import Iterator

from checkyourself.access.operations import error_trackers, is_app, outgoing_requests
from checkyourself.frameworks.error_pages import has_components, has_error_boundary
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.stack import technologies
from checkyourself.rules.checks import project_check

NO_ERROR_TRACKING = Rule(
    id="no-error-tracking",
    title="Nothing tells you when the app fails",
    severity=Severity.P3,
    surface="S17",
    risk="Errors stay in users' browsers and in logs that nobody reads, until someone complains.",
    fix="Add an error tracker, such as Sentry, to the browser and the server, and send its "
    "alerts somewhere that you look.",
    verify="Throw an error on the deployed app: an alert arrives.",
    fires_on="A web or mobile app with no error tracker or telemetry. A package that is listed, "
    "and that nothing imports or loads, does not count.",
    quiet_on="Sentry, Datadog, OpenTelemetry and the like. Libraries and scripts.",
    concept="Error tracking",
)
REQUEST_NO_TIMEOUT = Rule(
    id="request-no-timeout",
    title="Calls to other services have no time limit",
    severity=Severity.P3,
    surface="S16",
    risk="When that service hangs, your requests hang with it and pile up.",
    fix="Pass `signal: AbortSignal.timeout(10_000)` to `fetch`, or `timeout: 10_000` to axios.",
    verify="Point the call at a server that never answers: it fails within the limit.",
    fires_on="Server code that calls `fetch`, axios, `requests` or `urlopen` with no time limit. "
    "One finding covers the project.",
    quiet_on="A timeout or an abort signal, options that are built elsewhere, browser code and "
    "developers' scripts.",
    concept="Timeouts",
)
NO_ERROR_BOUNDARY = Rule(
    id="no-error-boundary",
    title="One rendering error blanks the whole page",
    severity=Severity.P3,
    surface="S03",
    risk="When a component fails, users lose the whole screen and have no way back.",
    fix="Wrap the app in an error boundary, such as `ErrorBoundary` from `react-error-boundary`, "
    "with a message and a button to try again.",
    verify="Throw an error in a component: the message appears in its place.",
    fires_on="A React app with no error boundary, error route or error page.",
    quiet_on="A boundary component, a router's `errorElement`, and Next.js error files.",
    concept="Error boundaries",
)


@project_check(NO_ERROR_TRACKING)
def missing_error_tracking(project: Project) -> Iterator[Finding]:
    if is_app(project) and not error_trackers(project):
        evidence = ["No code imports or loads an error tracker"]
        yield NO_ERROR_TRACKING.finding(None, "project", evidence=evidence)


@project_check(REQUEST_NO_TIMEOUT)
def missing_time_limits(project: Project) -> Iterator[Finding]:
    unlimited = [call for call in outgoing_requests(project) if not call.has_time_limit]
    if places := [call.location for call in unlimited]:
        calls = (
            "A call to another service has"
            if len(places) == 1
            else f"{len(places)} calls to other services have"
        )
        yield REQUEST_NO_TIMEOUT.finding(
            places[0],
            "project",
            title=f"{calls} no time limit",
            fix="Pass `timeout=10` to each call." if places[0].path.endswith(".py") else "",
            evidence=map(str, places),
            members=(
                REQUEST_NO_TIMEOUT.member(c.client, c.location.path, c.location) for c in unlimited
            ),
        )


@project_check(NO_ERROR_BOUNDARY)
def missing_error_boundary(project: Project) -> Iterator[Finding]:
    frontend = technologies(project, "frontend")
    if "React" not in frontend or (len(frontend) == 1 and not project.named("index.html")):
        return
    is_next = "Next.js" in frontend
    if "Astro" not in frontend and has_components(project) and not has_error_boundary(project):
        fix = (
            "Add `app/error.tsx` (or `pages/_error.tsx`) with a message and a button to try again."
        )
        yield NO_ERROR_BOUNDARY.finding(
            None, "project", fix=fix if is_next else "", evidence=["No error boundary was found"]
        )
