"""The results of scan, diff and gate as JSON documents."""

from collections.abc import Iterable, Iterator

from checkyourself import __version__
from checkyourself.model.access import AccessChange
from checkyourself.model.coverage import Row, Skipped
from checkyourself.model.finding import Finding, Location, Member, count_unresolved
from checkyourself.model.release import ReleaseItem
from checkyourself.model.results import Diff, GateResult, Loosening, Pair, ScanResult, Scope, Side
from checkyourself.model.rubric import SURFACES
from checkyourself.render.envelope import Json, envelope
from checkyourself.render.json_score import score_json


def scan_json(result: ScanResult) -> Json:
    inventory = result.inventory
    return {
        **envelope("scan"),
        "version": __version__,
        "project": result.project,
        "deep": result.deep,
        "files_scanned": result.files_scanned,
        "skipped": _skipped(result.skipped),
        "stack_signals": list(inventory.stack_signals),
        "dependencies": {path: list(names) for path, names in inventory.dependencies.items()},
        "scripts": {path: dict(scripts) for path, scripts in inventory.scripts.items()},
        "env_files": list(inventory.env_files),
        "tests": list(inventory.tests),
        "ci": list(inventory.ci),
        "risk_surfaces": {name: list(paths) for name, paths in inventory.risk_surfaces.items()},
        "tree": list(inventory.tree),
        "findings": [finding_json(finding) for finding in result.findings],
        "counts": count_unresolved(result.findings),
        "suppression_count": sum(finding.waiver is not None for finding in result.findings),
        "surfaces": [row_json(row) for row in result.surfaces],
        "advisories": [data._asdict() for data in result.advisories],
        "score": score_json(result.score, result.progress),
        "notes": list(result.notes),
    }


def gate_json(result: GateResult) -> Json:
    return {
        **envelope("gate"),
        "version": __version__,
        "project": result.project,
        "verdict": result.verdict,
        "base": _side(result.base),
        "head": _side(result.head),
        "diff": diff_json(result.diff),
        "access": [_access_change(change) for change in result.access],
        "before_you_deploy": [_release_item(item) for item in result.release],
        "advisories": [data._asdict() for data in result.advisories],
        "below_min_score": result.below_min_score,
        "waivers_added": [_loosening(waiver) for waiver in result.waivers_added],
        "waivers_trusted": result.waivers_trusted,
        "skipped": _skipped(result.skipped),
        "scope": _scope(result.scope),
        "reproduce": result.reproduce,
        "notes": list(result.notes),
    }


def diff_json(diff: Diff) -> Json:
    """Each id is the finding's on the new side, since a move changes it."""
    added = {finding.id for finding in diff.added}
    return {
        **envelope("diff"),
        "fail_on": diff.fail_on.value if diff.fail_on else "never",
        "added": [finding_json(finding) for finding in diff.added],
        "resolved": [finding_json(finding) for finding in diff.resolved],
        "unchanged": [
            new.id
            for old, new in diff.pairs
            if (old.severity, old.status) == (new.severity, new.status) and new.id not in added
        ],
        "status_changes": [
            {"id": new.id, "old_status": old.status.value, "new_status": new.status.value}
            for old, new in diff.pairs
            if old.status != new.status
        ],
        "severity_changes": [
            {"id": new.id, "old_severity": old.severity.value, "new_severity": new.severity.value}
            for old, new in diff.pairs
            if old.severity != new.severity
        ],
        "evidence_changes": list(_evidence_changes(diff.pairs)),
        "old_counts": dict(diff.old_counts),
        "new_counts": dict(diff.new_counts),
        "regressions": [
            {"id": f.id, "type": type, "severity": f.severity.value, "finding": f.title}
            for f, type in diff.regressions
        ],
        "count_regression": diff.count_regression,
        "regression": diff.regression,
    }


def finding_json(finding: Finding) -> Json:
    return {
        "id": finding.id,
        "rule": finding.rule,
        "severity": finding.severity.value,
        "category": finding.category,
        "surface": finding.surface,
        "finding": finding.title,
        "plain_english_risk": finding.risk,
        "evidence": list(finding.evidence),
        "recommended_fix": finding.fix,
        "verification": finding.verification,
        "rollback": finding.rollback,
        "status": finding.status.value,
        "location": location_json(finding.location),
        "fingerprint": finding.fingerprint,
        "place": finding.place,
        "members": [member_json(member) for member in finding.members],
        "cause": finding.cause,
        "secret": finding.secret,
        "omits_value": finding.omits_value,
        "commit": finding.commit or None,
        "waiver": finding.waiver._asdict() if finding.waiver else None,
    } | ({"parts": list(map(finding_json, finding.parts))} if finding.parts else {})


def row_json(row: Row) -> Json:
    return {
        "id": row.id,
        "surface": SURFACES[row.id].name,
        "category": row.category,
        "status": row.status.value if row.status else None,
        "evidence_reviewed": list(row.evidence_reviewed),
        "missing_evidence": list(row.missing_evidence),
        "not_applicable_reason": row.not_applicable_reason,
        "to_review": [] if row.settled else list(row.to_review),
    }


def location_json(location: Location | None) -> Json | None:
    return location._asdict() if location else None


def member_json(member: Member) -> Json:
    location = location_json(member.location)
    return {**member._asdict(), "severity": member.severity.value, "location": location}


def _evidence_changes(pairs: Iterable[Pair]) -> Iterator[Json]:
    for old, new in pairs:
        before, after = set(old.evidence), set(new.evidence)
        if before != after:
            yield {
                "id": new.id,
                "evidence_added": [text for text in new.evidence if text not in before],
                "evidence_resolved": [text for text in old.evidence if text not in after],
            }


def _side(side: Side) -> Json:
    score = side.score
    return {
        "ref": side.ref,
        "commit": side.commit,
        "score": score.score if score else None,
        "raw_score": score.raw_score if score else None,
        "potential": score.potential if score else None,
        "score_mode": score.mode.value if score else None,
        "confidence": score.confidence if score else None,
    }


def _scope(scope: Scope) -> Json:
    left_out = [{**entry._asdict(), "why": entry.why.value} for entry in scope.left_out]
    return {"empty": not scope.files_changed, **scope._asdict(), "left_out": left_out}


def _access_change(change: AccessChange) -> Json:
    location = location_json(change.location)
    return {**change._asdict(), "shift": change.shift.value, "location": location}


def _release_item(item: ReleaseItem) -> Json:
    return {**item._asdict(), "topic": item.topic.value, "location": location_json(item.location)}


def _loosening(loosening: Loosening) -> Json:
    return {**loosening._asdict(), "location": location_json(loosening.location)}


def _skipped(files: Iterable[Skipped]) -> list[Json]:
    return [
        {"path": f.path, "reason": f.reason, "line": f.line or None, "surfaces": list(f.surfaces)}
        for f in files
    ]
