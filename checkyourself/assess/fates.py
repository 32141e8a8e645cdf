"""Tells what became of earlier findings. One that is no longer reported is not yet fixed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from checkyourself.assess.approval import ACCESS_SURFACES
from checkyourself.assess.diff import Pairing
from checkyourself.model.coverage import Row, Skipped
from checkyourself.model.finding import Finding
from checkyourself.model.score import Movement
from checkyourself.model.verification import Fate, Reported, Verdict

_ORDER = (Verdict.FIXED, Verdict.REMOVED, Verdict.WAIVED, Verdict.UNKNOWN, Verdict.OPEN)
_FIXED = "The scan no longer finds it, and nothing that could hide it went unread."
_REMOVED = (
    "The secret is gone from the files. Whoever read it, or reads git's history, can use it until "
    "it is revoked or replaced, which no scan can see."
)


class Fates(NamedTuple):
    # By the earlier id.
    of: dict[str, Fate]
    added: list[Finding]


def fates(
    pairing: Pairing,
    before: Reported,
    now: Reported,
    rows: Sequence[Row],
    unseen: Callable[[Finding], str],
) -> Fates:
    """`pairing` is of their parts, and `rows` are the scan's own.

    `unseen` says why the project could not show a finding now.
    """
    found = {old.id: still_reported(new) for old, new in pairing.pairs}
    # An edit can change a fingerprint, and not every finding has a place to pair by.
    heirs = {(new.rule, new.path): new for new in reversed(pairing.added)}
    unread = _Unread(before.skipped, now.skipped)
    to_review = {row.id: set(row.to_review) for row in rows}
    for old in pairing.gone:
        if heir := heirs.get((old.rule, old.path)):
            found[old.id] = still_reported(heir)
        elif doubt := unread.hiding(old) or unseen(old) or _untold(old, to_review):
            reason = f"The scan no longer reports it, but {doubt}."
            found[old.id] = Fate(Verdict.UNKNOWN, reason, old)
        elif old.secret:
            found[old.id] = Fate(Verdict.REMOVED, _REMOVED, old)
        else:
            found[old.id] = Fate(Verdict.FIXED, _FIXED, old)
    wholes = {part.id: finding for finding in now.findings for part in finding.parts}
    causes = (finding for finding in before.findings if finding.parts)
    return Fates(found | {old.id: _of_cause(old, found, wholes) for old in causes}, pairing.added)


def _of_cause(cause: Finding, found: Mapping[str, Fate], wholes: Mapping[str, Finding]) -> Fate:
    """It fares as its worst part does."""
    worst = max((found[part.id] for part in cause.parts), key=lambda f: _ORDER.index(f.verdict))
    is_there = worst.verdict in (Verdict.OPEN, Verdict.WAIVED)
    return worst._replace(
        finding=wholes.get(worst.finding.id, worst.finding) if is_there else cause
    )


def still_reported(finding: Finding) -> Fate:
    if finding.waiver:
        return Fate(Verdict.WAIVED, f"It is waived, not fixed: {finding.waiver.reason}", finding)
    return Fate(Verdict.OPEN, "The scan still reports it.", finding)


def movement(since: str, before: Reported, found: Mapping[str, Fate]) -> Movement:
    blockers = [finding.id for finding in before.findings if finding.is_blocker]
    fixed, removed, unknown = (
        tuple(id for id in blockers if found[id].verdict is verdict)
        for verdict in (Verdict.FIXED, Verdict.REMOVED, Verdict.UNKNOWN)
    )
    return Movement(since, len(fixed), removed, unknown)


def files_of(finding: Finding) -> list[str]:
    root = finding.root or finding
    places = (finding.location, root.location, *(member.location for member in finding.members))
    return list(dict.fromkeys(place.path for place in places if place))


class _Unread:
    """A finding can hide in its own files, or in any that the earlier scan could still read."""

    def __init__(self, before: Iterable[Skipped], now: Sequence[Skipped]) -> None:
        grown = Counter(part[:2] for part in now) - Counter(part[:2] for part in before)
        self._new = [part for part in now if part[:2] in grown]
        self._by_path: dict[str, list[Skipped]] = {}
        for part in now:
            self._by_path.setdefault(part.path, []).append(part)

    def hiding(self, finding: Finding) -> str:
        own = (part for path in files_of(finding) for part in self._by_path.get(path, ()))
        parts = (part for part in (*own, *self._new) if part.affects(finding.surface))
        return next((f"`{part.where}` was {part.reason}" for part in parts), "")


def _untold(finding: Finding, to_review: Mapping[str, set[str]]) -> str:
    """The scan may have swapped the finding for a doubt about the same entry point or file."""
    surfaces = ACCESS_SURFACES[:1] if finding.surface in ACCESS_SURFACES else ()
    for surface in (finding.surface, *surfaces):
        subjects = to_review.get(surface, set())
        in_file = (s for s in subjects if finding.path and s.rpartition(":")[0] == finding.path)
        places = (finding.place, *(member.name for member in finding.members))
        if subject := next((p for p in places if p in subjects), "") or min(in_file, default=""):
            return f"it cannot judge `{subject}` either: see what row {surface} still needs"
    return ""
