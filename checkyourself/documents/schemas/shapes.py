"""The words that the schemas are written in, and the shapes that several of them share."""

from collections.abc import Iterable
from typing import Any

from checkyourself.model.coverage import RowStatus
from checkyourself.model.finding import Severity, Status
from checkyourself.model.rubric import CATEGORIES, SURFACES, UNSCORED_CATEGORIES
from checkyourself.model.score import ScoreMode

Schema = dict[str, Any]


def record(required: Schema, optional: Schema | None = None) -> Schema:
    """An object. It may always have further keys."""
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def closed(required: Schema, optional: Schema | None = None) -> Schema:
    """An object with no other keys."""
    return record(required, optional) | {"additionalProperties": False}


def document(about: str, kind: str, required: Schema, optional: Schema | None = None) -> Schema:
    """A record with the envelope. People write some documents, so the envelope is not required."""
    envelope = {
        "tool": TEXT,
        "schema": {"const": f"checkyourself-{kind}/1"},
        "generated_at": described(TEXT, "An ISO 8601 time in UTC."),
    }
    return {"description": about, **record(required, envelope | (optional or {}))}


def each(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def by_name(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": [str(word) for word in words]}


def nullable(shape: Schema) -> Schema:
    words = {"enum": [*shape["enum"], None]} if "enum" in shape else {}
    return shape | words | {"type": [shape["type"], "null"]}


def described(shape: Schema, description: str) -> Schema:
    return {"description": description, **shape}


TEXT: Schema = {"type": "string"}
TEXTS = each(TEXT)
ONE_OR_MORE = TEXTS | {"type": ["array", "string"]}
FLAG: Schema = {"type": "boolean"}
COUNT: Schema = {"type": "integer", "minimum": 0}
POSITION: Schema = {"type": "integer", "minimum": 1}
PERCENT: Schema = {"type": "integer", "minimum": 0, "maximum": 100}
POINTS: Schema = {"type": "number", "minimum": 0}

SEVERITY = one_of(Severity)
STATUS = one_of(Status)
ROW_STATUS = one_of(RowStatus)
SURFACE = one_of(SURFACES)
CATEGORY = one_of((*CATEGORIES, *UNSCORED_CATEGORIES))
CONFIDENCE = one_of(("high", "medium", "low"))
SCORE_MODE = one_of(ScoreMode)

COUNTS = described(record(dict.fromkeys(map(str, Severity), COUNT)), "Unresolved findings.")
LOCATION = described(
    nullable(
        record(
            {"path": TEXT}, dict.fromkeys(("line", "column", "end_line", "end_column"), POSITION)
        )
    ),
    "Lines and columns count from 1. Null for the whole repository.",
)
MEMBER = record({"fingerprint": TEXT}, {"name": TEXT, "severity": SEVERITY, "location": LOCATION})
_PART = record(
    {"id": TEXT, "severity": SEVERITY, "finding": described(TEXT, "The title.")},
    {
        "rule": TEXT,
        "category": CATEGORY,
        "surface": TEXT,
        "plain_english_risk": TEXT,
        "evidence": described(TEXTS, "Each reads `path:line note`."),
        "recommended_fix": TEXT,
        "verification": TEXT,
        "rollback": TEXT,
        "status": STATUS,
        "location": LOCATION,
        "fingerprint": described(TEXT, "Hashes the rule and its subject, with no path or line."),
        "place": described(TEXT, "The route or table, which pairs a finding after an edit."),
        "members": described(each(MEMBER), "What it is about. A new one is new to a diff."),
        "cause": described(TEXT, "Findings of one rule that share it have one cause."),
        "secret": FLAG,
        "omits_value": described(FLAG, "The fingerprint leaves out a guessable password."),
        "commit": described(nullable(TEXT), "The commit that holds a secret found in history."),
        "waiver": nullable(record({"source": TEXT, "reason": TEXT})),
    },
)
FINDING = _PART | {
    "properties": _PART["properties"]
    | {"parts": described(each(_PART), "Only of a cause: the findings that it stands for.")}
}
# The other names under which people and other tools write a finding's keys, in order of preference.
FINDING_ALIASES = {
    "id": ("finding_id",),
    "finding": ("title", "fix_summary"),
    "plain_english_risk": ("detail",),
    "recommended_fix": ("fix_summary",),
}
ROW = record(
    {"id": SURFACE, "status": described(nullable(ROW_STATUS), "Null in a skeleton.")},
    {
        "surface": TEXT,
        "category": TEXT,
        "evidence_reviewed": ONE_OR_MORE,
        "missing_evidence": ONE_OR_MORE,
        "not_applicable_reason": nullable(TEXT),
        "to_review": described(TEXTS, "All that a scan's `missing_evidence` names or counts."),
        "what_to_inspect": TEXTS,
    },
)
CAP = record({"cap": PERCENT, "reason": TEXT})
CATEGORY_SCORE = record(
    {
        "id": one_of(CATEGORIES),
        "category": TEXT,
        "weight": COUNT,
        "coverage_status": ROW_STATUS,
        "raw": described(POINTS, "What the category's rows earn."),
        "penalties": each(
            record({"finding_id": TEXT, "severity": SEVERITY, "points": POINTS}, {"rule": TEXT})
        ),
        "awarded": described(POINTS, "`raw` less the penalties, down to zero."),
        "evidence_reviewed": TEXTS,
        "missing_evidence": TEXTS,
        "to_raise": TEXTS,
    },
    {
        "lost_to_findings": described(POINTS, "The penalties, up to the weight."),
        "lost_to_unknown": described(POINTS, "What evidence alone would add."),
    },
)
PROGRESS = described(
    record(
        {
            "since": described(nullable(TEXT), "The base. Null if nothing was compared."),
            "fixed": described(nullable(COUNT), "How many of the base's blockers are fixed."),
            "to_revoke": described(TEXTS, "The ids of its secrets that have left the files."),
            "unconfirmed": described(TEXTS, "The ids of those that are gone but not seen fixed."),
            "blockers": described(COUNT, "Unresolved P0 and P1 findings."),
            "score": PERCENT,
            "raw_score": described(PERCENT, "Before the caps."),
            "blockers_after_batch": COUNT,
            "score_after_batch": PERCENT,
            "score_without_blockers": PERCENT,
        }
    ),
    "What has moved, and what the next fixes will move.",
)
