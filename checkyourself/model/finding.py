"""A finding: one defect, at one place."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.rubric import category_order

# Joins the title of a cause to the places of its parts.
AFFECTS = ", which affects "


class Severity(StrEnum):
    """Sorts worst first, so `a <= b` reads "a is at least as bad as b"."""

    P0 = "P0"
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"


class Status(StrEnum):
    OPEN = "open"
    PROPOSED = "proposed"
    APPROVED = "approved"
    FIXED = "fixed"
    NOT_APPLICABLE = "not-applicable"
    SUPPRESSED = "suppressed"
    ACCEPTED_RISK = "accepted-risk"
    DEFERRED = "deferred"

    @property
    def unresolved(self) -> bool:
        return self in (Status.OPEN, Status.PROPOSED, Status.APPROVED)

    @property
    def costs_points(self) -> bool:
        """Whether the risk is still there."""
        return self.unresolved or self in (Status.ACCEPTED_RISK, Status.DEFERRED)


class Location(NamedTuple):
    """A span of a file. Lines and columns count from 1, and the end column is exclusive."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    @classmethod
    def of_line(cls, path: str, line: int) -> "Location":
        return cls(path, line, 1, line, 1)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class AppliedWaiver(NamedTuple):
    """Why a finding is resolved. `source` is "config" or "inline"."""

    source: str
    reason: str


class SecretValue(bytes):
    """A value that a rule took for a secret. Printing it shows nothing."""

    def __repr__(self) -> str:
        return "SecretValue(...)"

    __str__ = __repr__


class Member(NamedTuple):
    """One of the things that a finding is about: a setting, a column, a resource, a query.

    It pairs with one on the other side by its fingerprint, or else by its name.
    """

    fingerprint: str
    name: str
    severity: Severity
    location: Location | None = None


class Remedy(NamedTuple):
    """The SQL that puts a database finding right, as far as the app lets that be told."""

    # What it does, as an instruction.
    summary: str = ""
    statements: tuple[str, ...] = ()
    undo: tuple[str, ...] = ()
    # What to know before running it.
    caveat: str = ""
    # Why a person has to decide: whom it would break, or what to find out.
    obstacle: str = ""

    @property
    def advice(self) -> str:
        """Prose, and then any code, indented."""
        how = "In a new migration:" if self.statements else ""
        prose = " ".join(filter(None, (self.summary, self.obstacle, self.caveat, how)))
        code = "\n".join(f"    {line}" for sql in self.statements for line in sql.split("\n"))
        return f"{prose}\n\n{code}" if code else prose


class Finding(NamedTuple):
    severity: Severity
    category: str
    title: str
    id: str = ""
    rule: str = ""
    status: Status = Status.OPEN
    risk: str = ""
    fix: str = ""
    verification: str = ""
    rollback: str = ""
    evidence: tuple[str, ...] = ()
    # None for a finding about the whole repository.
    location: Location | None = None
    surface: str = ""
    fingerprint: str = ""
    # A route, a table: pairs a finding whose fingerprint an edit changed.
    place: str = ""
    # Identity beyond the fingerprint. A new member is new to a gate, and two findings that have
    # no member in common are not the same.
    members: tuple[Member, ...] = ()
    # Findings of one rule that share this sentence have one cause, and are shown together.
    cause: str = ""
    # The finding about that cause. A result shows it in place of all that have this root.
    root: "Finding | None" = None
    # Of a part that its root's fix would break: what it needs instead.
    exception: str = ""
    # In a result, the findings that a root stands for.
    parts: "tuple[Finding, ...]" = ()
    # Of a root: it is about the app's design, so its waiver covers parts that come later.
    covers_later: bool = False
    # The source line at `location`, redacted. Empty for secrets.
    excerpt: str = ""
    secret: bool = False
    # Tells apart two passwords with one printed fingerprint. It is a hash keyed for this
    # process, and is never written out.
    memory_key: int = 0
    # Whether the fingerprint leaves out such a password, so that saved scans cannot compare it.
    omits_value: bool = False
    # The engine hides these in all that it reports, and drops them from the finding.
    hides: tuple[SecretValue, ...] = ()
    # The commit that holds a history finding.
    commit: str = ""
    waiver: AppliedWaiver | None = None
    # For `fix`. The engine drops it from a result, whose `fix` says the same.
    remedy: Remedy | None = None

    @property
    def path(self) -> str:
        return self.location.path if self.location else ""

    @property
    def is_blocker(self) -> bool:
        return self.status.unresolved and self.severity <= Severity.P1


def by_priority(finding: Finding) -> tuple[str, int, str, str, int, str]:
    """A sort key: worst first, then by category, rule and place."""
    line = finding.location.line if finding.location else 0
    order = category_order(finding.category)
    return finding.severity, order, finding.rule, finding.path, line, finding.id


def count_unresolved(findings: Iterable[Finding]) -> dict[str, int]:
    counts = {severity.value: 0 for severity in Severity}
    for finding in findings:
        counts[finding.severity] += finding.status.unresolved
    return counts
