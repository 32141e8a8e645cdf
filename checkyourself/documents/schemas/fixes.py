"""The schema of `fix`'s result."""

from checkyourself.documents.schemas.shapes import (
    FLAG,
    SEVERITY,
    TEXT,
    TEXTS,
    described,
    document,
    each,
    record,
)

_FINDING = {"id": TEXT, "severity": SEVERITY, "finding": described(TEXT, "The title.")}
_FIX = record(
    {
        **_FINDING,
        "summary": described(TEXT, "What the edit does."),
        "paths": TEXTS,
        "caveat": described(TEXT, "What to know before it ships."),
        "also_fixes": described(TEXTS, "The ids of other findings that it clears."),
    }
)
_ADVICE = record({**_FINDING, "reason": described(TEXT, "Why no edit is offered.")})

FIX = document(
    "Edits that a scan has borne out, and the findings that are left to a person.",
    "fix",
    {
        "patch": described(TEXT, "A unified diff for `git apply`, in the project's folder."),
        "fixes": each(_FIX),
        "advice": each(_ADVICE),
    },
    {"project": TEXT, "written": described(FLAG, "Whether the files were changed.")},
)

SCHEMAS = {"fix": FIX}
