"""The tests that only the head makes, any of which may do the work of one that is lost."""

from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.logic import Formula
from checkyourself.access.changes.written.questions import (
    Question,
    Topic,
    may_depend_on_caller,
    question_in,
)
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import chain_in, is_constant, subterms, words_in
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers, ranks
from checkyourself.vocabulary.secrets import is_credential_name

_MEMBER = 2
_VALUES = (Op.NAME, Op.MEMBER, Op.CALL, Op.INDEX)


class StandIns:
    def __init__(self, before: Reach, after: Reach, atom: Node, question: Question) -> None:
        self.logic, self.before, self.after = before.logic, before, after
        self.atom, self.question = atom, question
        # Those that ask the same about a lower role.
        self.lesser: list[Node] = []

    def settled(self, gained: Formula, then: Formula, now: Formula) -> Formula:
        """What is left of a gain whatever the new tests answer, but for those that ask little."""
        logic = self.logic
        earlier, kept = logic.atoms_of(then), logic.atoms_of(now)
        gone = (old for old in earlier if old not in kept or old == self.atom)
        values = (part for old in gone for part in subterms(old) if part.op in _VALUES)
        looked_at = logic.atoms_of(*map(self.before.conditions.of, values))
        self.lesser = [new for new in kept if new not in earlier and _is_lower(self.atom, new)]
        fresh = {*kept, *self.after.places.keys() - self.before.places.keys()} - set(earlier)
        for new in (new for new in logic.atoms_of(gained) if new in fresh):
            if answers := self._easy_answers(new, new in looked_at):
                gained = logic.either(*(logic.given(gained, new, one) for one in answers))
            else:
                gained = logic.for_all(gained, [new])
        return gained

    def _easy_answers(self, new: Node, was_looked_at: bool) -> tuple[bool, ...]:
        """Those that someone who fails the lost test can be taken to give."""
        origins = self.after.conditions.origins
        asked = question_in(new, origins)
        if new in self.lesser:  # To be no guest is to be a member. No other exclusion says so much.
            steps = [rank for word in words_in(new.parts[-1]) if (rank := ranks.role_rank(word))]
            return (
                (True, False)
                if new.op is Op.COMPARE and 0 < max(steps, default=0) < _MEMBER
                else (True,)
            )
        if self._only_chose_the_refusal(new) or (_reads_header(new) and not was_looked_at):
            return True, False
        if asked and asked.topic is Topic.SIGN_IN:
            return () if self.question.topic is Topic.SIGN_IN else (True, False)
        if was_looked_at and (not asked or new in subterms(self.atom)):  # It only has to be there.
            return (True, False) if any(map(is_credential_name, chain_in(new))) else (True,)
        is_read = self.atom.op is Op.COMPARE and self.question.topic in (Topic.TIE, Topic.RIGHT)
        if is_read and not asked and not may_depend_on_caller(new, origins):
            return (True,) if self.atom not in self.after.places else ()
        return ()

    def _only_chose_the_refusal(self, new: Node) -> bool:
        """The base refused those who failed the lost test either way, as with 401 or 403."""
        logic, passes, holds = self.logic, bool(self.question.passes), self.logic.atom(new)
        stops = [s.when for s in self.before.stops if logic.needs(s.when, self.atom, not passes)]
        sides = (holds, logic.negate(holds))
        return all(any(not logic.both(when, side) for when in stops) for side in sides)


def _reads_header(test: Node) -> bool:
    """That a header or a cookie is there, or is some plain constant, is up to the caller."""
    if test.op is Op.COMPARE:
        read = [part for part in test.parts if not is_constant(part)]
        is_secret = test.text != "in" and any(map(is_credential_name, words_in(test)))
        return len(read) == 1 and not is_secret and _reads_header(read[0])
    return test.op in _VALUES and any(map(callers.holds_headers, chain_in(test)[-2:]))


def _is_lower(old: Node, new: Node) -> bool:
    if old.op is not new.op or not old.parts or not new.parts:
        return False
    is_same = old.parts[0] == new.parts[0] or (old.op is Op.CALL and old.parts[1:] == new.parts[1:])
    if old.op is Op.COMPARE and is_constant(old.parts[0]):
        is_same = old.parts[1] == new.parts[1]
    return is_same and reads_weaker(set(words_in(old)), set(words_in(new)))
