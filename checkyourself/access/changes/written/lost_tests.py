"""The tests of the caller that an edited function no longer needs to have passed."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.logic import ALWAYS, NEVER, Formula, Logic
from checkyourself.access.changes.written.questions import (
    Question,
    Topic,
    mildest_refusal,
    question_in,
    question_of_another,
)
from checkyourself.access.changes.written.reach import END, Reach, Work
from checkyourself.access.changes.written.stand_ins import StandIns
from checkyourself.access.changes.written.verdicts import admits_on, name_of
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_limiter_name
from checkyourself.vocabulary.routes import changes_data, commands


def lost_tests(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    logic = Logic()
    before, after = Reach(logic, old), Reach(logic, new)
    owner = old.around(Op.CLASS)
    if owner and is_limiter_name(owner.text):
        return  # A guard that counts requests, which the comparison of limits judges.
    for atom, place in list(before.places.items()):
        origins = before.conditions.origins
        for question in filter(None, (question_in(atom, origins), question_of_another(atom))):
            for passes in (True, False) if question.passes is None else (question.passes,):
                test = _Test(before, after, atom, question._replace(passes=passes))
                if test.is_lost_from_verdict(old) or test.is_lost_from_work(old):
                    lesser = tuple(test.stand_ins.lesser)
                    yield Dropped(
                        question.topic,
                        atom,
                        place,
                        old,
                        edit,
                        lesser,
                        passes,
                        is_kept=atom in after.places,
                    )
                elif question.is_telling and passes and test.is_lost_from_branch():
                    lesser = tuple(test.stand_ins.lesser)
                    yield Dropped(question.topic, atom, place, old, edit, lesser, refuses=False)


class _Test:
    """One atom, with the answer that let the caller on."""

    def __init__(self, before: Reach, after: Reach, atom: Node, question: Question) -> None:
        self.logic, self.before, self.after = before.logic, before, after
        self.atom, self.question, self.passes = atom, question, bool(question.passes)
        self.stand_ins = StandIns(before, after, atom, question)

    def is_lost_from_verdict(self, function: Cursor) -> bool:
        """For a function that answers whether the caller may, or whether they may not."""
        logic = self.logic
        if not self.before.is_predicate or self.question.topic is Topic.SIGN_IN:
            return False
        for admits in (True, False):
            then, now = (
                side.yes if admits else logic.both(side.returns, logic.negate(side.yes))
                for side in (self.before, self.after)
            )
            if self._gained(then, now, logic.negate(then)) and admits_on(function) is admits:
                return True
        return False

    def is_lost_from_work(self, function: Cursor) -> bool:
        """Someone whom it refused now gets to what came next, or to a change before the refusal."""
        logic, before, after = self.logic, self.before, self.after
        mildest = mildest_refusal(self.question, self.atom)
        if self.question.topic is Topic.RIGHT and callers.is_session_key(name_of(function)):
            mildest = Refusal.EMPTY  # It finds the caller, or nobody.
        if before.renders:
            mildest = max(mildest, Refusal.ERROR)  # To show nothing is no refusal.
        refused = before.stopped(mildest)
        endings = (
            after.endings() if after.places.keys() <= before.places.keys() - {self.atom} else []
        )
        stops = (stop.when for stop in after.stops if stop.leaves and stop not in endings)
        unrefused = logic.both(refused, logic.negate(logic.either(*stops)))
        guarded = self._guarded()
        # If the first is gone, the test went with the work that it guarded.
        return self._opens(guarded[:1], unrefused) or self._opens(
            [work for work in guarded if _changes(work)][:1], refused
        )

    def is_lost_from_branch(self) -> bool:
        """What was done only for those who passed it is now done for others too."""
        first = [work for work in self._guarded()[:1] if work.chain and not self.before.renders]
        is_gone = self.atom not in self.after.places
        others = self.logic.negate(self.before.stopped(Refusal.ERROR))
        return self._opens(first, others) and (is_gone or bool(self.stand_ins.lesser))

    def _guarded(self) -> list[Work]:
        logic, before = self.logic, self.before
        thrown = logic.either(*(stop.when for stop in before.stops if stop.throws))
        return [
            work
            for work, when in before.work.items()
            if logic.needs(when, self.atom, self.passes)
            and (work != END or logic.needs(thrown, self.atom, not self.passes))
        ]

    def _opens(self, works: list[Work], among: Formula) -> bool:
        kept = (work for work in works if work in self.after.work)
        return any(self._gained(self.before.work[w], self.after.work[w], among) for w in kept)

    def _gained(self, then: Formula, now: Formula, among: Formula) -> bool:
        """Whether someone who fails it, and needed only it or needed it in any case, gets on."""
        logic, holds = self.logic, self.logic.atom(self.atom)
        fails = logic.negate(holds) if self.passes else holds
        stranded = logic.needs(then, self.atom, self.passes)
        if not stranded:
            return False
        gained = logic.both(stranded if logic.both(then, fails) else ALWAYS, fails, among, now)
        # Where another test of the caller applied in its stead, that one may now apply to all.
        apart = set(logic.atoms_of(then)) - {self.atom, *logic.atoms_of(stranded)}
        others = (one for one in apart if question_in(one, self.before.conditions.origins))
        return self.stand_ins.settled(logic.for_all(gained, others), then, now) != NEVER


def _changes(work: Work) -> bool:
    return any(changes_data(name) or commands(name) for name in work.chain[-1:])
