"""What the views made for code review share: which findings are new, and where they are."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from checkyourself.model.finding import Finding, Location, Severity, by_priority
from checkyourself.model.results import GateResult, ScanResult

Result = ScanResult | GateResult

# Takes a place in the commit that was checked to the same place on a pull request's branch, or
# to None where the branch lacks it. Both paths are relative to the repository.
Relocate = Callable[[Location], Location | None]


class Triage(NamedTuple):
    """The unresolved findings, worst first. In a scan none is old, and P0 and P1 are `serious`."""

    serious: list[Finding]
    mild: list[Finding]
    old: list[Finding]

    @property
    def new(self) -> list[Finding]:
        return [*self.serious, *self.mild]


def triage(result: Result) -> Triage:
    """In a gate, `serious` is what blocks and `mild` is whatever else is new or got worse."""
    unresolved = [finding for finding in result.findings if finding.status.unresolved]
    if isinstance(result, ScanResult):
        serious = {finding.id for finding in unresolved if finding.severity <= Severity.P1}
        old = set()
    else:
        serious = {change.finding.id for change in result.diff.regressions}
        added = {finding.id: finding for finding in result.diff.added}
        unresolved = sorted((added.get(f.id, f) for f in unresolved), key=by_priority)
        old = {
            after.id
            for before, after in result.diff.pairs
            if before.status.unresolved and before.severity <= after.severity
        } - added.keys()
    return Triage(
        [finding for finding in unresolved if finding.id in serious],
        [finding for finding in unresolved if finding.id not in serious and finding.id not in old],
        [finding for finding in unresolved if finding.id in old],
    )


def in_repository(result: Result, location: Location) -> Location:
    return location._replace(path=posixpath.normpath(result.prefix + location.path))


def in_place(location: Location) -> Location:
    """The `Relocate` for a run that checked the branch itself."""
    return location


def split_fix(fix: str) -> tuple[str, str]:
    """A fix's prose, and the code that follows it with its indentation removed."""
    lines = fix.split("\n")
    prose = (line for line in lines if line and not line.startswith("    "))
    code = (line[4:] for line in lines if not line or line.startswith("    "))
    return " ".join(prose), "\n".join(code).strip("\n")
