"""Handlers that run into a certain error."""

from collections.abc import Iterator

from checkyourself.access.wiring.throws import certain_throws
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

CODE_ALWAYS_THROWS = Rule(
    id="code-always-throws",
    title="Requests run into code that always throws",
    severity=Severity.P1,
    surface="S04",
    risk="Each request that gets this far fails, whatever it holds.",
    fix="Correct the name or the call, or add what is missing.",
    verify="Add a test that takes a request through this line.",
    fires_on="In code that a handler runs: a method that the project's own class lacks, a keyword "
    "that its model lacks, a template, a Flask endpoint or a Django URL name that does not exist, "
    "a query with the "
    "wrong number of values, and an event handler in a server component. It is P2 if no page "
    "names the route, where the request has already failed or is being turned away, and for copy "
    "such as an FAQ.",
    quiet_on="Classes with a base or with members that are added as they run, a call that is "
    "tested for first, templates of packages, and code that no handler runs.",
    concept="Type checks and smoke tests",
)


@project_check(CODE_ALWAYS_THROWS, derived=True)
def throwing_code(project: Project) -> Iterator[Finding]:
    rule = CODE_ALWAYS_THROWS
    for fault, handler, is_met in certain_throws(project):
        yield rule.finding(
            fault.location,
            fault.subject,
            title=f"{fault.problem}, so `{handler.label}` fails there",
            severity=Severity.P1 if is_met else Severity.P2,
            place=handler.label,
            root=rule.finding(None, "linked" if is_met else "unlinked"),
        )
