"""A score with its reasons."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from checkyourself.model.coverage import RowStatus
from checkyourself.model.finding import Severity
from checkyourself.model.rubric import CATEGORIES


class ScoreMode(StrEnum):
    COVERAGE_BACKED = "coverage-backed"
    SCAN_DERIVED = "scan-derived-estimate"
    FINDING_ONLY = "finding-only-estimate"


class Penalty(NamedTuple):
    finding_id: str
    rule: str
    title: str
    severity: Severity
    points: Fraction


class Cap(NamedTuple):
    cap: int
    reason: str


class EvidenceNeeded(NamedTuple):
    category: str
    surface: str
    needed: tuple[str, ...]


class CategoryScore(NamedTuple):
    id: str
    coverage_status: RowStatus
    raw: Fraction
    penalties: tuple[Penalty, ...]
    awarded: Fraction
    evidence_reviewed: tuple[str, ...]
    missing_evidence: tuple[str, ...]
    to_raise: tuple[str, ...]

    @property
    def lost_to_findings(self) -> Fraction:
        """All that they would take if no row were Unknown, since evidence cannot win it back."""
        taken = sum((penalty.points for penalty in self.penalties), Fraction(0))
        return min(Fraction(CATEGORIES[self.id].weight), taken)

    @property
    def lost_to_unknown(self) -> Fraction:
        return CATEGORIES[self.id].weight - self.awarded - self.lost_to_findings


class Score(NamedTuple):
    score: int
    raw_score: int
    potential: int
    mode: ScoreMode
    confidence: str
    counts: dict[str, int]
    caps_applied: tuple[Cap, ...]
    findings_scored: tuple[str, ...]
    coverage_complete: bool
    manual_evidence_needed: tuple[EvidenceNeeded, ...]
    per_category: tuple[CategoryScore, ...]
    warnings: tuple[str, ...] = ()

    @property
    def blockers(self) -> int:
        return self.counts["P0"] + self.counts["P1"]


class Movement(NamedTuple):
    """What became of the blockers that an earlier commit had."""

    since: str
    fixed: int
    # The ids of secrets that left the files, and of what is no longer reported but not seen fixed.
    to_revoke: tuple[str, ...]
    unconfirmed: tuple[str, ...]


class Progress(NamedTuple):
    """What moves while a cap, or a category at zero, holds the score still."""

    blockers_after_batch: int
    score_after_batch: int
    score_without_blockers: int
    movement: Movement | None = None
