"""What `fix` offers: edits that were checked, and the reasons for which other findings get none."""

from typing import NamedTuple

from checkyourself.model.finding import Finding, Location

BY_HAND = "This kind of finding has no automatic fix."


class Fix(NamedTuple):
    # The finding that it was made for, then any others that it clears.
    findings: tuple[Finding, ...]
    summary: str
    paths: tuple[str, ...]
    caveat: str = ""


class Advice(NamedTuple):
    finding: Finding
    reason: str


class FileChange(NamedTuple):
    path: str
    # None for a new file.
    before: bytes | None
    after: bytes


class Fixes(NamedTuple):
    project: str
    fixes: tuple[Fix, ...]
    advice: tuple[Advice, ...]
    # A unified diff, with paths that start at the project's folder.
    patch: str
    # Whole files, secrets and all. They are for writing, and never for showing.
    files: tuple[FileChange, ...]


class Replacement(NamedTuple):
    # Whole lines, the last included.
    at: Location
    lines: tuple[str, ...]


class Suggestion(NamedTuple):
    """A fix whose every edit lies in a change's diff."""

    findings: tuple[Finding, ...]
    summary: str
    parts: tuple[Replacement, ...]
