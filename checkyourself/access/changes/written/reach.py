"""Under which conditions one function does each thing, refuses, or answers yes."""

from typing import NamedTuple

from checkyourself.access.changes.written.conditions import Conditions
from checkyourself.access.changes.written.logic import ALWAYS, NEVER, Formula, Logic
from checkyourself.access.changes.written.terms import chain_in, subterms, term_of, words_in
from checkyourself.dataflow.effects import Refusal
from checkyourself.dataflow.refusals import by_words
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op, bindings
from checkyourself.languages.lowered import is_python
from checkyourself.languages.shapes import STORES
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import only_reports


class Work(NamedTuple):
    """A statement, by its first call or the variable that it returns, and how many came before."""

    chain: tuple[str, ...]
    number: int


# A function that returns nothing has passed its caller.
END = Work((), 0)


class Stop(NamedTuple):
    """A refusal."""

    when: Formula
    refusal: Refusal
    # False where the function answers the request or returns, and its caller goes on.
    throws: bool
    # False for an answer after which the function itself goes on.
    leaves: bool = True
    # How many pieces of work come before it.
    position: int = 0


class Reach:
    def __init__(self, logic: Logic, function: Cursor) -> None:
        self.logic, self.conditions = logic, Conditions(logic)
        # When each statement that may do some work runs, in order, by what it calls.
        self.work: dict[Work, Formula] = {}
        self.stops: list[Stop] = []
        # When it returns something true, and when anything at all.
        self.yes = self.returns = NEVER
        self.is_predicate, self.renders = True, False
        # Where each atom is first tested.
        self.places: dict[Node, Cursor] = {}
        self._leaving = NEVER
        self._counts: dict[tuple[str, ...], int] = {}
        self._bind_results(function)
        self.work[END] = self._run(function.part(1), ALWAYS, Refusal.NONE)
        self.returns = logic.either(self.returns, self.work[END])
        self.is_predicate &= self.yes not in (NEVER, self.returns)

    def stopped(self, mildest: Refusal) -> Formula:
        return self.logic.either(*(stop.when for stop in self.stops if stop.refusal >= mildest))

    def endings(self) -> list[Stop]:
        """Where a view that always redirects does so once its work is done, and refuses nobody."""
        *works, end = self.work.values()
        if not works or end or self.yes:
            return []
        last = (s for s in self.stops if s.position == len(works) and s.refusal is Refusal.ERROR)
        return [s for s in last if not self.logic.both(s.when, self.logic.negate(works[-1]))]

    def _bind_results(self, callback: Cursor) -> None:
        """In `check(secret, (error, result) => ...)`, the result is the call's."""
        call, given = callback.holder(Op.CALL), callback.part(0).parts
        if call and len(given) == 2 and callers.is_error(given[0].text):
            self.conditions.origins[given[1].text] = term_of(call, [callback])

    def _run(self, statement: Cursor, when: Formula, replied: Refusal) -> Formula:
        """Returns when the code after it runs. `replied` is what its block has already answered."""
        logic = self.logic
        match statement.op:
            case Op.BLOCK:
                for part in statement.parts:
                    when = self._run(part, when, replied)
                    replied = max(replied, _reply(part))
                return when
            case Op.IF:
                test, then, otherwise = statement.parts
                holds = self._tested(test, term_of(test))
                ways = ((then, holds), (otherwise, logic.negate(holds)))
                return logic.either(*(self._run(b, logic.both(when, c), replied) for b, c in ways))
            case Op.TRY:
                body, _, *catches = statement.parts
                failed = logic.atom(Node(Op.CATCH)) if catches else NEVER
                ends = [self._run(body, logic.both(when, logic.negate(failed)), replied)]
                ends += (self._run(c.part(1), logic.both(when, failed), replied) for c in catches)
                return logic.either(*ends)
            case Op.LOOP | Op.SWITCH:
                outer, self._leaving = self._leaving, NEVER
                when = self._run(statement.part(-1), when, replied)
                when, self._leaving = logic.either(when, self._leaving), outer
                return when
            case Op.LEAVE:
                self._leaving = logic.either(self._leaving, when)
                return NEVER
            case Op.THROW:
                said = by_words(words_in(term_of(statement)))
                self.stops.append(Stop(when, max(said, Refusal.ERROR), True))
                return NEVER
            case Op.RETURN if not statement.text:
                self._return(statement, term_of(statement.part(0)), when, replied)
                return NEVER
        return self._do(statement, when)

    def _tested(self, place: Cursor, test: Node) -> Formula:
        holds = self.conditions.of(test)
        for atom in self.logic.atoms_of(holds):
            self.places.setdefault(atom, place)
        return holds

    def _return(self, place: Cursor, value: Node, when: Formula, replied: Refusal) -> None:
        logic = self.logic
        if value.op is Op.CHOICE:
            holds = self._tested(place, value.parts[0])
            self._return(place, value.parts[1], logic.both(when, holds), replied)
            self._return(place, value.parts[2], logic.both(when, logic.negate(holds)), replied)
            return
        self.returns = logic.either(self.returns, when)
        if refusal := max(replied, _refusal_in(value)):
            self.stops.append(Stop(when, refusal, False, position=len(self.work)))
            return
        self.renders |= value.op is Op.ELEMENT
        self.is_predicate &= value.op not in (Op.OBJECT, Op.ELEMENT, Op.FUNCTION, Op.TEMPLATE)
        self.yes = logic.either(self.yes, logic.both(when, self._tested(place, value)))
        self._note(value, when, is_answer=True)

    def _do(self, statement: Cursor, when: Formula) -> Formula:
        if statement.op in STORES and statement.part(1).op in (Op.FUNCTION, Op.CLASS, Op.DECORATED):
            return when
        term = term_of(statement)
        if term.op in STORES:
            self._bind(statement, term, when)
        elif refusal := _reply(statement):
            chain = chain_in(term)
            ends = callers.raises(chain[-1]) or len(chain) == 1
            self.stops.append(Stop(when, refusal, ends, ends))
            return NEVER if ends else when
        self._note(term.parts[1] if term.op in STORES else term, when, is_answer=False)
        return when

    def _bind(self, place: Cursor, store: Node, when: Formula) -> None:
        known = self.conditions
        for name, value in bindings(*store.parts):
            holds = self._tested(place, value)
            earlier = known.truths.get(name, holds if store.op is Op.DECLARE else None)
            known.truths[name] = (
                holds if earlier is None else self.logic.choose(when, holds, earlier)
            )
            known.origins[name] = value

    def _note(self, value: Node, when: Formula, is_answer: bool) -> None:
        calls = (part for part in subterms(value) if part.op is Op.CALL)
        chain = next(map(chain_in, calls), None)
        if (chain is None and not is_answer) or any(map(only_reports, chain or ())):
            return
        name = tuple(chain or ([value.text] if value.op is Op.NAME else ()))
        self._counts[name] = self._counts.get(name, 0) + 1
        self.work[Work(name, self._counts[name])] = when


def _reply(statement: Cursor) -> Refusal:
    """What a call such as `abort(403)` or `res.status(401).end()` answers with."""
    if statement.op is not Op.CALL:
        return Refusal.NONE
    term = term_of(statement)
    chain = chain_in(term)
    if _gives_nobody(term):
        return Refusal.DENIED
    if any(map(only_reports, chain)) or not any(map(callers.answers, chain)):
        return Refusal.NONE
    if is_python(statement.path) and not callers.raises(chain[-1]):
        return Refusal.NONE  # Its responses are returned.
    return _refusal_in(term)


def _gives_nobody(call: Node) -> bool:
    """Passport's `done(null, false)`: no error, and no user."""
    given = [part.text for part in call.parts[1:3] if part.op is Op.LITERAL]
    is_done = call.op is Op.CALL and call.parts[0].text in ("done", "cb")
    return is_done and given in (["null", "false"], ["null", "null"])


def _refusal_in(value: Node) -> Refusal:
    if value.op in (Op.LITERAL, Op.TEXT, Op.LIST) and not value.parts:
        is_empty = value.op is Op.LIST or value.text in ("null", "false", "")
        return Refusal.EMPTY if is_empty else Refusal.NONE
    if _gives_nobody(value):
        return Refusal.DENIED
    parts = list(subterms(value))
    if value.op not in (Op.CALL, Op.OBJECT, Op.LIST) or any(p.op is Op.FUNCTION for p in parts):
        return Refusal.NONE
    said = words_in(value)
    if any(map(callers.redirects, chain_in(value))):
        return Refusal.DENIED if any(map(callers.is_sign_in_page, said)) else Refusal.ERROR
    if value.op is Op.CALL and callers.is_refused(value.parts[0].text):
        return Refusal.NONE  # It asks whether, as `isForbidden(user)` does.
    statuses = (p.text for p in parts if p.op is Op.LITERAL and len(p.text) == 3)
    failed = any(text.startswith("4") for text in statuses) or any(map(_reports_error, parts))
    return max(by_words(said), Refusal.ERROR if failed else Refusal.NONE)


def _reports_error(part: Node) -> bool:
    if part.op is not Op.FIELD:
        return False
    value = part.parts[0]
    if callers.is_verdict(part.text):
        return value[:2] == (Op.LITERAL, "false")
    return callers.is_error(part.text) and value.op in (Op.TEXT, Op.TEMPLATE, Op.MEMBER)
