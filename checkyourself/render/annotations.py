"""New findings as annotations: workflow commands for a log, or data for a check run."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.wording import clipped, printable
from checkyourself.render.review import Relocate, Result, in_place, in_repository, triage

Level = Literal["error", "warning", "notice"]

_LONGEST_MESSAGE = 4000
_LONGEST_TITLE = 200
_MESSAGE_ESCAPES = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | {ord(":"): "%3A", ord(","): "%2C"}


class Annotation(NamedTuple):
    level: Level
    title: str
    message: str
    # Relative to the repository. None where the branch has no line to mark.
    location: Location | None = None


def annotations(result: Result, relocate: Relocate = in_place) -> str:
    """Worst first, because GitHub shows only the first ten of each level."""
    return "".join(map(workflow_command, annotations_of(result, relocate)))


def annotations_of(result: Result, relocate: Relocate = in_place) -> Iterator[Annotation]:
    serious, mild, _ = triage(result)
    for finding in serious:
        yield _annotation("error", finding, result, relocate)
    for finding in mild:
        level: Level = "notice" if finding.severity is Severity.P3 else "warning"
        yield _annotation(level, finding, result, relocate)


def _annotation(level: Level, finding: Finding, result: Result, relocate: Relocate) -> Annotation:
    checked = finding.location and in_repository(result, finding.location)
    # The head no longer holds a history finding, so its line there is some other line.
    shown = relocate(checked) if checked and not finding.commit else None
    where = f"At {checked}." if checked and not shown else ""
    title = printable(f"{finding.severity} {finding.rule}: {finding.title}")
    unclipped = finding.title if len(title) > _LONGEST_TITLE else ""
    parts = (unclipped, where, finding.cause, finding.risk, f"Fix: {finding.fix}")
    lines = "\n".join(filter(None, parts)).split("\n")
    message = "\n".join(map(printable, lines))
    return Annotation(
        level, clipped(title, _LONGEST_TITLE), clipped(message, _LONGEST_MESSAGE), shown
    )


def workflow_command(annotation: Annotation) -> str:
    """One line of a log, whatever the annotation holds."""
    properties: dict[str, str | int] = {}
    if at := annotation.location:
        properties = {"file": at.path, "line": at.line, "endLine": at.end_line}
        if at.line == at.end_line and at.column < at.end_column:
            properties |= {"col": at.column, "endColumn": at.end_column}
    properties["title"] = annotation.title
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
    )
    message = "\n".join(map(printable, annotation.message.split("\n")))
    return f"::{annotation.level} {listed}::{message.translate(_MESSAGE_ESCAPES)}\n"
