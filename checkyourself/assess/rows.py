"""A scan's own coverage rows, from what the families of rules observed."""

from collections.abc import Iterable, Sequence

from checkyourself.model.coverage import (
    Absent,
    Examined,
    Missing,
    Observation,
    Row,
    RowStatus,
    Skipped,
)
from checkyourself.model.finding import Finding
from checkyourself.model.rubric import SURFACES
from checkyourself.model.wording import first_few

# How a row starts to say that the scan skipped a file.
UNREAD = "A review of what the scan could not follow"

_NAMED_FILES = 3


def scan_rows(
    observations: Sequence[Observation],
    skipped: Sequence[Skipped],
    findings: Iterable[Finding],
    stack_understood: bool,
) -> tuple[Row, ...]:
    """Findings choose between Pass and Finding. They never make a row Unknown, or settle one."""
    defective = {finding.surface for finding in findings if finding.status.costs_points}
    return tuple(
        _row(
            id,
            [observation for observation in observations if observation.surface == id],
            [file for file in skipped if file.affects(id)],
            id in defective,
            stack_understood,
        )
        for id in SURFACES
    )


def _row(
    id: str, seen: list[Observation], skipped: list[Skipped], defective: bool, understood: bool
) -> Row:
    examined, missing, absent = (
        tuple(dict.fromkeys(o.text for o in seen if isinstance(o, kind)))
        for kind in (Examined, Missing, Absent)
    )
    if skipped:
        missing += (_review_of(skipped),)
    if not (examined or missing or (absent and understood)):
        why = "no rule can read all of this stack" if absent else "no rule examines it here"
        missing = (f"A review of this surface, because {why}",)
    if missing:
        subjects = (name for o in seen if isinstance(o, Missing) for name in o.subjects)
        to_review = tuple(dict.fromkeys((*subjects, *(file.where for file in skipped))))
        return Row(id, RowStatus.UNKNOWN, examined, missing, to_review=to_review)
    if defective:
        return Row(id, RowStatus.FINDING, examined or absent)
    if examined:
        return Row(id, RowStatus.PASS, examined)
    return Row(id, RowStatus.NOT_APPLICABLE, not_applicable_reason="; ".join(absent))


def _review_of(skipped: list[Skipped]) -> str:
    paths = list(dict.fromkeys(file.path for file in skipped))
    return f"{UNREAD} in {first_few(paths, _NAMED_FILES)}"
