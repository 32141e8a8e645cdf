"""The schemas of an audit: findings, coverage, backlog, history and the reports."""

from checkyourself.documents.schemas.shapes import (
    CAP,
    CATEGORY_SCORE,
    CONFIDENCE,
    COUNT,
    COUNTS,
    FINDING,
    FINDING_ALIASES,
    FLAG,
    LOCATION,
    MEMBER,
    ONE_OR_MORE,
    PERCENT,
    PROGRESS,
    ROW,
    SCORE_MODE,
    SEVERITY,
    STATUS,
    SURFACE,
    TEXT,
    TEXTS,
    by_name,
    described,
    document,
    each,
    nullable,
    one_of,
    record,
)

# People write reports too, so these ask no more than the reader does.
_WRITTEN_CATEGORY = described(TEXT, "C1 to C10, `context` or `learning`, or a category's name.")
_WRITTEN_LOCATION = LOCATION | {"type": ["object", "string", "null"]}
_WRITTEN_KEYS = FINDING["properties"] | {
    "category": _WRITTEN_CATEGORY,
    "location": _WRITTEN_LOCATION,
    **dict.fromkeys(("evidence", "recommended_fix", "verification", "rollback"), ONE_OR_MORE),
}
_WRITTEN_FINDING = FINDING | {
    "properties": _WRITTEN_KEYS
    | {alias: TEXT for aliases in FINDING_ALIASES.values() for alias in aliases},
    "required": ["severity"],
    "anyOf": [{"required": [key]} for key in ("finding", *FINDING_ALIASES["finding"])],
}
_WRITTEN_ROW = ROW | {"required": ["status"]}
_NOTES = each({"type": ["string", "object"]})

_ITEM = record(
    {
        "finding_id": described(TEXT, "A finding's id, or that of a critical Unknown row."),
        "severity": SEVERITY,
        "fix_summary": TEXT,
        "why_this_order": TEXT,
        "verification": TEXT,
        "rollback": TEXT,
    },
    {
        "category": _WRITTEN_CATEGORY,
        "status": STATUS,
        "finding": TEXT,
        "rule": TEXT,
        "location": _WRITTEN_LOCATION,
        "plain_english_risk": TEXT,
        "evidence": ONE_OR_MORE,
        "members": each(MEMBER),
        "parts": FINDING["properties"]["parts"],
        "cause": TEXT,
        "learning_value": TEXT,
    },
)
_SAME_CAUSE = described(each(_ITEM), "The findings that the same edit should settle.")
_CAUSE = _ITEM | {"properties": _ITEM["properties"] | {"same_cause": _SAME_CAUSE}}
_BASIS = record(
    {
        "name": {"const": "highest_severity_batch"},
        "selection": TEXT,
        "safety_analysis": {"const": "not performed"},
    }
)
_TOPIC = record(
    {"concept": TEXT, "triggering_finding": TEXT, "why_it_matters": TEXT, "exercise": TEXT},
    {"finding": TEXT, "severity": SEVERITY, "occurrences": COUNT},
)
_ENTRY = record(
    {"generated_at": TEXT, "score": PERCENT},
    {
        "raw_score": PERCENT,
        "potential": PERCENT,
        "score_mode": SCORE_MODE,
        "confidence": CONFIDENCE,
        "counts": COUNTS,
        "note": TEXT,
    },
)
_REASONS = {
    "raw_score": PERCENT,
    "potential": PERCENT,
    "score_mode": SCORE_MODE,
    "caps_applied": each(CAP),
    "per_category": each(CATEGORY_SCORE),
    "history": each(_ENTRY),
    "progress": PROGRESS,
    "warnings": TEXTS,
}

_DASHBOARD = document(
    "What a dashboard shows. It has `app_name` and `findings`, or `project` and `backlog`.",
    "dashboard-data",
    {"score": PERCENT, "counts": COUNTS, "coverage": each(_WRITTEN_ROW)},
    {
        "app_name": TEXT,
        "project": TEXT,
        "confidence": CONFIDENCE,
        "findings": each(_WRITTEN_FINDING),
        "backlog": each(_ITEM),
        "learning_plan": each(_TOPIC | {"type": ["object", "string"]}),
        **_REASONS,
    },
) | {
    "anyOf": [
        {"required": ["app_name", "confidence", "findings"]},
        {"required": ["project", "backlog", "learning_plan"]},
    ]
}

SCHEMAS = {
    "finding": described(_WRITTEN_FINDING, "One defect, at one place."),
    "coverage": document(
        "What was examined on each of the 20 surfaces.",
        "coverage",
        {"surfaces": each(ROW)},
        {
            "project": TEXT,
            "scanned": described(TEXT, "A hash of the rows as a scan gave them, to tell an edit."),
        },
    ),
    "coverage-check": document(
        "Whether a coverage file is complete.",
        "coverage-check",
        {
            "complete": FLAG,
            "errors": each(record({"surface": nullable(SURFACE), "message": TEXT})),
            "warnings": TEXTS,
            "statuses": described(by_name(COUNT), "How many rows have each status."),
        },
    ),
    "backlog": document(
        "Every finding and critical Unknown row, ranked.",
        "backlog",
        {
            "remediation_backlog": each(_ITEM),
            "highest_severity_batch": TEXTS,
            "first_approval_batch": TEXTS,
            "batch_basis": _BASIS,
        },
        {"warnings": TEXTS},
    ),
    "next": document(
        "The next batch to fix.",
        "next-batch",
        {
            "highest_severity_batch": each(_CAUSE),
            "next_approval_batch": each(_CAUSE),
            "finding_ids": TEXTS,
            "batch_basis": _BASIS,
        },
        {
            "remaining": described(
                COUNT, "Unresolved findings after these and their `same_cause`."
            ),
            "progress": PROGRESS,
            "prompt": described(TEXT, "With `--prompt`, the text for a coding agent."),
            "warnings": TEXTS,
        },
    ),
    "history": document("Scores over time, oldest first.", "history", {"entries": each(_ENTRY)}),
    "report": document(
        "An audit's result. Its score must agree with its findings.",
        "report",
        {
            "project": TEXT,
            "score": PERCENT,
            "confidence": CONFIDENCE,
            "findings": each(_WRITTEN_FINDING),
            "remediation_backlog": each(_ITEM),
            "first_approval_batch": _NOTES,
            "learning_plan_seeds": _NOTES,
        },
        {"counts": COUNTS, "coverage": each(_WRITTEN_ROW), **_REASONS},
    ),
    "dashboard-data": _DASHBOARD,
    "learning-plan": document(
        "What to learn so that the findings do not return.",
        "learning-plan",
        {
            "inferred_level": TEXT,
            "topics": each(_TOPIC),
            "seven_day_plan": _NOTES,
            "thirty_day_plan": _NOTES,
        },
        {"project": TEXT, "level_basis": TEXT},
    ),
    "validation": document(
        "Whether a document is valid.",
        "validation",
        {
            "kind": TEXT,
            "valid": FLAG,
            "errors": each(record({"path": described(TEXT, "A JSON path."), "message": TEXT})),
        },
    ),
    "waiver": document(
        "The entry that `waive` put in the config.",
        "waiver",
        {
            "path": described(TEXT, "The config, relative to the project."),
            "written": described(FLAG, "False if the config had this entry already."),
            "id": TEXT,
            "reason": TEXT,
            "files": TEXTS,
            "status": STATUS,
            "expires": nullable(TEXT),
            "findings": described(each(FINDING), "Those that it covers now."),
        },
    ),
    "init": document(
        "What `init` wrote and what it left.",
        "init",
        {
            "files": each(
                record(
                    {
                        "path": TEXT,
                        "action": one_of(("created", "updated", "replaced", "left")),
                        "detail": TEXT,
                    }
                )
            ),
            "next_steps": TEXTS,
        },
    ),
}
