"""The tests of the caller that an edited function no longer needs to have passed."""

from collections.abc import Hashable, Iterator

from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.logic import NEVER, Formula, Logic
from checkyourself.access.changes.written.questions import (
    Question,
    Topic,
    mildest_refusal,
    question_in,
)
from checkyourself.access.changes.written.reach import END, Reach
from checkyourself.access.changes.written.terms import is_constant, subterms, words_in
from checkyourself.access.changes.written.verdicts import admits_on
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import ranks

_MEMBER = 2


def lost_tests(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    both = _Both(old, new)
    for atom, place in list(both.before.places.items()):
        if question := question_in(atom, both.before.conditions.origins):
            for passes in (True, False) if question.passes is None else (question.passes,):
                found = both.lets_on(atom, passes, question)
                if found is not None:
                    yield Dropped(question.topic, atom, place, old, edit, found, passes)


class _Both:
    def __init__(self, old: Cursor, new: Cursor) -> None:
        self.function, self.logic = old, Logic()
        self.before, self.after = Reach(self.logic, old), Reach(self.logic, new)

    def lets_on(self, atom: Node, passes: bool, question: Question) -> tuple[Node, ...] | None:
        """What stands in the atom's place, if someone whom it alone refused now gets through."""
        logic, before, after = self.logic, self.before, self.after
        if before.is_predicate and question.topic is not Topic.SIGN_IN:
            for admits in (True, False):
                then, now = (
                    side.yes if admits else logic.both(side.returns, logic.negate(side.yes))
                    for side in (before, after)
                )
                found = self._gained(atom, passes, then, now, logic.negate(then))
                if found is not None and admits_on(self.function) is admits:
                    return found
        refused = before.stopped(mildest_refusal(question, atom))
        if (guarded := self._first_guarded(atom, passes)) and guarded in after.work:
            return self._gained(atom, passes, before.work[guarded], after.work[guarded], refused)
        return None

    def _first_guarded(self, atom: Node, passes: bool) -> Hashable:
        """If that is gone, the test went with the work that it guarded."""
        logic, before = self.logic, self.before
        for name, when in before.work.items():
            if logic.needs(when, atom, passes):
                if name != END:
                    return name
                thrown = logic.either(*(stop.when for stop in before.stops if stop.throws))
                return name if logic.needs(thrown, atom, not passes) else None
        return None

    def _gained(
        self, atom: Node, passes: bool, then: Formula, now: Formula, refused: Formula
    ) -> tuple[Node, ...] | None:
        logic = self.logic
        fails = logic.negate(logic.atom(atom)) if passes else logic.atom(atom)
        stranded = logic.both(logic.needs(then, atom, passes), fails, refused)
        earlier, kept = logic.atoms_of(then), logic.atoms_of(now)
        fresh = [new for new in kept if new not in earlier]
        lesser = [new for new in fresh if _is_lower(atom, new)]
        # What a lost test looked at may now only have to be there.
        parts = (part for old in earlier if old not in kept for part in subterms(old))
        named = (p for p in parts if p.op in (Op.NAME, Op.MEMBER, Op.CALL, Op.INDEX))
        present = logic.atoms_of(*map(self.before.conditions.of, named))
        for new in fresh:
            asked = question_in(new, self.after.conditions.origins)
            if new in lesser:
                now = self._for_the_lesser(now, new)
            elif asked and asked.topic is Topic.SIGN_IN and not self._is_sign_in(atom):
                now = logic.given(now, new, bool(asked.passes))
            elif new in present and (not asked or new in subterms(atom)):
                now = logic.given(now, new, True)
            else:
                now = logic.for_all(now, [new])
        return tuple(lesser) if logic.both(stranded, now) != NEVER else None

    def _is_sign_in(self, atom: Node) -> bool:
        asked = question_in(atom, self.before.conditions.origins)
        return asked is not None and asked.topic is Topic.SIGN_IN

    def _for_the_lesser(self, now: Formula, atom: Node) -> Formula:
        """To be no guest is to be a member at least. Of other exclusions, nothing can be said."""
        holding = self.logic.given(now, atom, True)
        steps = [rank for word in words_in(atom.parts[-1]) if (rank := ranks.role_rank(word))]
        if atom.op is Op.COMPARE and steps and max(steps) < _MEMBER:
            return self.logic.either(holding, self.logic.given(now, atom, False))
        return holding


def _is_lower(old: Node, new: Node) -> bool:
    """The same question, about a lower role."""
    if old.op is not new.op or not old.parts or not new.parts:
        return False
    is_same = old.parts[0] == new.parts[0] or (old.op is Op.CALL and old.parts[1:] == new.parts[1:])
    if old.op is Op.COMPARE and is_constant(old.parts[0]):
        is_same = old.parts[1] == new.parts[1]
    return is_same and reads_weaker(set(words_in(old)), set(words_in(new)))
