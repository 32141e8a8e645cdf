"""All that a change does to the entry points, worked out once."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from checkyourself.access.changes.evidence import edit_of
from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.lost_filters import lost_filters
from checkyourself.access.changes.lost_guards import lost_guards
from checkyourself.access.changes.lost_limits import lost_rate_limit
from checkyourself.access.changes.pairing import Paired, pair_handlers
from checkyourself.access.changes.strength import Fate
from checkyourself.access.changes.unread import may_go_on_unread
from checkyourself.access.changes.versions import Versions
from checkyourself.access.changes.written.exemptions import spares_only_others
from checkyourself.access.changes.written.judged import written_losses
from checkyourself.access.changes.written.renames import Respellings
from checkyourself.access.changes.written.rewrites import asked_anew
from checkyourself.access.changes.written.states import is_about_state, only_asks_for_a_user
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sites import line_of
from checkyourself.dataflow.effects import EFFECTS, Action
from checkyourself.dataflow.guards import AUTHORISING, GuardKind
from checkyourself.project.change import Change


class Compared(NamedTuple):
    paired: Paired
    losses: list[Loss]
    # No longer seen as entry points, though their code is still there.
    vanished: list[Handler]


_KNOWN: WeakKeyDictionary[Change, Compared] = WeakKeyDictionary()


def compared(change: Change) -> Compared:
    if change not in _KNOWN:
        paired = pair_handlers(change)
        lost = [loss for both in paired.both for loss in losses(change, *both)]
        sites = {loss.site for loss in lost if loss.kind == "guard"}
        of_state = {site for site in sites if is_about_state(change.base, site)}
        lost = [loss for loss in lost if loss.site not in of_state]
        lost = [one for one in lost if not spares_only_others(change, one.edit, one.after.route)]
        rewritten = asked_anew(change, sites)
        lost = [_in_doubt(loss) if loss.site in rewritten else loss for loss in lost]
        lost = _unless_respelt(change, lost)
        written = _unless_respelt(change, list(written_losses(change, paired, lost)))
        settled = {loss.edit for loss in written}
        lost = [*(loss for loss in lost if loss.edit not in settled), *written]
        served = (
            {(h.site.path, line_of(change.head, h.site)) for h in all_handlers(change.head)}
            if paired.removed
            else set()
        )
        vanished = [
            h for h in paired.removed if (place := still_at(change, h)) and place not in served
        ]
        _KNOWN[change] = Compared(paired, lost, vanished)
    return _KNOWN[change]


def _unless_respelt(change: Change, lost: list[Loss]) -> list[Loss]:
    edits = {loss.edit for loss in lost if loss.replacement}
    same = set(filter(Respellings(change).explain, edits)) if edits else set()
    return [loss for loss in lost if not (loss.replacement and loss.edit in same)]


def _in_doubt(loss: Loss) -> Loss:
    """Its test was rewritten. If the interpreter understood the new one, its verdict stands."""
    is_unread = loss.kind == "guard" and not loss.replacement
    return loss._replace(fate=Fate.UNCONFIRMED) if is_unread else loss


def losses(change: Change, before: Handler, after: Handler) -> list[Loss]:
    """Each protection once, the gravest first."""
    both = Versions(change, before, after)
    found = (*lost_guards(both), *lost_filters(both), *lost_rate_limit(both))
    found = tuple(
        loss._replace(fate=Fate.UNCONFIRMED)
        if _may_be_sign_in(both, loss) or may_go_on_unread(both, loss)
        else loss
        for loss in found
    )
    once: dict[tuple[str, str], Loss] = {}
    for loss in sorted(found, key=lambda loss: (-loss.fate, not loss.is_grave, len(loss.needed))):
        once.setdefault((loss.kind, loss.needed), loss)
    return list(once.values())


def _may_be_sign_in(both: Versions, loss: Loss) -> bool:
    """A test that was not understood went with one way to find the caller, and there is another."""
    old, new = both.old.handler, both.new.handler
    places = [place for place in old.doing(Action.ENFORCE) if place.site == loss.site]
    kinds = {kind for place in places for kind in place.enforces.kinds} & AUTHORISING
    if kinds != {GuardKind.NOT_UNDERSTOOD} or not both.new.always.plausible:
        return False
    is_gone = both.spots(places).isdisjoint(map(both.spot, new.doing(Action.ENFORCE)))
    is_ported = old.framework != new.framework and bool(loss.replacement)
    return is_gone and (is_ported or only_asks_for_a_user(both.change.base, loss.site))


def still_at(change: Change, handler: Handler) -> tuple[str, int] | None:
    """The line of the head at which its code goes on, with what it did still in it."""
    path = handler.site.path
    if not change.head.exists(path):
        return None
    edits = change.edits(path)
    now = edits.in_head(line_of(change.base, handler.site))
    own = [
        s
        for e in handler.doing(*EFFECTS)
        for s in (e.site, *e.trail[1:])
        if s.path == path and s.start > handler.site.start
    ]
    kept = (
        any(not edit_of(change, site) for site in own) if own else not edit_of(change, handler.site)
    )
    return (path, now.start) if now and kept else None
