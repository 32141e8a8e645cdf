"""A formula in disjunctive normal form: any one of its ways will do."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

# The outcomes of a test, as bits. An error in Firebase rules behaves as NULL does.
TRUE, FALSE, UNKNOWN = 1, 2, 4
NOT_TRUE, NOT_FALSE, ANY_OUTCOME = FALSE | UNKNOWN, TRUE | UNKNOWN, TRUE | FALSE | UNKNOWN
# The number of the row that is read or written.
TARGET = 0
_MAX_WAYS = 400
_UNORDERED = ("=", "exists")
_MODELLED = (*_UNORDERED, "<", "is null", "only")


class TooLarge(Exception):
    """There is too much to compare."""


class Term(NamedTuple):
    """`kind` is one of these:

    const, null  as in SQL
    me           the caller's id or email
    claim        something else about the caller
    trait        something about the caller that anyone can arrange, such as a verified address
    unknown      a function or a query that is not followed, and may ask who is calling
    argument     a parameter of the function that is called
    column       a column of the row numbered `row`
    written      the data that a Firebase request brings
    row          inside an `exists`: a row of the table `text`
    op           an operator or a function of its arguments
    """

    kind: str
    text: str = ""
    args: tuple["Term", ...] = ()
    row: int = TARGET

    def walk(self) -> Iterator["Term"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def rewritten(self, change: Callable[["Term"], "Term"]) -> "Term":
        """From the leaves up."""
        if not self.args:
            return change(self)
        args = [arg.rewritten(change) for arg in self.args]
        return change(self._replace(args=tuple(sorted(args) if self.text in _UNORDERED else args)))

    def is_op(self, name: str) -> bool:
        return self.kind == "op" and self.text == name


NULL, ME = Term("null"), Term("me", "id")


def const(text: str) -> Term:
    return Term("const", text)


def op(name: str, *args: Term) -> Term:
    return Term("op", name, tuple(sorted(args)) if name in _UNORDERED else args)


def applied(name: str, *args: Term) -> Term:
    """An operator or a function that is not modelled, whatever the source calls it."""
    return op(f"{name}()" if name in _MODELLED else name, *args)


class Test(NamedTuple):
    term: Term
    # Those that pass.
    outcomes: int


class Row(NamedTuple):
    """A row that must exist."""

    number: int
    table: str
    # Two rows that agree on one of these are one row.
    keys: tuple[tuple[str, ...], ...] = ()
    # Each foreign key, with the table that it points to.
    references: tuple[tuple[str, str], ...] = ()


class Way(NamedTuple):
    tests: frozenset[Test] = frozenset()
    rows: frozenset[Row] = frozenset()

    def terms(self) -> Iterator[Term]:
        return (term for test in self.tests for term in test.term.walk())

    def rewritten(self, change: Callable[[Term], Term]) -> "Way":
        tests = (Test(term.rewritten(change), outcomes) for term, outcomes in self.tests)
        return Way(frozenset(tests), self.rows)

    def renumbered(self, numbers: dict[int, int]) -> "Way":
        def moved(term: Term) -> Term:
            return term._replace(row=numbers.get(term.row, term.row)) if term.row else term

        rows = (row._replace(number=numbers.get(row.number, row.number)) for row in self.rows)
        return Way(self.rewritten(moved).tests, frozenset(rows))

    def keeping(self, tests: Iterable[Test]) -> "Way":
        """With only these tests, and the rows that they are about."""
        way = Way(frozenset(tests))
        used = {term.row for term in way.terms()} | {TARGET}
        return way._replace(rows=frozenset(row for row in self.rows if row.number in used))


Ways = frozenset[Way]
ALWAYS: Ways = frozenset({Way()})
NEVER: Ways = frozenset()


def flipped(outcomes: int) -> int:
    """Those of a test's negation."""
    return outcomes & UNKNOWN | (outcomes & TRUE) << 1 | (outcomes & FALSE) >> 1


def decided(outcome: int, outcomes: int) -> Ways:
    return ALWAYS if outcome & outcomes else NEVER


def passing(term: Term, outcomes: int) -> Ways:
    if outcomes in (0, ANY_OUTCOME):
        return decided(outcomes, outcomes)
    return frozenset({Way(frozenset({Test(term, outcomes)}))})


def having(*rows: Row) -> Ways:
    return frozenset({Way(rows=frozenset(rows))})


def all_of(parts: Iterable[Ways]) -> Ways:
    ways = ALWAYS
    for part in parts:
        if len(ways) * len(part) > _MAX_WAYS:
            raise TooLarge
        ways = frozenset(Way(a.tests | b.tests, a.rows | b.rows) for a, b in product(ways, part))
        if not ways:
            break
    return ways


def any_of(parts: Iterable[Ways]) -> Ways:
    ways = NEVER.union(*parts)
    if len(ways) > _MAX_WAYS:
        raise TooLarge
    return ALWAYS if ways >= ALWAYS else ways


def connected(is_and: bool, outcomes: int, parts: Iterable[Ways]) -> Ways:
    """AND or OR, given the ways in which each operand has one of the same outcomes."""
    return all_of(parts) if is_and == bool(outcomes & TRUE) else any_of(parts)


def none_of(ways: Ways) -> Ways:
    def without(way: Way) -> Ways:
        if way.rows:
            return passing(_closed(way), FALSE)
        return any_of(passing(term, ANY_OUTCOME ^ outcomes) for term, outcomes in way.tests)

    return all_of(map(without, ways))


def _closed(way: Way) -> Term:
    """That its rows exist, as one atom. They get negative numbers, which no other row has."""
    lowest = min((term.row for term in way.terms() if term.row < 0), default=0)
    rows = sorted(way.rows, key=lambda row: (row.table, row.number))
    way = way.renumbered({row.number: lowest - n for n, row in enumerate(rows, 1)})
    tests = (op(str(outcomes), term) for term, outcomes in way.tests)
    return op("exists", *tests, *(Term("row", row.table, (), row.number) for row in way.rows))


def reopened(exists: Term) -> Way:
    tests = (Test(part.args[0], int(part.text)) for part in exists.args if part.kind == "op")
    rows = (Row(part.row, part.text) for part in exists.args if part.kind == "row")
    return Way(frozenset(tests), frozenset(rows))
