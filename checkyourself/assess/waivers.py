"""Applies waivers to findings, and says which waivers do nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date

from checkyourself.model.config import Config, InlineWaiver, Waiver
from checkyourself.model.errors import suggestion
from checkyourself.model.finding import AppliedWaiver, Finding, Status
from checkyourself.model.patterns import PathPatterns


class Waivers:
    """The waivers that count for one side."""

    def __init__(self, config: Config, inline: Iterable[InlineWaiver], today: date) -> None:
        self._config = config
        self._today = today
        self._entries: dict[str, list[tuple[Waiver, PathPatterns]]] = {}
        for entry in config.suppress:
            self._entries.setdefault(entry.id, []).append((entry, PathPatterns(entry.files)))
        self._inline = {(waiver.path, waiver.line, waiver.rule): waiver for waiver in inline}

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        return [self._waived(finding) for finding in findings]

    def comment_on(self, finding: Finding) -> InlineWaiver | None:
        near = (
            self._inline.get((named.path, named.location.line - above, named.rule))
            for named in (finding, finding.root)
            if named and named.location
            for above in (0, 1)
        )
        return next((waiver for waiver in near if waiver and waiver.reason), None)

    def entries_on(self, finding: Finding) -> Iterator[Waiver]:
        """A cause's id covers its parts. Its rule does not, as theirs may be another."""
        names = [(finding.id, finding.path), (finding.rule, finding.path)]
        if root := finding.root:
            names.append((root.id, root.path or finding.path))
            names += [(root.rule, finding.path)] * root.covers_later
        for name, path in dict.fromkeys(names):
            for entry, files in self._entries.get(name, ()):
                covered = not files or files.matches(self._config.prefix + path)
                if covered and not self._has_expired(entry):
                    yield entry

    def notes(
        self, findings: Sequence[Finding], rules: Collection[str], of_change: Collection[str] = ()
    ) -> Iterator[str]:
        """One sentence for each waiver that waives nothing. A scan cannot tell that of a gate's."""
        used = {waiver for f in findings for waiver in (*self.entries_on(f), self.comment_on(f))}
        for entry in self._config.suppress:
            start = f"The waiver for {entry.id} in {self._config.path}"
            if self._has_expired(entry):
                yield f"{start} expired on {entry.expires}."
            elif entry.id.startswith(tuple(of_change)):
                continue
            elif entry not in used and not self._config.prefix:
                yield f"{start} matches nothing."
        for comment in self._inline.values():
            start = f"The waiver for {comment.rule} at {comment.path}:{comment.line}"
            if comment.rule not in rules:
                yield f"{start} names no rule.{suggestion(comment.rule, rules)}"
            elif not comment.reason:
                yield f"{start} does not count until a reason follows it."
            elif comment not in used and comment.rule not in of_change:
                yield f"{start} matches nothing."

    def _waived(self, finding: Finding) -> Finding:
        waiver = next(self.entries_on(finding), None) or self.comment_on(finding)
        return waived_by(waiver, finding) if waiver else finding

    def _has_expired(self, entry: Waiver) -> bool:
        return entry.expires is not None and entry.expires < self._today


def waived_by(waiver: Waiver | InlineWaiver, finding: Finding) -> Finding:
    if isinstance(waiver, Waiver):
        return finding._replace(status=waiver.status, waiver=AppliedWaiver("config", waiver.reason))
    return finding._replace(status=Status.SUPPRESSED, waiver=AppliedWaiver("inline", waiver.reason))
