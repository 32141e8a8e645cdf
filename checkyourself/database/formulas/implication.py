"""Whether one way implies another: containment of conjunctive queries, with three truth values."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations, islice, product

from checkyourself.database.formulas.atoms import folded, number_in
from checkyourself.database.formulas.ways import (
    ANY_OUTCOME,
    FALSE,
    TARGET,
    TRUE,
    UNKNOWN,
    Row,
    Term,
    Test,
    TooLarge,
    Way,
    op,
    reopened,
)

_MAX_MAPPINGS = 2000
_MAX_SPLITS = 4
# Of terms that are equal, the one whose kind comes first stands for all.
_STANDS_FOR = ("me", "const", "argument", "column")
_COMPARISONS = ("=", "<")


class Facts:
    """What follows from a way's tests."""

    def __init__(self, way: Way) -> None:
        self._equal: dict[Term, Term] = {}
        self.is_possible = True
        self.way = way = self._with_rows_merged(way)
        self.known: dict[Term, int] = {}
        self._set = {*self._equal.values()}
        for term, outcomes in way.tests:
            term = self.named(term)
            self.known[term] = self.known.get(term, ANY_OUTCOME) & outcomes
        for term, outcomes in self.known.items():
            if not outcomes & UNKNOWN:
                self._set.update(term.args if term.text in _COMPARISONS else (term,))
        self.is_possible = self.is_possible and all(map(self.outcomes_of, self.known))
        absent = (
            t for t, outcomes in self.known.items() if t.is_op("exists") and outcomes == FALSE
        )
        self.is_possible = self.is_possible and not any(self.meet(reopened(t)) for t in absent)

    def named(self, term: Term) -> Term:
        return term.rewritten(self._root)

    def _root(self, term: Term) -> Term:
        while term in self._equal:
            term = self._equal[term]
        return term

    def _with_rows_merged(self, way: Way) -> Way:
        self._equal = {}
        for term, outcomes in sorted(way.tests):
            if term.is_op("=") and outcomes == TRUE:
                first, second = sorted(map(self.named, term.args), key=_precedence)
                if folded(op("=", first, second)) == FALSE:
                    self.is_possible = False
                elif first != second:
                    self._equal[second] = first
        for one, other in combinations(sorted(way.rows), 2):
            if one.number != other.number and self._are_one(one, other):
                return self._with_rows_merged(way.renumbered({other.number: one.number}))
        return way

    def _are_one(self, one: Row, other: Row) -> bool:
        return one.table == other.table and any(
            all(self._value(one, name) == self._value(other, name) for name in key)
            for key in (*one.keys, *other.keys)
        )

    def _value(self, row: Row, column: str) -> Term:
        return self._root(Term("column", column, (), row.number))

    def settled(self) -> Way:
        """The way with each term called by the one that stands for it."""
        tests = {Test(op("=", term, self._root(term)), TRUE) for term in self._equal}
        tests |= {Test(*known) for known in self.known.items() if not _is_trivial(known[0])}
        return Way(frozenset(tests), self.way.rows)

    def outcomes_of(self, term: Term) -> int:
        """Those that a named term may have."""
        outcomes = self.known.get(term, ANY_OUTCOME) & (folded(term) or ANY_OUTCOME)
        if term.is_op("is null"):
            return outcomes & (FALSE if self._is_set(term.args[0]) else TRUE | FALSE)
        operands = term.args if term.kind == "op" and term.text in _COMPARISONS else (term,)
        if any(self.known.get(op("is null", operand)) == TRUE for operand in operands):
            return outcomes & UNKNOWN
        if term.is_op("=") and term.args[0] == term.args[1]:
            outcomes &= ~FALSE
        if all(map(self._is_set, operands)):
            outcomes &= ~UNKNOWN
        return outcomes & self._by_bounds(term) & self._by_lists(term)

    def _is_set(self, term: Term) -> bool:
        is_tested = term in self._set or self.known.get(op("is null", term)) == FALSE
        return is_tested or term.kind in ("const", "me")

    def _by_bounds(self, term: Term) -> int:
        """`5 < x` gives `3 < x`."""
        asked = _bound(term, TRUE)
        for other, outcomes in self.known.items() if asked else ():
            held = _bound(other, outcomes) if outcomes in (TRUE, FALSE) else None
            for outcome in (TRUE, FALSE) if held else ():
                wanted = _bound(term, outcome)
                if held and wanted and held[:2] == wanted[:2] and held[2:] >= wanted[2:]:
                    return outcome
        return ANY_OUTCOME

    def _by_lists(self, term: Term) -> int:
        """What has only `a` has only `a` and `b`."""
        for other, outcomes in self.known.items() if term.is_op("only") else ():
            is_alike = other.is_op("only") and other.args[0] == term.args[0]
            if is_alike and outcomes == TRUE and set(other.args) <= set(term.args):
                return TRUE
        return ANY_OUTCOME

    def pass_test(self, test: Test) -> bool:
        term = self.named(test.term)
        if not self.outcomes_of(term) & ~test.outcomes:
            return True
        # To have no row of a kind is to have none of a narrower kind.
        absent = (
            t for t, outcomes in self.known.items() if t.is_op("exists") and outcomes == FALSE
        )
        return (
            term.is_op("exists")
            and test.outcomes == FALSE
            and any(facts_of(reopened(term)).meet(reopened(other)) for other in absent)
        )

    def meet(self, wanted: Way) -> bool:
        """Whether the rows that are here can stand for all that another way asks for."""
        return any(all(map(self.pass_test, way.tests)) for way in self._mapped(wanted))

    def _mapped(self, wanted: Way) -> Iterator[Way]:
        rows = sorted({(row.number, row.table) for row in wanted.rows if row.number != TARGET})
        choices = [{r.number for r in self.way.rows if r.table == table} for _, table in rows]
        mappings = product(*choices)
        for chosen in islice(mappings, _MAX_MAPPINGS):
            yield wanted.renumbered({row[0]: n for row, n in zip(rows, chosen, strict=True)})
        if next(mappings, None):
            raise TooLarge


def _precedence(term: Term) -> tuple[int, int, int, Term]:
    kind = _STANDS_FOR.index(term.kind) if term.kind in _STANDS_FOR else len(_STANDS_FOR)
    return kind, sum(1 for _ in term.walk()), term.row, term


def _is_trivial(term: Term) -> bool:
    return bool(folded(term)) or (term.is_op("=") and term.args[0] == term.args[1])


def _bound(term: Term, outcome: int) -> tuple[Term, bool, float, bool] | None:
    """What is bounded, whether from below, and how tightly."""
    numbers = [number_in(arg) for arg in term.args] if term.is_op("<") else []
    for side, number in enumerate(numbers):
        if number is not None:
            is_lower = (side == 0) == (outcome == TRUE)
            return term.args[1 - side], is_lower, number if is_lower else -number, outcome == TRUE
    return None


@lru_cache(maxsize=4096)
def facts_of(way: Way) -> Facts:
    return Facts(way)


@lru_cache(maxsize=4096)
def needs_of(way: Way) -> Way:
    """The way without the rows that a foreign key promises anyway."""
    way = facts_of(way).settled()
    for row in sorted(row for row in way.rows if row.number != TARGET):
        tests = {t for t in way.tests if any(term.row == row.number for term in t.term.walk())}
        columns = {term for test in tests for term in test.term.walk() if term.row == row.number}
        if len(columns) == 1 and _is_promised(way, row, key := columns.pop()):
            linked = [arg for test in tests for arg in test.term.args if arg != key]
            if all(test.term.is_op("=") and test.outcomes == TRUE for test in tests):
                kept = {Test(op("=", linked[0], other), TRUE) for other in linked[1:]}
                return needs_of(Way(way.tests - tests | kept, way.rows - {row}))
    return way


def _is_promised(way: Way, row: Row, key: Term) -> bool:
    named = facts_of(way).named
    return (key.text,) in row.keys and any(
        table == row.table and named(Term("column", column, (), other.number)) == named(key)
        for other in way.rows - {row}
        for column, table in other.references
    )


def implies(way: Way, other: Way) -> bool:
    facts = facts_of(way)
    return not facts.is_possible or (facts_of(other).is_possible and facts.meet(needs_of(other)))


def is_covered(way: Way, ways: Collection[Way], splits: int = _MAX_SPLITS) -> bool:
    """Whether whoever passes it passes one of the others, if need be case by case."""
    facts = facts_of(way)
    if not facts.is_possible or way in ways or any(implies(way, other) for other in ways):
        return True
    asked: dict[Term, set[int]] = {}
    for term, outcomes in (test for other in ways for test in other.tests) if splits else ():
        if not any(part.row for part in term.walk()):
            asked.setdefault(term, set()).add(outcomes)
    for term in sorted(term for term, outcomes in asked.items() if len(outcomes) > 1):
        possible = facts.outcomes_of(facts.named(term))
        cases = [outcome for outcome in (TRUE, FALSE, UNKNOWN) if outcome & possible]
        if len(cases) > 1:
            narrower = (way._replace(tests=way.tests | {Test(term, case)}) for case in cases)
            return all(is_covered(case, ways, splits - 1) for case in narrower)
    return bool(splits) and _is_covered_either_way(way, ways, splits - 1)


def _is_covered_either_way(way: Way, ways: Collection[Way], splits: int) -> bool:
    """Where some of them ask that a row is absent: it is, or it is there."""
    facts = facts_of(way)
    for test in sorted({t for other in ways for t in other.tests if t.term.is_op("exists")}):
        there = reopened(test.term)
        is_closed = all(part.row <= TARGET for part in test.term.walk())
        if is_closed and not facts.pass_test(test) and not facts.meet(there):
            last = max((row.number for row in way.rows), default=TARGET)
            there = there.renumbered({row.number: last - row.number for row in there.rows})
            absent = way._replace(tests=way.tests | {test})
            present = Way(way.tests | there.tests, way.rows | there.rows)
            return is_covered(absent, ways, splits) and is_covered(present, ways, splits)
    return False
