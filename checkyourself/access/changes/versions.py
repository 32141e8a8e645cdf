"""One entry point as the base has it and as the head does, and what is new in it."""

from functools import cached_property

from checkyourself.access.changes import evidence
from checkyourself.access.changes.pairing import counterparts, kind_of
from checkyourself.access.changes.written.states import only_asks_for_a_token
from checkyourself.access.handler import Handler
from checkyourself.access.protections import Protections, is_check, kinds_of
from checkyourself.access.sites import line_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import EFFECTS, QUERIES, Action, Effect, Opacity, Refusal
from checkyourself.dataflow.guards import Clause, Guard, GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.change import Change
from checkyourself.vocabulary.words import snake

Spot = tuple[str, int]


class Versions:
    def __init__(self, change: Change, before: Handler, after: Handler) -> None:
        self.change = change
        self.old, self.new = Protections(change.base, before), Protections(change.head, after)

    @cached_property
    def pairs(self) -> list[tuple[list[Effect], Effect]]:
        return list(counterparts(self.change, self.old.effects, self.new.effects))

    @cached_property
    def survivors(self) -> dict[int, Effect]:
        """The head's effect for each of the base's that it still has, by the latter's `id`."""
        return {id(old): new for olds, new in self.pairs for old in olds}

    def spots(self, places: list[Effect]) -> set[Spot]:
        """The lines of the head that these places of the base have become."""
        lines = {(place.site.path, line_of(self.change.base, place.site)) for place in places}
        return {(path, n) for path, line in lines for n in self.change.edits(path).in_head(line)}

    def spot(self, place: Effect) -> Spot:
        return place.site.path, line_of(self.change.head, place.site)

    @cached_property
    def gained(self) -> list[Clause]:
        """The guards that only the head has."""
        new = self.new
        return [
            clause
            for clause in sorted(new.effective - self.old.effective, key=sorted)
            if new.places_of(clause)
            and not self.is_part_of_sign_in(clause, new)
            and (
                new.is_meant(clause, on_every_path=True)
                or not is_check(clause)
                or GuardKind.UNCONFIRMED in kinds_of(clause)
            )
        ]

    @cached_property
    def added(self) -> list[Clause]:
        """Those of them that the change brings, as opposed to old tests that now read otherwise."""
        refusals = [p for p in self.old.handler.doing(Action.ENFORCE) if p.refusal > Refusal.EMPTY]
        known, undone = self.spots(refusals), self.change.undone

        def is_new(place: Effect) -> bool:
            is_own = len(place.trail) == 1 and place.site.path == self.new.handler.site.path
            if not is_own and self.spot(place) not in known:
                return True
            return any(evidence.edit_of(undone, site) for site in (place.site, *place.trail[1:]))

        return [clause for clause in self.gained if any(map(is_new, self.new.places_of(clause)))]

    @cached_property
    def written(self) -> frozenset[GuardKind]:
        """The kinds of the refusals whose code the change writes, even if the base had them."""
        places = (place for place in self.new.handler.doing(Action.ENFORCE) if place.refusal)
        edited = (p for p in places if evidence.edit_of(self.change.undone, p.site))
        return frozenset(kind for place in edited for kind in place.enforces.kinds)

    def successors(self, places: list[Effect]) -> list[Clause]:
        """The guards that may stand in for one that the base enforced at these places."""
        spots = self.spots(places)
        return [
            clause
            for clause in self.gained
            if clause in self.added
            or any(self.spot(p) in spots for p in self.new.places_of(clause))
        ]

    @cached_property
    def has_new_filter(self) -> bool:
        before, after = (
            {(table_key(query.target), c) for query in side.queries for c in side.filters(query)}
            for side in (self.old, self.new)
        )
        return not after <= before

    def is_part_of_sign_in(self, clause: Clause, side: Protections) -> bool:
        """A side's test that a token was sent at all, where the head goes on to verify one."""
        if kinds_of(clause) != {GuardKind.DENIAL} or not self.new.always.signed_in:
            return False
        return all(only_asks_for_a_token(side.project, p.site) for p in side.places_of(clause))

    def is_moot(self, guard: Guard) -> bool:
        """It held a request value to the caller's own, which the head uses in that one's place."""
        if guard.kind is not GuardKind.OWNER:
            return False
        look_ups = (q for q in self.old.queries if q.target == guard.subject and q.authorises)
        sent = [taint.last for query in look_ups for taint in query.tainted_by(*FROM_CALLER)]
        names = sent if guard.subject else guard.names[:1]
        return bool(names) and self._taken_from_session.issuperset(map(snake, names))

    @cached_property
    def _taken_from_session(self) -> set[str]:
        replaced = {
            snake(taint.last)
            for olds, query in counterparts(
                self.change, self.old.handler.doing(*QUERIES), self.new.handler.doing(*QUERIES)
            )
            for field in olds[0].fields
            if any(f.name == field.name and f.tainted_by(Source.SESSION) for f in query.fields)
            for taint in field.tainted_by(*FROM_CALLER)
        }
        used = (t for e in self.new.handler.doing(*EFFECTS) for t in e.tainted_by(*FROM_CALLER))
        return replaced - {snake(taint.last) for taint in used}

    @cached_property
    def is_emptied(self) -> bool:
        """The change takes out all that it did, and it does nothing else."""
        ways = ((effect.site, *effect.trail[1:]) for effect in self.old.effects)
        edited = [any(evidence.edit_of(self.change, site) for site in way) for way in ways]
        return not self.new.effects and bool(edited) and all(edited)

    @cached_property
    def has_new_opaque_code(self) -> bool:
        """Code that could not be read, and that is given the caller, may be the check now."""
        known = {kind_of(effect) for effect in self.old.handler.doing(Action.OPAQUE)}
        return any(
            kind_of(effect) not in known
            and (effect.tainted_by(Source.SESSION) or not effect.values)
            for effect in self.new.handler.doing(Action.OPAQUE)
            if effect.opacity is not Opacity.NO_MODEL
        )
