"""The lists of a summary. Each can show only its first entries, and says how many it left out."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from checkyourself.model.access import AccessChange, Shift
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location, Severity, count_unresolved
from checkyourself.model.release import ReleaseItem
from checkyourself.model.results import GateResult, Loosening
from checkyourself.model.wording import counted
from checkyourself.render.access import CHANGE_TITLE, shift_tally
from checkyourself.render.markdown.site import Site
from checkyourself.render.markdown.text import code, code_block, folded, prose, table
from checkyourself.render.release import RELEASE_TITLE, topic_tally
from checkyourself.render.review import Result, in_repository, split_fix
from checkyourself.render.terminal.findings import Group, by_cause, counts_in_words

T = TypeVar("T")

_MARKS = {Severity.P0: "🔴", Severity.P1: "🟠", Severity.P2: "🟡", Severity.P3: "⚪"}
_PLACES_IN_A_CELL = 10
_SHIFTS = {
    Shift.OPENED: "🔓",
    Shift.UNCONFIRMED: "❔",
    Shift.ADDED: "🆕",
    Shift.TIGHTENED: "🔒",
    Shift.REMOVED: "🗑️",
}
# How many rows of a list that only informs are in plain view, and how many are listed at all.
_UNFOLDED_ROWS, _MOST_ROWS = 15, 150


class Section(NamedTuple):
    size: int
    # The text with this many entries. Empty for a section that has none at all.
    show: Callable[[int], str]


def _section(
    entries: Sequence[T], frame: Callable[[str], str], body: Callable[[Sequence[T]], str]
) -> Section:
    def show(count: int) -> str:
        left = len(entries) - count
        cut = (
            f"_{left:,} more did not fit. The command below lists all with `--format json`._"
            if left
            else ""
        )
        shown = body(entries[:count]) if count else ""
        return frame(f"{shown}\n\n{cut}".strip())

    return Section(len(entries), cache(show) if entries else lambda count: "")


class Sections(NamedTuple):
    result: Result
    site: Site

    def in_full(self, heading: str, findings: Sequence[Finding]) -> Section:
        frame = f"### {heading} ({len(findings):,})\n\n{{}}".format
        return _section(by_cause(findings), frame, self._full_table)

    def fixed(self, result: GateResult) -> Section:
        findings = [f for f in result.diff.resolved if f.status.unresolved]
        caution = "\n\nA secret that was removed is still in the history: rotate it."
        after = caution if any(finding.secret for finding in findings) else ""
        return _section(
            findings,
            lambda body: f"### Fixed by this change ({len(findings):,})\n\n{body}{after}",
            lambda shown: self._short_table(shown, result.base.commit),
        )

    def waivers(self, result: GateResult) -> Section:
        heading = f"### Waivers that this change adds ({len(result.waivers_added):,})"
        standing = (
            "They are approved, and count in this result."
            if result.waivers_trusted
            else "They do not count yet, because a change cannot approve itself. They count once "
            f"a reviewer applies the label `{WAIVER_LABEL}` to a pull request that has them."
        )
        return _section(
            result.waivers_added,
            lambda body: f"{heading}\n\n{standing}\n\n{body}",
            lambda shown: table(("Kind", "Waives", "Reason", "Location"), map(self._waiver, shown)),
        )

    def access(self, result: GateResult) -> Section:
        heading = f"### {CHANGE_TITLE} ({shift_tally(result.access)})"
        section = _section(result.access, lambda body: f"{heading}\n\n{body}", self._shifts)
        return section._replace(size=min(section.size, _MOST_ROWS))

    def release(self, result: GateResult) -> Section:
        heading = f"### {RELEASE_TITLE} ({topic_tally(result.release)})"
        section = _section(result.release, lambda body: f"{heading}\n\n{body}", self._steps)
        return section._replace(size=min(section.size, _MOST_ROWS))

    def old(self, findings: Sequence[Finding]) -> Section:
        title = f"Already there, so not blocking: {counts_in_words(count_unresolved(findings))}"
        return _section(findings, lambda body: folded(title, body), self._short_table)

    def skipped(self) -> Section:
        files = counted(len({file.path for file in self.result.skipped}), "file")
        return _section(
            self.result.skipped,
            lambda body: folded(f"Not read or understood, so not counted as safe: {files}", body),
            lambda shown: table(("Location", "Why"), map(self._unread, shown)),
        )

    def notes(self) -> Section:
        return _section(
            self.result.notes,
            str,
            lambda shown: "\n\n".join(f"**Note:** {prose(note)}" for note in shown),
        )

    def _full_table(self, groups: Sequence[Group]) -> str:
        """A cell cannot hold a block of code, so each fix's code follows the table."""
        rows, listings = [], []
        for group in groups:
            first = group[0]
            words, lines = split_fix(first.fix)
            risk = prose(" ".join(filter(None, (first.cause, first.risk))))
            fix = prose(words)
            if lines:
                fix += " _(code below)_"
                where = f" at {self._place(first.location, first.commit)}" if first.location else ""
                listings += [f"Fix for {code(first.rule)}{where}", code_block(lines)]
            # A browser will not break a path, and the cell beside it has this one in full.
            title = first.title.replace(f"`{first.path}:", f"`{first.path.rpartition('/')[2]}:")
            what = f"**{prose(title)}**<br>{risk}"
            rows.append((_level(first), code(first.rule), self._places(group), what, fix))
        return "\n\n".join((table(("Level", "Rule", "Location", "Risk", "Fix"), rows), *listings))

    def _short_table(self, findings: Iterable[Finding], commit: str | None = None) -> str:
        rows = (
            (_level(f), code(f.rule), self._place(f.location, commit), prose(f.title))
            for f in findings
        )
        return table(("Level", "Rule", "Location", "Finding"), rows)

    def _shifts(self, changes: Sequence[AccessChange]) -> str:
        rows = [
            (
                f"{_SHIFTS[change.shift]}&nbsp;{change.shift.capitalize()}",
                f"{code(change.subject)} {prose(change.detail)}",
                self._place(change.location, narrow=True) if change.location else "",
            )
            for change in changes
        ]
        return _partly_folded(("Change", "What", "Location"), rows)

    def _steps(self, items: Sequence[ReleaseItem]) -> str:
        rows = [
            (
                item.topic.capitalize(),
                f"{code(item.subject)} {prose(item.detail)}",
                self._place(item.location, narrow=True) if item.location else "",
            )
            for item in items
        ]
        return _partly_folded(("Kind", "What", "Location"), rows)

    def _waiver(self, waiver: Loosening) -> Sequence[str]:
        return waiver.kind, code(waiver.target), prose(waiver.reason), self._place(waiver.location)

    def _unread(self, file: Skipped) -> Sequence[str]:
        return self._place(Location.of_line(file.path, file.line or 1)), prose(file.reason)

    def _places(self, group: Group) -> str:
        places = [self._place(f.location, f.commit, narrow=True) for f in group[:_PLACES_IN_A_CELL]]
        left = len(group) - len(places)
        return "<br>".join([*places, f"and {left:,} more"] if left else places)

    def _place(
        self, location: Location | None, commit: str | None = None, *, narrow: bool = False
    ) -> str:
        if location is None:
            return "The whole project"
        return self.site.place(in_repository(self.result, location), commit, narrow=narrow)


def _partly_folded(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    first, rest = table(heads, rows[:_UNFOLDED_ROWS]), rows[_UNFOLDED_ROWS:]
    return f"{first}\n\n{folded(f'{len(rest):,} more', table(heads, rest))}" if rest else first


def _level(finding: Finding) -> str:
    return f"{_MARKS[finding.severity]}&nbsp;{finding.severity}"
