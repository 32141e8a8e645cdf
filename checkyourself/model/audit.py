"""An audit: findings and coverage from any source, with what follows from them."""

from pathlib import Path
from typing import NamedTuple

from checkyourself.model.access import AccessMap
from checkyourself.model.coverage import Row
from checkyourself.model.finding import Finding
from checkyourself.model.score import Progress, Score

BATCH_SIZE = 3


class Scanning(NamedTuple):
    """The project that an audit scans, and what it wants of it besides the findings."""

    folder: Path
    deep: bool = False
    advisories: str | None = None
    # Whether to tell what was fixed since `base`, which by default is the default branch.
    compared: bool = False
    base: str | None = None
    mapped: bool = False


class Audit(NamedTuple):
    project: str
    findings: tuple[Finding, ...]
    # All 20 in order, or none if neither a scan nor a coverage file gave any.
    rows: tuple[Row, ...]
    score: Score
    progress: Progress
    access: AccessMap | None = None


class BacklogItem(NamedTuple):
    """`finding` has its fix, verification and rollback filled in."""

    finding: Finding
    why_this_order: str
    learning_value: str
    # It stands for a critical Unknown row, and is never in a batch.
    gap: bool = False


class Backlog(NamedTuple):
    items: tuple[BacklogItem, ...]
    # The next batch. Each cause has its worst finding first, then those that one edit settles too.
    causes: tuple[tuple[BacklogItem, ...], ...]

    @property
    def batch(self) -> tuple[BacklogItem, ...]:
        return tuple(cause[0] for cause in self.causes)

    @property
    def ids_in_batch(self) -> set[str]:
        return {item.finding.id for cause in self.causes for item in cause}

    @property
    def remaining(self) -> int:
        """How many unresolved findings wait behind the batch."""
        waiting = sum(item.finding.status.unresolved and not item.gap for item in self.items)
        return waiting - sum(map(len, self.causes))


class RowProblem(NamedTuple):
    """`surface` is empty for an entry that names none."""

    surface: str
    message: str


class CoverageCheck(NamedTuple):
    rows: tuple[Row, ...]
    errors: tuple[RowProblem, ...]
    warnings: tuple[str, ...]


class HistoryEntry(NamedTuple):
    generated_at: str
    score: int
    note: str = ""
    # None in an entry that has none.
    counts: dict[str, int] | None = None

    @property
    def blockers(self) -> int | None:
        return self.counts["P0"] + self.counts["P1"] if self.counts else None


class Topic(NamedTuple):
    concept: str
    trigger: Finding
    occurrences: int
    why_it_matters: str
    exercise: str


class LearningPlan(NamedTuple):
    level: str
    level_basis: str
    topics: tuple[Topic, ...]
    seven_days: tuple[str, ...]
    thirty_days: tuple[str, ...]


class Report(NamedTuple):
    audit: Audit
    backlog: Backlog
    plan: LearningPlan
    history: tuple[HistoryEntry, ...]


class Violation(NamedTuple):
    """What makes a document invalid, at a JSON path."""

    path: str
    message: str
