"""Boolean functions of opaque atoms, as reduced ordered binary decision diagrams."""

from collections.abc import Iterable
from functools import reduce

from checkyourself.languages.ir import Node

# A formula is the number of its root. Equal functions have the same one.
Formula = int
NEVER, ALWAYS = 0, 1
_MAX_STEPS = 20_000


class TooLarge(Exception):
    """The conditions of a function combine in too many ways."""


class Logic:
    def __init__(self) -> None:
        self._atoms: dict[Node, int] = {}
        # Each has its atom's number, and what is left if that is false and if it is true.
        self._nodes: list[tuple[int, Formula, Formula]] = [(-1, NEVER, NEVER), (-1, ALWAYS, ALWAYS)]
        self._numbers: dict[tuple[int, Formula, Formula], Formula] = {}
        self._chosen: dict[tuple[Formula, Formula, Formula], Formula] = {}

    def atom(self, term: Node) -> Formula:
        return self._node(self._atoms.setdefault(term, len(self._atoms)), NEVER, ALWAYS)

    def choose(self, test: Formula, then: Formula, otherwise: Formula) -> Formula:
        if test in (NEVER, ALWAYS) or then == otherwise:
            return then if test else otherwise
        key = test, then, otherwise
        if key not in self._chosen:
            if len(self._chosen) > _MAX_STEPS:
                raise TooLarge
            top = max(self._nodes[formula][0] for formula in key)
            low, high = (
                self.choose(*(self._below(formula, top, value) for formula in key))
                for value in (False, True)
            )
            self._chosen[key] = self._node(top, low, high)
        return self._chosen[key]

    def negate(self, formula: Formula) -> Formula:
        return self.choose(formula, NEVER, ALWAYS)

    def both(self, *formulas: Formula) -> Formula:
        return reduce(lambda one, other: self.choose(one, other, NEVER), formulas, ALWAYS)

    def either(self, *formulas: Formula) -> Formula:
        return reduce(lambda one, other: self.choose(one, ALWAYS, other), formulas, NEVER)

    def given(self, formula: Formula, term: Node, value: bool) -> Formula:
        """What is left of it once an atom is known."""
        wanted, done = self._atoms[term], dict[Formula, Formula]()

        def rest(part: Formula) -> Formula:
            atom, low, high = self._nodes[part]
            if atom <= wanted:
                return self._below(part, wanted, value)
            if part not in done:
                done[part] = self._node(atom, rest(low), rest(high))
            return done[part]

        return rest(formula)

    def for_all(self, formula: Formula, terms: Iterable[Node]) -> Formula:
        for term in terms:
            formula = self.both(self.given(formula, term, False), self.given(formula, term, True))
        return formula

    def needs(self, formula: Formula, term: Node, value: bool) -> Formula:
        """The cases in which it holds only if the atom has this value."""
        failing = self.negate(self.given(formula, term, not value))
        return self.both(self.given(formula, term, value), failing)

    def atoms_of(self, *formulas: Formula) -> list[Node]:
        """Those on which they depend, in the order in which they were met."""
        seen, pending = set(formulas), list(formulas)
        while pending:
            fresh = set(self._nodes[pending.pop()][1:]) - seen
            seen |= fresh
            pending += fresh
        used = {self._nodes[formula][0] for formula in seen}
        return [term for term, number in self._atoms.items() if number in used]

    def _below(self, formula: Formula, atom: int, value: bool) -> Formula:
        node = self._nodes[formula]
        return node[1 + value] if node[0] == atom else formula

    def _node(self, atom: int, low: Formula, high: Formula) -> Formula:
        if low == high:
            return low
        if (key := (atom, low, high)) not in self._numbers:
            self._numbers[key] = len(self._nodes)
            self._nodes.append(key)
        return self._numbers[key]
