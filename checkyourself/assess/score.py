"""The score: findings and coverage rows in, a number with its reasons out."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from checkyourself.model import rubric
from checkyourself.model.coverage import Row, RowStatus
from checkyourself.model.finding import Finding, by_priority, count_unresolved
from checkyourself.model.rubric import CATEGORIES, SURFACES, Category, is_critical
from checkyourself.model.score import Cap, CategoryScore, EvidenceNeeded, Penalty, Score, ScoreMode


def score(findings: Iterable[Finding], rows: Iterable[Row], mode: ScoreMode) -> Score:
    """A surface with no row, or with a null one, counts as Unknown."""
    costly = sorted((f for f in findings if f.status.costs_points), key=by_priority)
    given = {row.id: row for row in rows if row.status is not None}
    every = [given.get(id) or Row(id, RowStatus.UNKNOWN) for id in SURFACES]
    counts = count_unresolved(costly)

    categories = _categories(costly, every)
    raw = _total(categories)
    caps = _caps(counts, every)
    if mode is not ScoreMode.COVERAGE_BACKED:
        caps.append(Cap(rubric.CAP_ESTIMATE, "An estimate: no coverage file backs it"))

    passed = [row if row.settled else Row(row.id, RowStatus.PASS, ("assumed",)) for row in every]
    potential = min([_total(_categories(costly, passed)), *(c.cap for c in _caps(counts, passed))])
    complete = len(given) == len(SURFACES) and mode is ScoreMode.COVERAGE_BACKED
    return Score(
        score=min([raw, *(cap.cap for cap in caps)]),
        raw_score=raw,
        potential=potential,
        mode=mode,
        confidence=_confidence(every) if complete else "low",
        counts=counts,
        caps_applied=tuple(sorted(caps)),
        findings_scored=tuple(f.id for f in costly if f.category in CATEGORIES),
        coverage_complete=complete,
        manual_evidence_needed=tuple(
            EvidenceNeeded(row.category, row.id, needed)
            for row in every
            if row.category in CATEGORIES and (needed := _needed(row))
        ),
        per_category=categories,
        warnings=_warnings(costly, every),
    )


def _categories(findings: Sequence[Finding], rows: Sequence[Row]) -> tuple[CategoryScore, ...]:
    return tuple(
        _category(
            category,
            [finding for finding in findings if finding.category == category.id],
            [row for row in rows if row.category == category.id],
        )
        for category in CATEGORIES.values()
    )


def _total(categories: Iterable[CategoryScore]) -> int:
    return round(sum(category.awarded for category in categories))


def _category(category: Category, findings: list[Finding], rows: list[Row]) -> CategoryScore:
    share = Fraction(category.weight, len(rows))
    doubt = Fraction(0) if category.critical else share / 2
    raw = sum((share if row.settled else doubt for row in rows), Fraction(0))
    penalties = _penalties(category, findings)
    return CategoryScore(
        id=category.id,
        coverage_status=_status(rows),
        raw=raw,
        penalties=penalties,
        awarded=max(Fraction(0), raw - sum(penalty.points for penalty in penalties)),
        evidence_reviewed=tuple(text for row in rows for text in row.evidence_reviewed),
        missing_evidence=tuple(text for row in rows for text in _needed(row)),
        to_raise=(
            *(f"Fix {p.rule or p.finding_id} ({p.severity}): {p.title}" for p in penalties),
            *(f"Settle {row.id}: {text}" for row in rows for text in _needed(row)),
        ),
    )


def _penalties(category: Category, worst_first: list[Finding]) -> tuple[Penalty, ...]:
    counted: dict[str | int, Finding] = {}
    for position, finding in enumerate(worst_first):
        counted.setdefault(finding.rule or position, finding)
    percent = Fraction(category.weight, 100)
    return tuple(
        Penalty(f.id, f.rule, f.title, f.severity, percent * rubric.PENALTY_PERCENT[f.severity])
        for f in counted.values()
    )


def _status(rows: list[Row]) -> RowStatus:
    statuses = {row.status if row.settled else RowStatus.UNKNOWN for row in rows}
    order = (RowStatus.UNKNOWN, RowStatus.FINDING, RowStatus.PASS, RowStatus.NOT_APPLICABLE)
    return next(status for status in order if status in statuses)


def _needed(row: Row) -> tuple[str, ...]:
    if row.settled or row.missing_evidence:
        return row.missing_evidence
    if row.status is RowStatus.NOT_APPLICABLE:
        return (f"A reason why this does not apply: {SURFACES[row.id].name}",)
    return (f"Evidence of a review: {SURFACES[row.id].name}",)


def _critical_gaps(rows: Iterable[Row]) -> list[str]:
    return [row.id for row in rows if is_critical(row.category) and _needed(row)]


def _caps(counts: Mapping[str, int], rows: Sequence[Row]) -> list[Cap]:
    caps = []
    if counts["P0"]:
        caps.append(Cap(rubric.CAP_OPEN_P0, "An unresolved P0"))
    if counts["P1"]:
        caps.append(Cap(rubric.CAP_OPEN_P1, "An unresolved P1"))
    if gaps := _critical_gaps(rows):
        reason = f"Evidence is missing in a critical category: {', '.join(gaps)}"
        caps.append(Cap(rubric.CAP_CRITICAL_GAP, reason))
    if gaps := [r.id for r in rows if r.category in rubric.LAUNCH_CATEGORIES and not r.settled]:
        reason = f"A surface that a launch depends on is Unknown: {', '.join(gaps)}"
        caps.append(Cap(rubric.CAP_LAUNCH_GAP, reason))
    return caps


def _confidence(rows: Sequence[Row]) -> str:
    if _critical_gaps(rows):
        return "low"
    doubtful = (not r.settled or (r.category == "C5" and r.missing_evidence) for r in _scored(rows))
    return "medium" if any(doubtful) else "high"


def _scored(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.category in CATEGORIES]


def _warnings(findings: Sequence[Finding], rows: Sequence[Row]) -> tuple[str, ...]:
    with_findings = {part.category for finding in findings for part in (finding, *finding.parts)}
    return tuple(
        f"{row.id} is marked Finding, but {row.category} has no finding that costs points. "
        "Add the finding, or mark the row Pass."
        for row in _scored(rows)
        if row.status is RowStatus.FINDING and row.category not in with_findings
    )
