"""Code that could not be read, where a change might hide a blocking finding."""

import hashlib
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache

from checkyourself.model.config import UNREADABLE, WAIVER_LABEL
from checkyourself.model.coverage import Skipped
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.wording import counted
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.project.waivers import inline_waivers
from checkyourself.source.snapshot import Snapshot


def unreadable_code(project: Project, skipped: Sequence[Skipped]) -> list[Finding]:
    """Each statement or whole file that was not understood, as a finding that is never shown.

    In that shape it is paired, counted and waived like any other.
    """
    comments = {c.path: c.line for c in reversed(inline_waivers(project)) if c.rule == UNREADABLE}
    lines = cache(lambda path: project.text(path).decode().split("\n"))
    found: dict[tuple[str, int, int], Finding] = {}
    for part in sorted(skipped, key=lambda part: part.may_hide):
        span = part.path, part.line, part.end_line
        if part.surfaces and (part.end_line or not part.line) and span not in found:
            code = (
                lines(part.path)[part.line - 1 : part.end_line] if part.line else lines(part.path)
            )
            found[span] = Finding(
                severity=part.may_hide,
                category="",
                title=f"{part.where} is part of the change and was {part.reason}",
                id=f"{UNREADABLE}:{span}:{project.version(part.path)}",
                rule=UNREADABLE,
                location=Location.of_line(part.path, part.line or comments.get(part.path, 1)),
                fingerprint=_digest(part.path, code),
            )
    return list(found.values())


def _digest(path: str, lines: Iterable[str]) -> str:
    """The same however far the code is indented."""
    trim = str.rstrip if path.endswith(PYTHON) else str.strip
    text = textwrap.dedent("\n".join(filter(None, map(trim, lines))))
    return hashlib.sha256(text.encode()).hexdigest()


def refuse_code(
    new: Iterable[Finding], fail_on: Severity | None, pending: Sequence[Finding]
) -> None:
    """`pending` holds the code whose ignore comment is not approved yet."""
    unsettled = [f for f in new if f.status.unresolved and fail_on and f.severity <= fail_on]
    if not unsettled:
        return
    first = min(unsettled, key=lambda finding: finding.location or Location(""))
    more = f", as {counted(len(unsettled) - 1, 'other part was', 'other parts were')}"
    advice = (
        "Its ignore comment counts once it is approved: pass --trust-waivers, or give the pull "
        f"request the label {WAIVER_LABEL}."
        if any(first.id == finding.id for finding in pending)
        else "Correct or rewrite it. If it is valid, have it reviewed and put "
        f"`checkyourself: ignore[{UNREADABLE}] REASON` in a comment above it."
    )
    raise UserError(f"{first.title}{more * (len(unsettled) > 1)}. {advice}", "unread-code")


def refuse_files(head: Project, olds: Sequence[Project], skipped: Iterable[Skipped]) -> None:
    """A change passes only if every file that it touches was read."""
    for file in (file for file in skipped if not file.surfaces):
        is_folder = not head.exists(file.path)  # What it holds may be new.
        if is_folder or all(head.version(file.path) != old.version(file.path) for old in olds):
            raise UserError(
                f"{file.path} {'may be' if is_folder else 'is'} part of the change and was "
                f"{file.reason}. "
                "If it need not be read, add it to `exclude` in .checkyourself.yml.",
                "unread-file",
            )


def made_legible(project: Project, head: Project) -> Project:
    """An earlier state, less the NUL bytes of each refused file that the head has replaced.

    That leaves the ASCII of wide text, and so shows what a re-saved file held before.
    """
    replaced = [path for path in project.paths if project.version(path) != head.version(path)]
    wide = {path: text for path in replaced if b"\0" in (text := project.text(path))}
    texts = {f.path: wide[f.path].replace(b"\0", b"") for f in project.unread() if f.path in wide}
    return Project(_Overlay(project.snapshot, texts), project.config, head) if texts else project


class _Overlay(Snapshot):
    def __init__(self, under: Snapshot, texts: dict[str, bytes]) -> None:
        super().__init__(under.prefix)
        self.skipped, self.links = under.skipped, under.links
        self._under, self._texts = under, texts
        self.files = under.files | {path: f"{under.files[path]} without NULs" for path in texts}

    def read(self, path: str) -> bytes:
        return self._texts[path] if path in self._texts else self._under.read(path)

    def close(self) -> None:
        self._under.close()
