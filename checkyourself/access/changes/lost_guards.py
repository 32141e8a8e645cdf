"""The guards that stood before an effect in the base, and that the head has the effect without."""

from collections.abc import Collection, Iterator

from checkyourself.access import phrases
from checkyourself.access.changes import evidence
from checkyourself.access.changes.evidence import Edit, is_rewritten
from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.needless import is_needless
from checkyourself.access.changes.purposes import is_for_other_work, is_for_this_work, is_retired
from checkyourself.access.changes.strength import Fate, fate_of, is_covered, reads_weaker
from checkyourself.access.changes.versions import Versions
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.protections import (
    as_deployed,
    common_guards,
    deployed,
    is_alternative,
    is_check,
    kinds_of,
)
from checkyourself.dataflow.effects import CHANGES, Action, Effect, Refusal
from checkyourself.dataflow.guards import AUTHORISING, Clause, GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import ranks
from checkyourself.vocabulary.words import snake

# The lines that an edit may touch besides a check, and leave the handler what it was.
_SLACK = 6


def lost_guards(both: Versions) -> Iterator[Loss]:
    old, new, seen = both.old, both.new, set[object]()
    for olds, effect in both.pairs:
        before = frozenset(one.guards for one in olds)
        if (key := (before, effect.guards, _is_confined(effect), effect.privileged)) in seen:
            continue
        seen.add(key)
        for clause in sorted(olds[0].guards - effect.guards, key=sorted):
            is_look_up = effect.action is Action.READ and not new.is_shown(effect)
            if is_look_up and clause in new.effective:
                continue  # Two checks changed places.
            if all(is_covered(clause, guards) for guards in before):
                yield from _judged(both, clause, effect, effect.guards, on_every_path=True)
    for clause in sorted(old.handler.admitted - new.handler.admitted, key=sorted):
        if is_check(clause) and is_covered(clause, new.always):
            continue  # The handler turns strangers away itself.
        places = old.places_of(clause)
        if places and not old.effects and _keeps_its_body(both, places[0]):
            spots = both.spots(places)
            own = (c for c, at in new.places.items() if not spots.issuperset(map(both.spot, at)))
            yield from _judged(both, clause, None, new.handler.admitted.union(own), True)
    for clause in sorted(old.effective.intersection(old.places) - new.effective, key=sorted):
        survives, survivor = _survivor(both, clause)
        if survives and not _may_be_validation(both, clause):
            yield from _judged(both, clause, survivor, new.effective, on_every_path=False)


def _survivor(both: Versions, clause: Clause) -> tuple[bool, Effect | None]:
    """For a guard that not every path passed: whether the head still does what came next."""
    old = both.old
    if any(clause in effect.guards for effect in old.effects):
        return False, None  # Each of those has been compared.
    if _was_emptied(both):
        return False, None
    named = {snake(name) for guard in clause for name in guard.names}
    if _sent(old.handler) & named - _sent(both.new.handler):
        return False, None  # The value that it checked is no longer used.
    for place in old.places_of(clause):
        later = old.effects_after(place)
        if not later:  # Whatever it does could not be seen.
            return _keeps_its_body(both, place), None
        next_up = next((effect for effect in later if effect.action in CHANGES), later[0])
        if survivor := both.survivors.get(id(next_up)):
            return True, survivor
    return False, None


def _was_emptied(both: Versions) -> bool:
    """A page that leaves its loading to the browser has nothing left to guard."""
    old, new = both.old.handler, both.new.handler
    is_rewritten = bool(evidence.edit_of(both.change, old.site)) and len(new.runs) < len(old.runs)
    return new.framework == "Next.js page" and not both.new.effects and is_rewritten


def _may_be_validation(both: Versions, clause: Clause) -> bool:
    """A plain error on some paths, in code that stays, as when an address is already taken."""
    if not kinds_of(clause) & {GuardKind.OWNER, GuardKind.NOT_UNDERSTOOD}:
        return False
    return not any(
        place.refusal >= Refusal.MISSING or evidence.edit_of(both.change, place.site)
        for place in both.old.places_of(clause)
    )


def _keeps_its_body(both: Versions, place: Effect) -> bool:
    edit = evidence.edit_at(both.change, both.old.handler, [place])
    if edit is None or edit.path != both.old.handler.site.path:
        return True
    first, last = evidence.lines_of(both.change.base, place.site, evidence.LONGEST_TEST)
    return len(edit.hunk.old) <= last - first + _SLACK and len(edit.hunk.new) <= _SLACK


def _judged(
    both: Versions,
    clause: Clause,
    effect: Effect | None,
    held: Collection[Clause],
    on_every_path: bool,
) -> Iterator[Loss]:
    old, new = both.old, both.new
    if (
        is_covered(clause, held)
        or not old.is_meant(clause, on_every_path)
        or is_needless(both, clause)
    ):
        return
    is_tie, places = kinds_of(as_deployed(clause)) == {GuardKind.OWNER}, old.places_of(clause)
    # What middleware does for itself, such as logging, is not what it guards.
    is_helper = clause not in old.handler.admitted and _is_called_beside(
        old.handler, places, effect
    )
    if is_helper and _went_with_its_effects(both, places):
        return
    if effect and is_tie and _is_confined(effect):
        return
    successors = [c for c in both.successors(places) if c in held or not is_check(c)]
    fate, other = fate_of(clause, successors, both.has_new_filter)
    if fate is Fate.WEAKENED and _is_still_named(both, clause):
        fate = Fate.UNCONFIRMED
    if other and fate < Fate.WEAKENED and _is_given_less(both, places, other):
        fate = Fate.WEAKENED
    if other and fate is Fate.UNCONFIRMED and _is_borrowed(both, clause, other, effect):
        fate = Fate.WEAKENED
    if other and fate is Fate.WEAKENED and _becomes_permission(both, clause, other):
        fate = Fate.UNCONFIRMED
    if fate is Fate.KEPT:
        return
    if fate is Fate.REMOVED and _still_asks_something(both, clause, places):
        fate = Fate.UNCONFIRMED
    edit = _edit(both, clause, places, fate)
    is_lost_to_view = fate is Fate.REMOVED and edit and is_rewritten(both.change, edit, places)
    if edit is None or is_lost_to_view or both.has_new_opaque_code:
        fate, edit = Fate.UNCONFIRMED, edit or evidence.edit_near(both.change, places)
    if edit is None:
        return
    left = deployed(effect.guards if effect else common_guards(new.effects, new.handler.anywhere))
    is_released = left.plausible or effect is None or effect.action not in CHANGES
    if kinds_of(clause) == {GuardKind.DEVELOPMENT} and is_released:
        return  # A feature that was for development only is switched on.
    opens = on_every_path and not left.plausible
    yield Loss(
        new.handler,
        fate,
        "guard",
        phrases.of_clause(clause),
        places[0].site,
        edit,
        effect,
        gainers=phrases.of_anyone_left(left),
        replacement=phrases.of_clause(other) if other else "",
        is_grave=bool(effect and effect.privileged) and (opens or (is_tie and not other)),
    )


def _is_still_named(both: Versions, clause: Clause) -> bool:
    """A denial is known by its names alone, so it was not swapped if the change removes none."""
    names = [name.encode() for guard in clause for name in guard.names]
    return kinds_of(clause) == {GuardKind.DENIAL} and not any(
        both.change.base.text(path).count(name) > both.change.head.text(path).count(name)
        for path in both.change.paths
        if path.endswith(CODE)
        for name in names
    )


def _is_given_less(both: Versions, places: list[Effect], other: Clause) -> bool:
    """The same test runs with other constants, which only the edit's own words put in order."""
    spots = both.spots(places)
    if is_check(other) or spots.isdisjoint(map(both.spot, both.new.places_of(other))):
        return False
    edit = evidence.edit_at(both.change, both.old.handler, places)
    return edit is not None and reads_weaker(*evidence.words_of(both.change, edit))


def _is_borrowed(both: Versions, clause: Clause, other: Clause, effect: Effect | None) -> bool:
    """The entry point's own permission gives way to one that the base has for other work."""
    lost, gained = clause - other, other - clause
    if not gained or kinds_of(lost | gained) != {GuardKind.PERMISSION}:
        return False
    old, new = ([name for guard in side for name in guard.names] for side in (lost, gained))
    label = both.new.handler.label.rpartition(" ")[2]
    does = [effect.action.value] if effect else []
    is_other = is_for_other_work(old, new, [label]) or is_for_other_work(old, new, [label, *does])
    if not is_other or is_retired(both.change.base, both.change.head, old):
        return False
    return _is_used_elsewhere(both, gained)


def _is_used_elsewhere(both: Versions, clause: Clause) -> bool:
    return any(
        clause.issubset(handler.anywhere.atoms)
        for handler in all_handlers(both.change.base)
        if handler is not both.old.handler
    )


def _becomes_permission(both: Versions, clause: Clause, other: Clause) -> bool:
    """A role gives way to a new permission, or to the one for this work. Who holds it is data."""
    if kinds_of(clause) != {GuardKind.ROLE} or kinds_of(other) != {GuardKind.PERMISSION}:
        return False
    then, now = (" ".join(name for g in side for name in g.names) for side in (clause, other))
    action, role = ranks.action_rank(now), ranks.role_rank(now)
    if action is None and role is not None and role < (ranks.role_rank(then) or 0):
        return False  # It is a lower role by another name.
    if action == 0 and any(effect.action in CHANGES for effect in both.new.effects):
        return False
    is_own = bool(action) and is_for_this_work([now], [both.new.handler.route])
    return is_own or not _is_used_elsewhere(both, other)


def _still_asks_something(both: Versions, clause: Clause, places: list[Effect]) -> bool:
    """A test that was never understood is still there, as it was written, and still refuses."""
    if not kinds_of(as_deployed(clause)) <= {GuardKind.NOT_UNDERSTOOD, GuardKind.DENIAL}:
        return False
    if kinds_of(clause) == {GuardKind.DENIAL} and both.written & (AUTHORISING - kinds_of(clause)):
        return True  # It may have been written out, in a way that is understood.
    tests = [test for test in both.new.handler.doing(Action.ENFORCE) if test.refusal]
    # A plain error seemed to be about access only by the call that its variable came from.
    is_plain = kinds_of(clause) == {GuardKind.DENIAL} and all(
        place.refusal is Refusal.ERROR and not evidence.edit_of(both.change, place.site)
        for place in places
    )
    if not is_plain:
        if evidence.edit_at(both.change, both.old.handler, places):
            return False
        tests = [test for test in tests if test.enforces.kinds & AUTHORISING]
    return not both.spots(places).isdisjoint(map(both.spot, tests))


def _edit(both: Versions, clause: Clause, places: list[Effect], fate: Fate) -> Edit | None:
    change, handler = both.change, both.old.handler
    tests = Action.GUARD, Action.SIGNATURE_TEST, Action.PASSWORD_TEST
    look_ups = handler.doing(*tests) if is_check(clause) else []
    edit = evidence.edit_at(change, handler, [*places, *look_ups])
    if edit is None and (clause in both.new.effective or fate is Fate.WEAKENED):
        edit = evidence.edit_near(change, places)  # It is still seen, and covers less.
    if edit is None and (fate is Fate.WEAKENED or _can_no_longer_refuse(both, places)):
        edit = evidence.edit_within(change, handler)
    return edit or evidence.edit_naming(change, handler, clause, places)


def _can_no_longer_refuse(both: Versions, places: list[Effect]) -> bool:
    """A denial is recorded however little of its test is understood, unless it cannot happen."""
    denials = both.spots([place for place in places if place.refusal is Refusal.DENIED])
    tests = map(both.spot, both.new.handler.doing(Action.ENFORCE))
    return bool(denials) and denials.isdisjoint(tests)


def _is_called_beside(handler: Handler, places: list[Effect], effect: Effect | None) -> bool:
    """Whether the code that makes the effect also leads to the guard."""
    if effect is None:
        return True
    files = {site.path for site in (handler.site, effect.site, *effect.trail[1:])}
    return any(site.path in files for place in places for site in (*place.trail[1:], place.site))


def _went_with_its_effects(both: Versions, places: list[Effect]) -> bool:
    """It was a helper's check before its own work, and the helper is called no more."""

    def is_gone(place: Effect) -> bool:
        depth = len(place.trail)
        later = (e for e in both.old.effects_after(place) if e.action in CHANGES)
        inside = [effect for effect in later if effect.trail[:depth] == place.trail]
        return bool(inside) and not any(id(effect) in both.survivors for effect in inside)

    return all(map(is_gone, places))


def _sent(handler: Handler) -> set[str]:
    """The request values that reach its changes."""
    return {snake(t.last) for e in handler.doing(*CHANGES) for t in e.tainted_by(*FROM_CALLER)}


def _is_confined(effect: Effect) -> bool:
    """Whether it is a query that the caller's own id picks the rows of."""
    return any(
        taint.name != "row" and not is_alternative(key)
        for key in effect.keys
        for taint in key.tainted_by(Source.SESSION)
    )
