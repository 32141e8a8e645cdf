"""Coverage, backlog and report results as JSON documents."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from checkyourself.model.audit import (
    BATCH_SIZE,
    Audit,
    Backlog,
    BacklogItem,
    CoverageCheck,
    Report,
    Topic,
    Violation,
)
from checkyourself.model.coverage import Row, RowStatus
from checkyourself.model.score import Score
from checkyourself.model.setup import Setup, Waiving
from checkyourself.model.verification import Verification
from checkyourself.render.envelope import Json, envelope, now
from checkyourself.render.json import finding_json, location_json, member_json, row_json
from checkyourself.render.json_score import progress_json, score_json

_BATCH_BASIS = {
    "name": "highest_severity_batch",
    "selection": f"At most {BATCH_SIZE} causes of the highest severity present, by category number "
    "and then id.",
    "safety_analysis": "not performed",
}
_SUMMARY_KEYS = ("score", "raw_score", "potential", "score_mode", "confidence", "counts")


def coverage_json(project: str, rows: Iterable[Row], prompts: Mapping[str, Sequence[str]]) -> Json:
    surfaces = [row_json(row) | {"what_to_inspect": list(prompts[row.id])} for row in rows]
    return {**envelope("coverage"), "project": project, "surfaces": surfaces}


def coverage_check_json(check: CoverageCheck) -> Json:
    statuses = Counter(row.status for row in check.rows)
    return {
        **envelope("coverage-check"),
        "complete": not check.errors,
        "errors": [{"surface": id or None, "message": message} for id, message in check.errors],
        "warnings": list(check.warnings),
        "statuses": {status.value: statuses[status] for status in RowStatus},
    }


def backlog_json(backlog: Backlog, warnings: Sequence[str]) -> Json:
    return {
        **envelope("backlog"),
        "remediation_backlog": _items(backlog.items),
        "highest_severity_batch": _ids(backlog.batch),
        "first_approval_batch": _ids(backlog.batch),
        "batch_basis": dict(_BATCH_BASIS),
        "warnings": list(warnings),
    }


def next_json(backlog: Backlog, audit: Audit) -> Json:
    batch = [first | {"same_cause": rest} for first, *rest in map(_items, backlog.causes)]
    return {
        **envelope("next-batch"),
        "highest_severity_batch": batch,
        "next_approval_batch": batch,
        "finding_ids": _ids(backlog.batch),
        "batch_basis": dict(_BATCH_BASIS),
        "remaining": backlog.remaining,
        "progress": progress_json(audit.score, audit.progress),
        "warnings": list(audit.score.warnings),
    }


def validation_json(kind: str, violations: Sequence[Violation]) -> Json:
    errors = [violation._asdict() for violation in violations]
    return {**envelope("validation"), "kind": kind, "valid": not errors, "errors": errors}


def init_json(setup: Setup) -> Json:
    files = [{"path": f.path, "action": f.action, "detail": f.detail} for f in setup.files]
    return {**envelope("init"), "files": files, "next_steps": list(setup.next_steps)}


def verification_json(result: Verification) -> Json:
    return {
        **envelope("verification"),
        "id": result.id,
        "verdict": result.fate.verdict.value,
        "reason": result.fate.reason,
        "finding": finding_json(result.fate.finding),
        "new_blockers": [finding_json(finding) for finding in result.new],
        "blockers": result.blockers,
    }


def waiver_json(result: Waiving) -> Json:
    entry = result.entry
    return {
        **envelope("waiver"),
        "path": result.path,
        "written": result.written,
        "id": entry.id,
        "reason": entry.reason,
        "files": list(entry.files),
        "status": entry.status.value,
        "expires": entry.expires.isoformat() if entry.expires else None,
        "findings": [finding_json(finding) for finding in result.covered],
    }


def history_entry_json(score: Score, note: str) -> Json:
    scored = score_json(score)
    return {"generated_at": now(), **{key: scored[key] for key in _SUMMARY_KEYS}, "note": note}


def report_json(report: Report) -> Json:
    return {
        **envelope("report"),
        **_audit(report.audit),
        "remediation_backlog": _items(report.backlog.items),
        "first_approval_batch": _ids(report.backlog.batch),
        "learning_plan_seeds": [topic.concept for topic in report.plan.topics],
        "history": _history(report),
    }


def dashboard_json(report: Report) -> Json:
    """It has the keys of both forms of the document."""
    return {
        **envelope("dashboard-data"),
        "app_name": report.audit.project,
        **_audit(report.audit),
        "backlog": _items(report.backlog.items),
        "learning_plan": [_topic(topic) for topic in report.plan.topics],
        "history": _history(report),
    }


def learning_plan_json(report: Report) -> Json:
    plan = report.plan
    return {
        **envelope("learning-plan"),
        "project": report.audit.project,
        "inferred_level": plan.level,
        "level_basis": plan.level_basis,
        "topics": [_topic(topic) for topic in plan.topics],
        "seven_day_plan": list(plan.seven_days),
        "thirty_day_plan": list(plan.thirty_days),
    }


def _audit(audit: Audit) -> Json:
    scored = score_json(audit.score)
    return {
        "project": audit.project,
        **{
            key: scored[key] for key in (*_SUMMARY_KEYS, "caps_applied", "per_category", "warnings")
        },
        "progress": progress_json(audit.score, audit.progress),
        "coverage": [row_json(row) for row in audit.rows],
        "findings": [finding_json(finding) for finding in audit.findings],
    }


def _history(report: Report) -> list[Json]:
    entries = (entry._asdict().items() for entry in report.history)
    return [{key: value for key, value in entry if value is not None} for entry in entries]


def _items(items: Iterable[BacklogItem]) -> list[Json]:
    return [
        {
            "finding_id": finding.id,
            "rule": finding.rule,
            "severity": finding.severity.value,
            "category": finding.category,
            "status": finding.status.value,
            "finding": finding.title,
            "location": location_json(finding.location),
            "plain_english_risk": finding.risk,
            "evidence": list(finding.evidence),
            "members": [member_json(member) for member in finding.members],
            "parts": [finding_json(part) for part in finding.parts],
            "cause": finding.cause,
            "fix_summary": finding.fix,
            "why_this_order": why,
            "verification": finding.verification,
            "rollback": finding.rollback,
            "learning_value": learning_value,
        }
        for finding, why, learning_value, _ in items
    ]


def _ids(items: Iterable[BacklogItem]) -> list[str]:
    return [item.finding.id for item in items]


def _topic(topic: Topic) -> Json:
    return {
        "concept": topic.concept,
        "triggering_finding": topic.trigger.id,
        "finding": topic.trigger.title,
        "severity": topic.trigger.severity.value,
        "occurrences": topic.occurrences,
        "why_it_matters": topic.why_it_matters,
        "exercise": topic.exercise,
    }
