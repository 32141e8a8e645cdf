"""The rate limit that a way of signing in had in the base, and lacks in the head."""

from collections.abc import Iterator

from checkyourself.access.changes import evidence
from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.strength import Fate
from checkyourself.access.changes.versions import Versions
from checkyourself.access.handler import Handler
from checkyourself.access.sites import line_of
from checkyourself.dataflow.effects import EFFECTS, Action, Effect
from checkyourself.vocabulary.routes import ends_in_sign_in, is_way_in


def lost_rate_limit(both: Versions) -> Iterator[Loss]:
    old, new = both.old.handler, both.new.handler
    limits, left = _limits(old), _limits(new)
    if _are_in_time(limits) and left and not _are_in_time(left):
        is_moved = old.anywhere == new.anywhere and _follows_guess(new)
        if is_moved and (edit := evidence.edit_at(both.change, old, limits)):
            yield Loss(new, Fate.REMOVED, "rate limit", "a rate limit", limits[0].site, edit)
        return
    tests_password = new.doing(Action.PASSWORD_TEST) and not new.admitted.signed_in
    is_entrance = is_way_in(new.route) and new.method != "GET"
    # One that the whole app shares may stay, and is far looser than sign-in's own.
    kept = {limit.site for limit in left}
    if len(kept) >= len({limit.site for limit in limits}) or not (tests_password or is_entrance):
        return
    still = set(map(both.spot, left))
    limits = [limit for limit in limits if still.isdisjoint(both.spots([limit]))] or limits
    edit = evidence.edit_at(both.change, old, limits)
    if edit and (both.pairs or not both.old.effects) and not has_own_limit(both):
        is_new = any(evidence.edit_of(both.change.undone, site) for site in kept)
        fate = Fate.UNCONFIRMED if both.added or (is_new and len(limits) > 1) else Fate.REMOVED
        yield Loss(new, fate, "rate limit", "a rate limit", limits[0].site, edit)


def has_own_limit(both: Versions) -> bool:
    """Whether the head attaches one to this entry point, and not to the whole app."""
    head, entry = both.change.head, both.new.handler.site
    first, last = evidence.header_of(head, entry)
    sites = (site for limit in _limits(both.new.handler) for site in (limit.site, *limit.trail))
    return any(site.path == entry.path and first <= line_of(head, site) <= last for site in sites)


def _are_in_time(limits: list[Effect]) -> bool:
    """A limit that only those reach who have signed in counts no wrong guess."""
    return any(not limit.guards.signed_in for limit in limits)


def _follows_guess(handler: Handler) -> bool:
    """Elsewhere a limit follows the check of a session, to count by user."""
    if tests := handler.doing(Action.PASSWORD_TEST):
        return not any(handler.before(tests[0], Action.RATE_LIMIT))
    return ends_in_sign_in(handler.route)


def _limits(handler: Handler) -> list[Effect]:
    """One that comes after all that the entry point does limits nothing."""
    work = [effect for effect in handler.doing(*EFFECTS) if not effect.recovering]
    if not work:
        return handler.doing(Action.RATE_LIMIT)
    return list(handler.before(work[-1], Action.RATE_LIMIT))
