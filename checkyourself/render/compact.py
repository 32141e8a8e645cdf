"""Results cut down to what an agent acts on. Each is made from the full JSON document.

Lists are whole here. The server pages them, and holds the result to its budget.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

Json = dict[str, Any]
Full = Mapping[str, Any]

_RESOLVED = ("fixed", "not-applicable", "suppressed", "accepted-risk", "deferred")


def compact_scan(full: Full) -> Json:
    findings = sorted(full["findings"], key=lambda finding: finding["status"] in _RESOLVED)
    return {
        **_kept(full, "project", "counts", "files_scanned"),
        "stack": ", ".join(full["stack_signals"]),
        **_kept(full["score"], "score", "confidence"),
        "progress": _progress(full["score"]["progress"]),
        "unknown_surfaces": [row["id"] for row in full["surfaces"] if row["status"] == "Unknown"],
        "files_skipped": len({part["path"] for part in full["skipped"]}),
        **_filled(notes=full["notes"]),
        "findings": list(map(_row, findings)),
        "skipped": _skipped(full["skipped"]),
    }


def compact_gate(full: Full) -> Json:
    changes = compact_diff(full["diff"])
    del changes["changed"]
    scope, sides = full["scope"], ("base", "head")
    return {
        **_kept(full, "verdict", "reproduce"),
        **{side: _kept(full[side], "ref", "score", "raw_score") for side in sides},
        "files_changed": scope["files_changed"],
        **_filled(
            below_min_score=full["below_min_score"],
            left_out=dict(Counter(part["why"] for part in scope["left_out"] if part["changed"])),
            notes=full["notes"],
        ),
        **changes,
        **_kept(full, "waivers_trusted"),
        "waivers_added": list(map(_located, full["waivers_added"])),
        "access": list(map(_located, full["access"])),
        "before_you_deploy": list(map(_located, full["before_you_deploy"])),
        "skipped": _skipped(full["skipped"]),
    }


def compact_diff(full: Full) -> Json:
    added = {finding["id"]: finding for finding in full["added"]}
    blocking = {change["id"] for change in full["regressions"]}
    return {
        **_kept(full, "regression", "old_counts", "new_counts"),
        **_filled(warnings=full.get("warnings")),
        "regressions": [
            change | (_in_full(added[change["id"]]) if change["id"] in added else {})
            for change in full["regressions"]
        ],
        "added": [_row(finding) for id, finding in added.items() if id not in blocking],
        "resolved": list(map(_row, full["resolved"])),
        "changed": [*full["severity_changes"], *full["status_changes"]],
    }


def compact_score(full: Full) -> Json:
    points = ("id", "awarded", "weight", "lost_to_findings", "lost_to_unknown")
    return {
        **_kept(full, "score", "potential", "score_mode", "confidence", "counts"),
        "progress": _progress(full["progress"]),
        "caps": [cap for cap in full["caps_applied"] if cap["cap"] < full["raw_score"]],
        "categories": [_kept(category, *points) for category in full["per_category"]],
        **_filled(warnings=full["warnings"]),
        "evidence_needed": [_kept(n, "surface", "needed") for n in full["manual_evidence_needed"]],
    }


def compact_backlog(full: Full) -> Json:
    items = sorted(full["remediation_backlog"], key=lambda item: item["status"] in _RESOLVED)
    return {**_filled(warnings=full["warnings"]), "items": list(map(_row, items))}


def compact_next(full: Full) -> Json:
    return {
        "progress": _progress(full["progress"]),
        **_kept(full, "remaining"),
        **_filled(warnings=full["warnings"]),
        "causes": list(map(_cause, full["highest_severity_batch"])),
    }


def compact_verification(full: Full) -> Json:
    finding = full["finding"]
    shown = _in_full(finding) if full["verdict"] == "open" else _row(finding)
    return {
        **_kept(full, "verdict", "reason", "blockers"),
        "finding": shown | _filled(verification=finding["verification"]),
        "new_blockers": list(map(_row, full["new_blockers"])),
    }


def compact_map(full: Full) -> Json:
    return {
        **_kept(full, "counts", "matching", "next_offset", "gaps"),
        "entry_points": list(map(_entry_point, full["entry_points"])),
        "tables": list(map(_located, full["tables"])),
    }


def compact_rules(full: Full) -> Json:
    return {"rules": [_kept(rule, "id", "severity", "title") for rule in full["rules"]]}


def compact_capabilities(full: Full) -> Json:
    commands = [
        _kept(command, "name", "summary", "effect", "schema")
        | _filled(mcp_tools=[tool["name"] for tool in command["mcp_tools"]])
        for command in full["commands"]
    ]
    return {
        **_kept(full, "version", "coverage_surfaces", "scoring", "schemas"),
        "commands": commands,
    }


def _cause(item: Full) -> Json:
    advice = _filled(verification=item["verification"], rollback=item["rollback"])
    return _in_full(item) | advice | _filled(same_cause=_after(item, item["same_cause"]))


def _in_full(finding: Full) -> Json:
    """A cause's own evidence and reason repeat the titles of its parts, so those go."""
    parts = finding.get("parts", ())
    told = (_at(finding["location"]), *(f"{_at(p['location'])} {p['finding']}" for p in parts))
    named = {told[0], *(step.split(" ")[0] for step in finding["evidence"]), ""}
    places = dict.fromkeys(_at(member["location"]) for member in finding["members"])
    return _row(finding) | _filled(
        also_at=[] if parts else [at for at in places if at not in named],
        why="" if parts else finding["cause"],
        risk=finding["plain_english_risk"],
        evidence=[step for step in finding["evidence"] if step not in told],
        fix=_fix(finding),
        parts=_after(finding, parts),
    )


def _after(first: Full, others: Iterable[Full]) -> list[Json]:
    """Each has a title and a fix only where the one before it has another."""
    return [
        {key: value for key, value in _row(one).items() if value != before["finding"]}
        | _filled(fix=_fix(one) not in (_fix(first), _fix(before)) and _fix(one))
        for before, one in pairwise((first, *others))
    ]


def _fix(finding: Full) -> str:
    return str(finding.get("recommended_fix") or finding.get("fix_summary") or "")


def _row(finding: Full) -> Json:
    """A finding, or an item of a backlog."""
    return {
        "id": finding.get("id") or finding["finding_id"],
        **_kept(finding, "severity", "finding"),
        **_filled(at=_at(finding["location"])),
        **({} if finding["status"] == "open" else _kept(finding, "status")),
    }


def _entry_point(entry: Full) -> Json:
    effects = (
        " ".join(filter(None, (e["action"], e["target"], e["filters"] and "by", *e["filters"])))
        for e in entry["effects"]
        if not e["routine"]
    )
    return {
        "entry": f"{entry['method']} {entry['route']}".strip(),
        "at": _at(entry["location"]),
        **_kept(entry, "standing", "callers"),
        "effects": list(dict.fromkeys(effects)),
    }


def _progress(progress: Full) -> Json:
    return {key: value for key, value in progress.items() if value not in (None, [])}


def _skipped(parts: Iterable[Full]) -> list[Json]:
    return [{"at": _at(part), "reason": part["reason"]} for part in parts]


def _located(row: Full) -> Json:
    rest = {key: value for key, value in row.items() if key != "location"}
    return _filled(**rest, at=_at(row["location"]))


def _at(location: Full | None) -> str:
    if location is None:
        return ""
    return f"{location['path']}:{location['line']}" if location["line"] else str(location["path"])


def _kept(source: Full, *keys: str) -> Json:
    return {key: source[key] for key in keys}


def _filled(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}
