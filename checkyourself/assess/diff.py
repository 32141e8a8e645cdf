"""Pairs the findings of two sides, and names the regressions."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from checkyourself.assess.causes import gathered, whole
from checkyourself.assess.members import narrowed, new_members, pooled, share_a_member
from checkyourself.model.finding import Finding, Severity, by_priority, count_unresolved
from checkyourself.model.results import Diff, Pair, Regression

Likeness = Callable[[Finding, Finding], bool]


class Pairing(NamedTuple):
    pairs: list[Pair]
    gone: list[Finding]
    added: list[Finding]


def _subject(finding: Finding) -> Hashable:
    return finding.fingerprint and (finding.fingerprint, finding.memory_key)


def _place(finding: Finding) -> Hashable:
    return not finding.secret and finding.rule and finding.place and (finding.rule, finding.place)


def _spot(finding: Finding) -> Hashable:
    return _subject(finding) and (_subject(finding), finding.path, finding.place)


def _content(finding: Finding) -> Hashable:
    members = tuple(member.fingerprint for member in finding.members)
    return finding.severity, members, "".join(finding.excerpt.split())


# By id, then by fingerprint, then by named place. Where several findings share a fingerprint
# or a place, the most alike pair first, so that the one left over is the one that is new. Twins
# in one file come before ids, which only number them from the top.
_KEYS: tuple[Callable[[Finding], Hashable], ...] = (
    lambda f: _spot(f) and (_spot(f), _content(f), f.status),
    lambda f: _spot(f) and (_spot(f), _content(f)),
    lambda f: f.members and _place(f) and (_place(f), f.path, _content(f)),
    lambda f: _spot(f) and (_spot(f), f.severity),
    lambda f: f.place and _spot(f),
    lambda f: (f.id.lower(), f.memory_key),
    lambda f: _subject(f) and (_subject(f), f.place, _content(f), f.status),
    lambda f: _subject(f) and (_subject(f), f.place, f.severity, f.status),
    lambda f: _subject(f) and (_subject(f), _content(f), f.status),
    lambda f: _subject(f) and (_subject(f), f.severity, f.status),
    _subject,
    lambda f: _place(f) and (_place(f), f.path, f.severity),
    _place,
)


def pair(
    old: Iterable[Finding], new: Iterable[Finding], may_be: Likeness = lambda old, new: True
) -> Pairing:
    """Pairs one to one, so a copy of an old finding is new. `may_be` can rule a pair out."""
    pairs: list[Pair] = []
    gone, added = sorted(old, key=by_priority), sorted(new, key=by_priority)
    for key in _KEYS:
        waiting: dict[Hashable, deque[int]] = {}
        for position, finding in enumerate(gone):
            if value := key(finding):
                waiting.setdefault(value, deque()).append(position)
        taken, unpaired = set(), []
        for finding in added:
            for position in (queue := waiting.get(key(finding), deque())):
                if share_a_member(gone[position], finding) and may_be(gone[position], finding):
                    queue.remove(position)
                    taken.add(position)
                    pairs.append(Pair(gone[position], finding))
                    break
            else:
                unpaired.append(finding)
        gone = [finding for position, finding in enumerate(gone) if position not in taken]
        added = unpaired
    return Pairing(_regrouped(pairs, gone), gone, added)


def _regrouped(pairs: list[Pair], gone: Sequence[Finding]) -> list[Pair]:
    """Findings about one subject can become one, as when migrations are squashed."""
    spare: dict[Hashable, list[Finding]] = {}
    for finding in gone:
        if finding.members and finding.status.unresolved:
            spare.setdefault(_subject(finding), []).append(finding)
    return [
        Pair(pooled(old, spare.pop(_subject(new))), new)
        if _subject(new) in spare and new_members(Pair(old, new))
        else Pair(old, new)
        for old, new in pairs
    ]


def threshold(fail_on: str) -> Severity | None:
    return None if fail_on == "never" else Severity(fail_on)


def diff_of(pairing: Pairing, fail_on: Severity | None) -> Diff:
    pairs = sorted(pairing.pairs, key=lambda both: by_priority(both.new))
    old = gathered([*(both.old for both in pairs), *pairing.gone])
    new = gathered([*(both.new for both in pairs), *pairing.added])
    changes = [Regression(finding, "newly_open") for finding in pairing.added]
    changes = _by_cause([*changes, *filter(None, map(worsening, pairs))], new)
    added = (finding for finding, kind in changes if kind == "newly_open")
    regressions = (change for change in changes if _blocks(change.finding, fail_on))
    closed = (
        after for before, after in pairs if before.status.unresolved > after.status.unresolved
    )
    return Diff(
        added=tuple(sorted(added, key=by_priority)),
        resolved=tuple(_resolved([*pairing.gone, *closed], new)),
        pairs=tuple(sorted(_pairs_by_cause(pairs, new), key=lambda both: by_priority(both.new))),
        old_counts=count_unresolved(old),
        new_counts=count_unresolved(new),
        regressions=tuple(sorted(regressions, key=lambda change: by_priority(change.finding))),
        count_regression=_blocking(new, fail_on) > _blocking(old, fail_on),
        fail_on=fail_on,
    )


def _by_cause(changes: Sequence[Regression], new: Sequence[Finding]) -> list[Regression]:
    """The changes to the parts of one cause are one change, which lists only those parts."""
    changed = {change.finding.id: change for change in changes}
    found = []
    for cause in (finding for finding in new if finding.parts):
        own = [changed[part.id] for part in cause.parts if part.id in changed]
        if own and (root := cause.parts[0].root):
            found.append(Regression(whole(root, [c.finding for c in own]), own[0].type))
    taken = {part.id for change in found for part in change.finding.parts}
    return [*found, *(change for change in changes if change.finding.id not in taken)]


def _pairs_by_cause(pairs: Sequence[Pair], new: Sequence[Finding]) -> Iterator[Pair]:
    before = {both.new.id: both.old for both in pairs}
    for finding in new:
        olds = [before[part.id] for part in finding.parts if part.id in before]
        if olds and (root := finding.parts[0].root):
            yield Pair(whole(root, olds), finding)
    taken = {part.id for finding in new for part in finding.parts}
    yield from (both for both in pairs if both.new.id not in taken)


def _resolved(findings: Sequence[Finding], new: Sequence[Finding]) -> list[Finding]:
    """A cause is resolved when nothing of it is left. Until then its parts are, one by one."""
    left = {(f.root or f).id for f in new if f.status.unresolved}
    return gathered(f._replace(root=None) if f.root and f.root.id in left else f for f in findings)


def is_graver(both: Pair) -> bool:
    """Whether the defect itself grew, whatever its status."""
    return both.new.severity < both.old.severity or bool(new_members(both))


def worsening(both: Pair) -> Regression | None:
    old, new = both
    if not new.status.unresolved:
        return None
    if not old.status.unresolved:
        return Regression(new, "reopened")
    if new.severity < old.severity:
        return Regression(new, "severity_escalated")
    members = new_members(both)
    return Regression(narrowed(new, members), "newly_open") if members else None


def _blocks(finding: Finding, fail_on: Severity | None) -> bool:
    return fail_on is not None and finding.status.unresolved and finding.severity <= fail_on


def _blocking(findings: Sequence[Finding], fail_on: Severity | None) -> int:
    return sum(_blocks(finding, fail_on) for finding in findings)
