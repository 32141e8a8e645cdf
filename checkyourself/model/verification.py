"""What became of a finding."""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.config import Config
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding


class Reported(NamedTuple):
    """What one scan found, and what it could not read."""

    findings: tuple[Finding, ...]
    skipped: tuple[Skipped, ...]
    # The value of `--advisories`, without which a later scan would not see the same.
    advisories: str | None = None
    # What it ran under, if that may not be today's.
    config: Config | None = None

    def named(self, id: str) -> Finding | None:
        """A part of a cause has an id too, and a cause with one part left is shown as that part."""
        parts = [part for finding in self.findings for part in finding.parts]
        own = (finding for finding in (*self.findings, *parts) if finding.id == id)
        rooted = (finding for finding in self.findings if finding.root and finding.root.id == id)
        return next(own, None) or min(rooted, key=lambda f: not f.status.unresolved, default=None)


class Verdict(StrEnum):
    FIXED = "fixed"
    # A secret left the files. No scan can tell whether it was revoked.
    REMOVED = "removed"
    WAIVED = "waived"
    OPEN = "open"
    UNKNOWN = "unknown"


class Fate(NamedTuple):
    verdict: Verdict
    reason: str
    # As it is now if it is still reported, and otherwise as it was.
    finding: Finding


class Verification(NamedTuple):
    id: str
    fate: Fate
    # The blockers that the earlier state lacked.
    new: tuple[Finding, ...]
    blockers: int
