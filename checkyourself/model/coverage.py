"""Coverage: what was examined on each surface, and what was not."""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.finding import Severity
from checkyourself.model.rubric import SURFACES


class RowStatus(StrEnum):
    PASS = "Pass"
    FINDING = "Finding"
    UNKNOWN = "Unknown"
    NOT_APPLICABLE = "NotApplicable"


class Row(NamedTuple):
    """One surface of a coverage file or of a scan. `status` is None in a skeleton."""

    id: str
    status: RowStatus | None
    evidence_reviewed: tuple[str, ...] = ()
    missing_evidence: tuple[str, ...] = ()
    not_applicable_reason: str = ""
    # Everything that a scan's `missing_evidence` names or only counts.
    to_review: tuple[str, ...] = ()

    @property
    def category(self) -> str:
        return SURFACES[self.id].category

    @property
    def settled(self) -> bool:
        """Whether the row earns its share. Every other row counts as Unknown."""
        if self.status is RowStatus.NOT_APPLICABLE:
            return bool(self.not_applicable_reason)
        return self.status in (RowStatus.PASS, RowStatus.FINDING) and bool(self.evidence_reviewed)


class Skipped(NamedTuple):
    """A file that was not read, or not understood for the given surfaces.

    With no surfaces it was not read at all. `line` is set only where one statement or block
    was skipped and the rest of the file was understood. With `end_line` too, those lines hold
    a statement that an entry point or a migration runs, and that could hide a blocking finding:
    a change that adds or edits it cannot pass.
    """

    path: str
    reason: str
    surfaces: tuple[str, ...] = ()
    line: int = 0
    end_line: int = 0
    # For a whole file, the worst that the checks which lost it report. The engine sets it.
    may_hide: Severity = Severity.P0

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def affects(self, surface: str) -> bool:
        return not self.surfaces or surface in self.surfaces


class Examined(NamedTuple):
    """Rules examined real subjects of this surface: "31 request handlers"."""

    surface: str
    text: str


class Missing(NamedTuple):
    """The surface stays Unknown until someone supplies this evidence."""

    surface: str
    text: str
    # All the entry points, tables or `path:line`s that it is about. The text names only a few.
    subjects: tuple[str, ...] = ()


class Absent(NamedTuple):
    """The project lacks this surface, as far as one family of rules can tell."""

    surface: str
    text: str


Observation = Examined | Missing | Absent
