"""Which waivers the base gave, and which the change asks for.

A waiver was approved for what it covered then. One that the change stretches over something else
is as new as one that the change writes.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from checkyourself.assess.diff import Pairing, is_graver
from checkyourself.assess.inheritance import keeping_waiver
from checkyourself.assess.members import new_members
from checkyourself.assess.waivers import Waivers, waived_by
from checkyourself.model.config import InlineWaiver, Waiver
from checkyourself.model.finding import Finding, Location, Status
from checkyourself.model.results import Loosening, Pair

ACCESS_SURFACES = ("S05", "S07")


class Request(NamedTuple):
    """A finding that is waived only if the change's own waivers are approved."""

    waived: Finding
    loosening: Loosening


def settled(
    pairing: Pairing, waivers: Waivers, added_comments: Collection[InlineWaiver], approved: bool
) -> tuple[Pairing, list[Request]]:
    """The head's findings with the waivers that count, and what needs approval."""
    olds = [*(old for old, _ in pairing.pairs), *pairing.gone]
    roots = (old.root for old in olds if old.root and not old.root.covers_later)
    old_ids = {old.id for old in (*olds, *roots)}
    requests = []

    def settle(old: Finding | None, new: Finding) -> Finding:
        if old is new:  # The head's copy could not be read.
            return new
        new = new._replace(status=Status.OPEN, waiver=None)
        if given := _given(waivers, added_comments, old_ids, old, new):
            return given
        if request := _requested(waivers, old, new):
            requests.append(request)
        return request.waived if request and approved else new

    pairs = [Pair(old, settle(old, new)) for old, new in pairing.pairs]
    return Pairing(pairs, pairing.gone, [settle(None, new) for new in pairing.added]), requests


def with_consequences(added: Sequence[Finding], of_change: Collection[str]) -> list[Finding]:
    """Whoever may open an entry point need not waive the finding that it is open, too.

    That finding is still reported by later scans, where it is old and blocks nothing.
    """
    waived = [finding for finding in added if finding.rule in of_change and finding.waiver]
    opened = {(f.path, f.place): f for f in waived if f.place}
    on_line = {finding.location: finding for finding in waived}
    return [
        finding._replace(status=cause.status, waiver=cause.waiver)
        if (cause := opened.get((finding.path, finding.place)) or on_line.get(finding.location))
        and finding.surface in ACCESS_SURFACES
        and finding.rule not in of_change
        and finding.status.unresolved
        else finding
        for finding in added
    ]


def of_comment(comment: InlineWaiver) -> Loosening:
    return Loosening("inline", comment.rule, comment.reason, Location.of_line(*comment[:2]))


def _given(
    waivers: Waivers,
    added_comments: Collection[InlineWaiver],
    old_ids: Collection[str],
    old: Finding | None,
    new: Finding,
) -> Finding | None:
    """The finding under a waiver that needs no approval."""
    is_old = old is not None and not is_graver(Pair(old, new))
    for entry in waivers.entries_on(new):
        if is_old or _foresees(waivers, entry, old_ids, old, new):
            return waived_by(entry, new)
    if not (old and old.waiver and is_old):
        return None
    if (comment := waivers.comment_on(new)) and comment not in added_comments:
        return waived_by(comment, new)
    # Where only its path tells what a finding is about, `files` must go on matching.
    if new.place or new.secret or any(not entry.files for entry in waivers.entries_on(old)):
        kept = keeping_waiver(Pair(old, new)).new
        return kept if kept.waiver else None
    return None


def _foresees(
    waivers: Waivers, entry: Waiver, old_ids: Collection[str], old: Finding | None, new: Finding
) -> bool:
    """Whether an entry was written for what is new. An id that the base has meant that finding."""
    if entry.id != new.rule:
        return entry.id not in old_ids
    members = new_members(Pair(old, new)) if old else new.members
    elsewhere = (new._replace(location=member.location) for member in members if member.location)
    return all(any(e.id == new.rule for e in waivers.entries_on(part)) for part in elsewhere)


def _requested(waivers: Waivers, old: Finding | None, new: Finding) -> Request | None:
    entry, comment = next(waivers.entries_on(new), None), waivers.comment_on(new)
    if comment and not entry:
        return Request(waived_by(comment, new), of_comment(comment))
    if entry := entry or (next(waivers.entries_on(old), None) if old else None):
        target = f"{entry.id} for {new.place or new.path or 'more than before'}"
        return Request(
            waived_by(entry, new), Loosening("suppress", target, entry.reason, new.location)
        )
    return None
