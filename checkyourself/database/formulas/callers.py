"""What a way asks of whoever calls: nothing, a standing, or a tie to the row."""

from functools import lru_cache

from checkyourself.database.formulas.implication import facts_of, implies, needs_of
from checkyourself.database.formulas.ways import FALSE, TARGET, TRUE, UNKNOWN, Term, Test, Way

_CALLER = ("me", "claim", "trait", "unknown")


def kinds_in(test: Test) -> set[str]:
    return {term.kind for term in test.term.walk()}


def mentions_caller(way: Way) -> bool:
    return any(term.kind in _CALLER for term in way.terms())


@lru_cache(maxsize=4096)
def parts_of(way: Way) -> tuple[Way, ...]:
    """Its tests, in groups that share a searched row or an argument."""
    way = needs_of(way)
    groups: list[tuple[set[object], set[Test]]] = []
    for test in sorted(way.tests):
        terms = list(test.term.walk())
        links: set[object] = {term.row for term in terms if term.row > TARGET}
        links |= {term for term in terms if term.kind == "argument"}
        tests = {test}
        for group in [group for group in groups if group[0] & links]:
            groups.remove(group)
            links, tests = links | group[0], tests | group[1]
        groups.append((links, tests))
    return tuple(way.keeping(tests) for _, tests in groups)


def _keeps_strangers_out(test: Test) -> bool:
    """That the caller is not someone, or has no row somewhere, holds for a stranger."""
    kinds = kinds_in(test)
    if test.term.is_op("exists") or ("written" in kinds and "column" not in kinds):
        return False
    if "unknown" in kinds:
        return True
    if test.term.is_op("is null"):
        return test.outcomes == FALSE and not kinds.isdisjoint(("me", "claim"))
    if "claim" in kinds and not test.outcomes & UNKNOWN:
        return True
    return not kinds.isdisjoint(("me", "claim")) and not test.outcomes & FALSE


def gates_of(way: Way, newcomer: Way) -> list[Way]:
    """The parts that a user who has just signed up does not pass for other people's rows."""
    parts = (part for part in parts_of(way) if any(map(_keeps_strangers_out, part.tests)))
    return [part for part in parts if not implies(newcomer, part)]


def is_tie(gate: Way) -> bool:
    """Whether passing it depends on which row is asked for."""
    return any(t.kind == "argument" or (t.kind, t.row) == ("column", TARGET) for t in gate.terms())


def about_caller(way: Way) -> Way:
    """Without the tests that have nothing to do with who calls, such as those of input.

    An argument that must be the caller only stands for the caller.
    """
    settled = facts_of(way).settled()
    own = {
        t for t in settled.tests if t.term.is_op("=") and kinds_in(t) == {"op", "argument", "me"}
    }
    tests = {test for part in parts_of(way) if mentions_caller(part) for test in part.tests}
    return settled.keeping(tests - own or tests)


def columns_tested(way: Way) -> set[Term]:
    return {term for term in way.terms() if (term.kind, term.row) == ("column", TARGET)}


def picks_rows(way: Way) -> bool:
    """Whether it leaves out more than the odd row that lacks a value."""
    return any(
        not (test.term.is_op("is null") and test.outcomes != TRUE)
        for part in parts_of(way)
        if not mentions_caller(part)
        for test in part.tests
    )
