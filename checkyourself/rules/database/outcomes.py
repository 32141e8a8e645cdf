"""What holds in any order that the SQL may have run in, and what could not be read."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from checkyourself.database.catalog import Origin
from checkyourself.database.databases import Database, client_outcomes
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.project.facts import Project
from checkyourself.rules.database.causes import by_statement

_Outcome = TypeVar("_Outcome", Finding, Finding | Skipped)

_OUT_OF_ORDER = (
    " Other SQL here would put this right, but no migration tool runs that afterwards. If it is "
    "the cure, make it a new migration."
)


def in_every_order(
    project: Project, judge: Callable[[Database], Iterable[_Outcome]]
) -> Iterator[_Outcome]:
    """What the likeliest order gives, and whatever is new or graver in another."""
    for likeliest, *others in client_outcomes(project):
        found = list(judge(likeliest))
        for other in others:
            known = [outcome for outcome in found if isinstance(outcome, Finding)]
            places = {finding.location for finding in known}
            findings = (outcome for outcome in judge(other) if isinstance(outcome, Finding))
            twins: dict[tuple[str, str], list[Finding]] = {}
            for finding in sorted(known, key=lambda finding: finding.severity, reverse=True):
                twins.setdefault((finding.rule, finding.place), []).append(finding)
            for finding in sorted(findings, key=lambda f: (f.location not in places, f.severity)):
                graded = at_most_p2(finding) if other.is_unlikely else finding
                twin = same.pop() if (same := twins.get((finding.rule, finding.place))) else None
                if twin is None or graded.severity < twin.severity:
                    found = [outcome for outcome in found if outcome is not twin]
                    found.append(graded._replace(risk=graded.risk + _OUT_OF_ORDER))
        yield from by_statement(project, found)


def at_most_p2(finding: Finding) -> Finding:
    members = (m._replace(severity=max(m.severity, Severity.P2)) for m in finding.members)
    return finding._replace(severity=max(finding.severity, Severity.P2), members=tuple(members))


def unreadable(origin: Origin, what: str, surfaces: tuple[str, ...]) -> Skipped:
    """With the lines of its whole statement, so that a change to any of them cannot pass."""
    return Skipped(origin.path, f"not understood: {what}", surfaces, *origin.span)
