"""The schemas of what the engine works out: scan, score, diff and gate."""

from checkyourself.documents.schemas.shapes import (
    CAP,
    CATEGORY,
    CATEGORY_SCORE,
    CONFIDENCE,
    COUNT,
    COUNTS,
    FINDING,
    FLAG,
    LOCATION,
    PERCENT,
    POSITION,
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
from checkyourself.model.access import Shift
from checkyourself.model.config import FAIL_ON_CHOICES
from checkyourself.model.release import Topic
from checkyourself.model.results import Omission
from checkyourself.model.verification import Verdict

_SKIPPED = described(
    each(record({"path": TEXT, "reason": TEXT}, {"line": nullable(POSITION), "surfaces": TEXTS})),
    "Files that were not read, or not understood for the surfaces named.",
)

_ADVISORIES = described(
    each(
        record(
            {
                "source": described(TEXT, "`built-in`, or the path of an export."),
                "date": described(TEXT, "That of its newest record, as YYYY-MM-DD."),
                "records": COUNT,
            }
        )
    ),
    "What dependencies were checked against. Empty if no version is locked or pinned.",
)

_SCORE = document(
    "A score with its reasons.",
    "score",
    {
        "score": described(PERCENT, "The least of `raw_score` and the caps."),
        "raw_score": PERCENT,
        "potential": described(PERCENT, "The score if every Unknown were Pass."),
        "score_mode": SCORE_MODE,
        "confidence": CONFIDENCE,
        "counts": COUNTS,
        "caps_applied": each(CAP),
        "findings_scored": TEXTS,
        "coverage_complete": FLAG,
        "manual_evidence_needed": each(
            record({"category": CATEGORY, "surface": SURFACE, "needed": TEXTS})
        ),
        "per_category": each(CATEGORY_SCORE),
    },
    {"progress": PROGRESS, "warnings": TEXTS},
)

_SCAN = document(
    "A project's stack, findings, coverage rows and score.",
    "scan",
    {
        "project": TEXT,
        "deep": FLAG,
        "files_scanned": COUNT,
        "skipped": _SKIPPED,
        "stack_signals": TEXTS,
        "dependencies": described(by_name(TEXTS), "Names, by manifest."),
        "scripts": described(by_name(by_name(TEXT)), "Commands, by manifest and name."),
        "env_files": TEXTS,
        "tests": TEXTS,
        "ci": TEXTS,
        "risk_surfaces": described(by_name(TEXTS), "Paths worth a review, by topic."),
        "tree": TEXTS,
        "findings": each(FINDING),
        "counts": COUNTS,
        "suppression_count": COUNT,
        "surfaces": each(ROW),
        "score": _SCORE,
    },
    {"version": TEXT, "advisories": _ADVISORIES, "notes": TEXTS},
)

_DIFF = document(
    "What changed between two sets of findings. An id is the one on the new side.",
    "diff",
    {
        "added": described(each(FINDING), "New, or the new members of an old finding."),
        "resolved": described(each(FINDING), "Gone, or changed to a resolved status."),
        "unchanged": described(TEXTS, "On both sides, with the same severity and status."),
        "status_changes": each(record({"id": TEXT, "old_status": STATUS, "new_status": STATUS})),
        "severity_changes": each(
            record({"id": TEXT, "old_severity": SEVERITY, "new_severity": SEVERITY})
        ),
        "evidence_changes": each(
            record({"id": TEXT, "evidence_added": TEXTS, "evidence_resolved": TEXTS})
        ),
        "old_counts": COUNTS,
        "new_counts": COUNTS,
        "regressions": each(
            record(
                {
                    "id": TEXT,
                    "type": one_of(("newly_open", "reopened", "severity_escalated")),
                    "severity": SEVERITY,
                },
                {"finding": TEXT},
            )
        ),
        "count_regression": described(FLAG, "More findings are open at `fail_on` or worse."),
        "regression": FLAG,
    },
    {"fail_on": one_of(FAIL_ON_CHOICES), "warnings": TEXTS},
)

_SIDE = record(
    {
        "ref": TEXT,
        "commit": described(nullable(TEXT), "Null for a work tree, an index or the empty tree."),
        "score": described(nullable(PERCENT), "Null in the hook modes."),
    },
    {
        "raw_score": nullable(PERCENT),
        "potential": nullable(PERCENT),
        "score_mode": nullable(SCORE_MODE),
        "confidence": nullable(CONFIDENCE),
    },
)

_SCOPE = record(
    {
        "empty": described(FLAG, "No file differs from the base."),
        "files_read": COUNT,
        "files_changed": described(COUNT, "Added, edited or deleted."),
        "files_excluded": COUNT,
        "left_out": described(
            each(record({"path": TEXT, "why": one_of(Omission), "changed": FLAG})),
            "What the change touches and no rule reads in full, and every submodule.",
        ),
    }
)

_ACCESS_CHANGE = record(
    {
        "shift": one_of(Shift),
        "subject": described(TEXT, "An entry point or a table."),
        "detail": described(TEXT, "The rest of a sentence that starts with the subject."),
        "location": LOCATION | {"description": "In the head. Null for what is gone."},
    }
)

_RELEASE_ITEM = record(
    {
        "topic": one_of(Topic),
        "subject": described(TEXT, "A setting, a package or a file."),
        "detail": described(TEXT, "The rest of a sentence that starts with the subject."),
        "location": LOCATION | {"description": "In the head. Null for what is gone."},
    }
)

_GATE = document(
    "Whether a change makes the project worse.",
    "gate",
    {
        "verdict": one_of(("pass", "block")),
        "base": _SIDE,
        "head": _SIDE,
        "diff": _DIFF,
        "waivers_added": described(
            each(record({"kind": TEXT, "target": TEXT, "reason": TEXT, "location": LOCATION})),
            "Whatever the change loosens.",
        ),
        "skipped": _SKIPPED,
    },
    {
        "version": TEXT,
        "project": TEXT,
        "access": described(each(_ACCESS_CHANGE), "What the change does to access, worst first."),
        "before_you_deploy": described(each(_RELEASE_ITEM), "What to do or know first."),
        "advisories": _ADVISORIES,
        "below_min_score": described(nullable(PERCENT), "The minimum, if the head misses it."),
        "waivers_trusted": FLAG,
        "scope": _SCOPE,
        "reproduce": TEXT,
        "notes": TEXTS,
    },
)

_VERIFICATION = document(
    "What became of one finding.",
    "verification",
    {
        "id": TEXT,
        "verdict": one_of(Verdict),
        "reason": TEXT,
        "finding": described(FINDING, "As it is now if it is still reported, or else as it was."),
        "new_blockers": described(each(FINDING), "The P0 and P1 findings that came since."),
        "blockers": described(COUNT, "The project's unresolved P0 and P1 findings."),
    },
)

SCHEMAS = {
    "scan": _SCAN,
    "score": _SCORE,
    "diff": _DIFF,
    "gate": _GATE,
    "verification": _VERIFICATION,
}
