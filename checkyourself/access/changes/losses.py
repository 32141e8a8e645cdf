"""The protections that an entry point had in the base, and that the change takes away."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.access import phrases
from checkyourself.access.changes import evidence
from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.pairing import counterparts, kind_of
from checkyourself.access.changes.strength import Fate, fate_of, is_covered
from checkyourself.access.handler import Handler
from checkyourself.access.protections import (
    Protections,
    common_guards,
    is_alternative,
    is_check,
    kinds_of,
)
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import CHANGES, Action, Effect, Field, Opacity, Site
from checkyourself.dataflow.guards import Clause, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.project.change import Change
from checkyourself.vocabulary.routes import is_sign_in_route
from checkyourself.vocabulary.words import snake


class Loss(NamedTuple):
    before: Handler
    after: Handler
    fate: Fate
    # "guard", "filter" or "rate limit", and what it was, as a noun phrase.
    kind: str
    needed: str
    # Who gets through now, and what stands in its place, if anything.
    gainers: str
    replacement: str
    # Where the base enforced it, and the edit that took it away.
    site: Site
    edit: Edit
    # In the head. None if nothing that the handler does could be seen.
    effect: Effect | None
    # Whether strangers, or other tenants, gain something.
    is_grave: bool


def losses(change: Change, before: Handler, after: Handler) -> list[Loss]:
    sides = _Sides(change, Protections(change.base, before), Protections(change.head, after))
    found: dict[tuple[str, str], Loss] = {}
    for loss in (*sides.guards(), *sides.filters(), *sides.rate_limit()):
        earlier = found.get(key := (loss.kind, loss.needed))
        if earlier is None or (loss.fate, loss.is_grave) > (earlier.fate, earlier.is_grave):
            found[key] = loss
    return sorted(found.values(), key=lambda loss: (-loss.fate, not loss.is_grave))


class _Sides:
    def __init__(self, change: Change, old: Protections, new: Protections) -> None:
        self.change, self.old, self.new = change, old, new
        self.gained = [
            clause
            for clause in new.anywhere - old.anywhere
            if new.places_of(clause)
            and (
                new.is_meant(clause, True)
                or not is_check(clause)
                or GuardKind.UNCONFIRMED in kinds_of(clause)
            )
        ]
        filtered = [
            {(table_key(q.target), c) for q in s.queries for c in s.filters(q)} for s in (old, new)
        ]
        self.new_filters = filtered[1] - filtered[0]
        self.pairs = list(counterparts(change, old.effects, new.effects))

    def guards(self) -> Iterator[Loss]:
        seen: set[object] = set()
        for olds, effect in self.pairs:
            key = (
                frozenset(one.guards for one in olds),
                effect.guards,
                _is_confined(effect),
                effect.privileged,
            )
            if key in seen:
                continue
            seen.add(key)
            for clause in sorted(olds[0].guards - effect.guards, key=sorted):
                if all(is_covered(clause, one.guards) for one in olds):
                    yield from self._judged(clause, effect, effect.guards, on_every_path=True)
        for clause in sorted(self.old.places.keys() - self.new.anywhere, key=sorted):
            survives, survivor = self._survivor(clause)
            if survives:
                yield from self._judged(clause, survivor, self.new.anywhere, on_every_path=False)

    def _survivor(self, clause: Clause) -> tuple[bool, Effect | None]:
        """For a guard that only some paths passed: an effect after it that the head still has."""
        effects = self.old.handler.effects
        start = effects.index(self.old.places[clause][0])
        later = {id(effect) for effect in effects[start:]}
        behind = [e for e in self.old.effects if clause in e.guards]
        after_it = [e for e in self.old.effects if id(e) in later]
        if behind:
            return False, None  # Each of them has been compared.
        if not after_it:  # Whatever it does could not be seen.
            return self._keeps_its_body(clause), None
        named = {snake(name) for guard in clause for name in guard.names}
        if _sent(self.old.handler) & named - _sent(self.new.handler):
            return False, None  # The value that it checked is no longer used.
        effect = next((new for olds, new in self.pairs if id(olds[0]) in later), None)
        return effect is not None, effect

    def _keeps_its_body(self, clause: Clause) -> bool:
        places = self.old.places_of(clause)
        edit = evidence.edit_at(self.change, self.old.handler, places)
        if edit is None or edit.path != self.old.handler.site.path:
            return True
        first, last = evidence.lines_of(self.change.base, places[0].site, 30)
        return len(edit.hunk.old) <= last - first + _SLACK and len(edit.hunk.new) <= _SLACK

    def _judged(
        self, clause: Clause, effect: Effect | None, held: Iterable[Clause], on_every_path: bool
    ) -> Iterator[Loss]:
        old, new = self.old, self.new
        if is_covered(clause, held) or not old.is_meant(clause, on_every_path):
            return
        kinds, places = kinds_of(clause), old.places_of(clause)
        if self._went_with_its_effects(places):
            return
        if effect and kinds == {GuardKind.OWNER} and _is_confined(effect):
            return
        gained = [c for c in self.gained if c in held or not on_every_path or not is_check(c)]
        fate, other = fate_of(clause, gained, bool(self.new_filters))
        if fate is Fate.KEPT:
            return
        edit = self._edit(clause, places, fate)
        if edit is None or (fate > Fate.UNCONFIRMED and self._gains_opaque_code()):
            fate, edit = Fate.UNCONFIRMED, edit or evidence.edit_near(self.change, places)
        if edit is None:
            return
        guards = effect.guards if effect else common_guards(new.effects, new.handler.anywhere)
        opens = not guards.plausible and on_every_path
        exposes = effect is not None and effect.privileged
        yield Loss(
            *(old.handler, new.handler, fate, "guard", phrases.of_clause(clause)),
            phrases.of_anyone_left(guards),
            phrases.of_clause(other) if other else "",
            *(places[0].site, edit, effect),
            exposes and (opens or (kinds == {GuardKind.OWNER} and fate is Fate.REMOVED)),
        )

    def _edit(self, clause: Clause, places: list[Effect], fate: Fate) -> Edit | None:
        change, handler = self.change, self.old.handler
        look_ups = handler.doing(Action.GUARD, Action.SIGNATURE_TEST) if is_check(clause) else []
        edit = evidence.edit_at(change, handler, [*places, *look_ups])
        if edit is None and (clause in self.new.anywhere or fate is Fate.WEAKENED):
            edit = evidence.edit_near(change, places)  # It is still seen, and covers less.
        return edit or evidence.edit_naming(change, handler, clause, places)

    def _went_with_its_effects(self, places: list[Effect]) -> bool:
        """It was a helper's check before its own work, and the helper is called no more."""
        kept = {id(effect) for olds, _ in self.pairs for effect in olds}

        def is_gone(place: Effect) -> bool:
            depth = len(place.trail)
            inside = [
                e
                for e in self.old.effects
                if e.action in CHANGES and e.trail[:depth] == place.trail
            ]
            after = [e for e in inside if e.guards & place.enforces]
            return bool(after) and not any(id(effect) in kept for effect in after)

        return all(map(is_gone, places))

    def _gains_opaque_code(self) -> bool:
        """Code that could not be read, and that is given the caller, may be the check now."""
        known = {kind_of(effect) for effect in self.old.handler.doing(Action.OPAQUE)}
        return any(
            kind_of(effect) not in known
            and (effect.tainted_by(Source.SESSION) or not effect.values)
            for effect in self.new.handler.doing(Action.OPAQUE)
            if effect.opacity is not Opacity.NO_MODEL
        )

    def filters(self) -> Iterator[Loss]:
        old, new = self.old, self.new
        for olds, query in counterparts(self.change, old.queries, new.queries):
            now = new.filters(query)
            for column, key in old.filters(olds[0]).items():
                if all(column in old.filters(one) for one in olds) and _is_lost(
                    key, now.get(column)
                ):
                    yield from self._unfiltered(olds[0], key, query)

    def _unfiltered(self, before: Effect, key: Field, query: Effect) -> Iterator[Loss]:
        old, new, change = self.old, self.new, self.change
        kept, had = new.filters(query), old.filters(before)
        if kept.keys() - had.keys() or any(GuardKind.OWNER in kinds_of(c) for c in self.gained):
            return  # Another filter, or a test of the owner, does its work.
        if new.is_picked_safely(query):
            return
        edit = evidence.edit_of_filter(change, before, key)
        if edit is None:
            return
        others = [k for k in kept.values() if k.name != key.name and not is_alternative(k)]
        unsure = (
            (new.is_vague(query) and len(query.keys) >= len(before.keys))
            or any(k.tainted_by(Source.SESSION) for k in others)
            or any(not is_check(c) for c in self.gained)
        )
        yield Loss(
            old.handler,
            new.handler,
            Fate.UNCONFIRMED if unsure else Fate.REMOVED,
            kind="filter",
            needed=f"`{key.column}`",
            gainers=phrases.of_anyone_left(query.guards),
            replacement="",
            site=before.site,
            edit=edit,
            effect=query,
            is_grave=not others,
        )

    def rate_limit(self) -> Iterator[Loss]:
        old, new = self.old.handler, self.new.handler
        limits = old.doing(Action.RATE_LIMIT)
        guesses = new.doing(Action.PASSWORD_TEST) or is_sign_in_route(new.route)
        if not limits or new.doing(Action.RATE_LIMIT) or not guesses or new.admitted.signed_in:
            return
        edit = evidence.edit_at(self.change, old, limits)
        if edit and (self.pairs or not self.old.effects):
            fate = Fate.UNCONFIRMED if self.gained else Fate.REMOVED
            yield Loss(
                old,
                new,
                fate,
                "rate limit",
                "a rate limit",
                "anyone",
                "",
                limits[0].site,
                edit,
                None,
                False,
            )


_SLACK = 6


def _sent(handler: Handler) -> set[str]:
    """The request values that reach its changes."""
    return {snake(t.last) for e in handler.doing(*CHANGES) for t in e.tainted_by(*FROM_CALLER)}


def _is_confined(effect: Effect) -> bool:
    """Whether it is a query that the caller's own id picks the rows of."""
    return any(
        t.name != "row" and not is_alternative(key)
        for key in effect.keys
        for t in key.tainted_by(Source.SESSION)
    )


def _is_lost(key: Field, now: Field | None) -> bool:
    """It is gone, has become one of several alternatives, or now takes the caller's word."""
    if now is None or (is_alternative(now) and not is_alternative(key)):
        return True
    was_theirs = key.tainted_by(Source.SESSION) and not key.tainted_by(*CONTROLLED)
    return bool(was_theirs and now.tainted_by(*CONTROLLED) and now.raw)


def sentence(loss: Loss, plural: bool = False) -> str:
    """What was lost and who gains, to follow an entry point's name."""
    it = "they" if plural else "it"
    if loss.kind == "rate limit":
        start, now = "had a rate limit.", "Now anyone can guess as fast as they like."
    elif loss.kind == "filter" and loss.effect:
        start = f"kept `{loss.effect.target}` to the caller's {loss.needed}."
        now = f"Now {loss.gainers} can {phrases.of_effect(loss.effect)} of others."
    else:
        start, now = f"needed {loss.needed}.", f"Now {loss.gainers} can."
    if loss.fate is Fate.UNCONFIRMED:
        has = (
            f"Now {it} need{'s' * (not plural)} {loss.replacement}, and it"
            if loss.replacement
            else "It"
        )
        now = f"{has} could not be confirmed that the same callers are still refused."
    elif loss.fate is Fate.WEAKENED:
        now = f"Now {loss.replacement} is enough."
    return f"{start} {now}"
