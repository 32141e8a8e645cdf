"""An audit: findings and coverage from any source, with what follows from them."""

from typing import NamedTuple

from checkyourself.model.access import AccessMap
from checkyourself.model.coverage import Row
from checkyourself.model.finding import Finding
from checkyourself.model.score import Score

BATCH_SIZE = 3


class Audit(NamedTuple):
    project: str
    findings: tuple[Finding, ...]
    # All 20 in order, or none if neither a scan nor a coverage file gave any.
    rows: tuple[Row, ...]
    score: Score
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
    batch: tuple[BacklogItem, ...]

    @property
    def remaining(self) -> int:
        """How many unresolved findings wait behind the batch."""
        waiting = sum(item.finding.status.unresolved and not item.gap for item in self.items)
        return waiting - len(self.batch)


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
