"""Findings that a change did not cause, though its base does not show them as they are."""

from collections.abc import Callable, Iterable, Sequence

from checkyourself.assess.diff import Pairing, is_graver
from checkyourself.assess.members import pooled
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Status
from checkyourself.model.results import Pair


def inherit(
    pairing: Pairing, other_parents: Sequence[Pairing], unread: Iterable[Skipped]
) -> Pairing:
    """Corrects the pairing of base and head.

    What another parent of a merge has is old. What hides in code that could not be read in the
    head is not resolved.
    """
    earlier: dict[str, list[Finding]] = {}
    for other in other_parents:
        for old, new in other.pairs:
            earlier.setdefault(new.id, []).append(old)
    pairs = [_nearest([old, *earlier.get(new.id, ())], new) for old, new in pairing.pairs]
    pairs += (_nearest(earlier[new.id], new) for new in pairing.added if new.id in earlier)
    hiding: dict[str, list[Skipped]] = {}
    for file in unread:
        if not file.line:  # Where one statement was skipped, the rest was read.
            hiding.setdefault(file.path, []).append(file)
    gone = []
    for finding in pairing.gone:
        if any(file.affects(finding.surface) for file in hiding.get(finding.path, ())):
            pairs.append(Pair(finding, finding))
        else:
            gone.append(finding)
    return Pairing(pairs, gone, [new for new in pairing.added if new.id not in earlier])


def in_hindsight(pairing: Pairing, was_there: Callable[[Finding], bool]) -> Pairing:
    """What the base had too, though it takes the head to see it, counts as old."""
    old = [finding for finding in pairing.added if was_there(finding)]
    pairs = [
        Pair(both.new._replace(status=both.old.status, waiver=both.old.waiver), both.new)
        if is_graver(both) and not both.old.waiver and was_there(both.new)
        else both
        for both in pairing.pairs
    ]
    pairs += (Pair(finding._replace(status=Status.OPEN, waiver=None), finding) for finding in old)
    ids = {finding.id for finding in old}
    return Pairing(pairs, pairing.gone, [new for new in pairing.added if new.id not in ids])


def _nearest(olds: Sequence[Finding], new: Finding) -> Pair:
    """The parent's finding from which the merge's differs least, with every parent's members."""
    if len(olds) == 1:
        return Pair(olds[0], new)
    old = min(
        olds,
        key=lambda f: (new.severity < f.severity, f.status.unresolved != new.status.unresolved),
    )
    return Pair(pooled(old, olds), new)


def keeping_waiver(both: Pair) -> Pair:
    """A config entry names a path or an id, and a finding that only moved has neither any more."""
    old, new = both
    is_lost = old.waiver and old.waiver.source == "config" and new.status.unresolved
    if is_lost and old.place == new.place and not is_graver(both):
        return Pair(old, new._replace(status=old.status, waiver=old.waiver))
    return both
