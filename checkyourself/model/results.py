"""The results of scan, diff and gate. Each carries all that a renderer needs."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.access import AccessChange
from checkyourself.model.advisory import AdvisoryData
from checkyourself.model.coverage import Row, Skipped
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.release import ReleaseItem
from checkyourself.model.rule import Rule
from checkyourself.model.score import Progress, Score


class Inventory(NamedTuple):
    """What a project is made of. Mappings are keyed by a manifest's path or a surface's name."""

    stack_signals: tuple[str, ...]
    dependencies: Mapping[str, tuple[str, ...]]
    scripts: Mapping[str, Mapping[str, str]]
    env_files: tuple[str, ...]
    tests: tuple[str, ...]
    ci: tuple[str, ...]
    risk_surfaces: Mapping[str, tuple[str, ...]]
    tree: tuple[str, ...]


class ScanResult(NamedTuple):
    project: str
    # The project's folder inside its repository ("apps/web/" or ""). Paths are relative to it.
    prefix: str
    deep: bool
    files_scanned: int
    skipped: tuple[Skipped, ...]
    inventory: Inventory
    # Worst first, waived ones included.
    findings: tuple[Finding, ...]
    surfaces: tuple[Row, ...]
    score: Score
    progress: Progress
    # The definitions behind `findings`, by id.
    rules: Mapping[str, Rule]
    # A file that exists, for formats that need a place for a repository-wide finding.
    anchor: str
    notes: tuple[str, ...] = ()
    advisories: tuple[AdvisoryData, ...] = ()


class Pair(NamedTuple):
    old: Finding
    new: Finding


class Regression(NamedTuple):
    """`type` is `newly_open`, `reopened` or `severity_escalated`."""

    finding: Finding
    type: str


class Diff(NamedTuple):
    # Of an old finding that has new members, it holds the part that they make up.
    added: tuple[Finding, ...]
    # Gone, or changed to a resolved status.
    resolved: tuple[Finding, ...]
    # Every finding that is on both sides, changed or not.
    pairs: tuple[Pair, ...]
    old_counts: dict[str, int]
    new_counts: dict[str, int]
    regressions: tuple[Regression, ...]
    count_regression: bool
    # None never fails.
    fail_on: Severity | None

    @property
    def regression(self) -> bool:
        return bool(self.regressions) or self.count_regression


class Side(NamedTuple):
    """One side of a gate. `commit` is None for a work tree, an index or the empty tree."""

    ref: str
    commit: str | None
    score: Score | None


class Loosening(NamedTuple):
    """Something that a change does to make the gate more lenient.

    `kind` is `inline`, or the config key: `suppress`, `exclude`, `rules`, `guards`, `require`,
    `fail_on`, `advisories` or `coverage`.
    """

    kind: str
    target: str
    reason: str
    location: Location | None


class Omission(StrEnum):
    """Why a path is left out, in whole or for all but the search for secrets."""

    EXCLUDED = "excluded"
    BINARY = "binary"
    SUBMODULE = "submodule"
    SYMLINK = "symlink"
    NOT_SHIPPED = "not-shipped"
    LANGUAGE = "language"


class LeftOut(NamedTuple):
    path: str
    why: Omission
    changed: bool


class Scope(NamedTuple):
    files_read: int
    # Added, edited or deleted, whether or not they are read.
    files_changed: int
    files_excluded: int
    # What the change touches and no rule reads in full, and every submodule.
    left_out: tuple[LeftOut, ...]


class GateResult(NamedTuple):
    project: str
    prefix: str
    base: Side
    head: Side
    diff: Diff
    # The head's findings and the history findings, worst first, waived ones included.
    findings: tuple[Finding, ...]
    waivers_added: tuple[Loosening, ...]
    waivers_trusted: bool
    skipped: tuple[Skipped, ...]
    scope: Scope
    # Set when `--min-score` fails the head.
    below_min_score: int | None
    rules: Mapping[str, Rule]
    anchor: str
    # The command line that gives this result again.
    reproduce: str
    notes: tuple[str, ...] = ()
    access: tuple[AccessChange, ...] = ()
    release: tuple[ReleaseItem, ...] = ()
    advisories: tuple[AdvisoryData, ...] = ()

    @property
    def blocked(self) -> bool:
        return self.diff.regression or self.below_min_score is not None

    @property
    def verdict(self) -> str:
        return "block" if self.blocked else "pass"
