"""A score and its progress as JSON."""

from fractions import Fraction

from checkyourself.model.rubric import CATEGORIES
from checkyourself.model.score import CategoryScore, Penalty, Progress, Score
from checkyourself.render.envelope import Json, envelope


def score_json(score: Score, progress: Progress | None = None) -> Json:
    return {
        **envelope("score"),
        "score": score.score,
        "raw_score": score.raw_score,
        "potential": score.potential,
        "score_mode": score.mode.value,
        "confidence": score.confidence,
        "counts": dict(score.counts),
        "caps_applied": [cap._asdict() for cap in score.caps_applied],
        "findings_scored": list(score.findings_scored),
        "coverage_complete": score.coverage_complete,
        "manual_evidence_needed": [
            {"category": category, "surface": surface, "needed": list(needed)}
            for category, surface, needed in score.manual_evidence_needed
        ],
        "per_category": [category_json(category) for category in score.per_category],
        "warnings": list(score.warnings),
    } | ({"progress": progress_json(score, progress)} if progress else {})


def progress_json(score: Score, progress: Progress) -> Json:
    moved = progress.movement
    return {
        "since": moved.since if moved else None,
        "fixed": moved.fixed if moved else None,
        "to_revoke": list(moved.to_revoke if moved else ()),
        "unconfirmed": list(moved.unconfirmed if moved else ()),
        "blockers": score.blockers,
        "score": score.score,
        "raw_score": score.raw_score,
        "blockers_after_batch": progress.blockers_after_batch,
        "score_after_batch": progress.score_after_batch,
        "score_without_blockers": progress.score_without_blockers,
    }


def category_json(category: CategoryScore) -> Json:
    return {
        "id": category.id,
        "category": CATEGORIES[category.id].name,
        "weight": CATEGORIES[category.id].weight,
        "coverage_status": category.coverage_status.value,
        "raw": points(category.raw),
        "penalties": [_penalty(penalty) for penalty in category.penalties],
        "awarded": points(category.awarded),
        "lost_to_findings": points(category.lost_to_findings),
        "lost_to_unknown": points(category.lost_to_unknown),
        "evidence_reviewed": list(category.evidence_reviewed),
        "missing_evidence": list(category.missing_evidence),
        "to_raise": list(category.to_raise),
    }


def points(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else round(float(value), 2)


def _penalty(penalty: Penalty) -> Json:
    return {
        "finding_id": penalty.finding_id,
        "rule": penalty.rule,
        "severity": penalty.severity.value,
        "points": points(penalty.points),
    }
