"""The circumstances in which something holds, as a set of alternatives."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

_MAX_WAYS = 64
_NONE: frozenset[str] = frozenset()


class Way(NamedTuple):
    """One alternative. With nothing set, it holds for every row."""

    # Columns that must hold the caller's id, and other columns that are tested.
    owners: frozenset[str] = _NONE
    tested: frozenset[str] = _NONE
    # The row must be tied to the caller through another table.
    linked: bool = False
    # It needs what a stranger may not have, or it cannot be told.
    gated: bool = False
    # It needs a row that names the caller or holds a secret, and a stranger has none.
    lacking: bool = False
    # Answers about arguments and data. One way never gives a question both.
    assumes: frozenset[tuple[str, bool]] = frozenset()

    def both(self, other: "Way") -> "Way | None":
        if any((question, not answer) in other.assumes for question, answer in self.assumes):
            return None
        lacking = self.lacking or other.lacking
        if self.gated or other.gated:
            return Way(gated=True, lacking=lacking)
        owners, tested = self.owners | other.owners, self.tested | other.tested
        linked = self.linked or other.linked
        return Way(owners, tested, linked, False, lacking, self.assumes | other.assumes)

    @property
    def needs_no_identity(self) -> bool:
        return not (self.owners or self.linked or self.gated or self.lacking)


Ways = frozenset[Way]
EVERY_ROW = Way()
ALWAYS: Ways = frozenset({EVERY_ROW})
NEVER: Ways = frozenset()
GATED: Ways = frozenset({Way(gated=True)})


def only(way: Way) -> Ways:
    return frozenset({way})


def assuming(question: str, answer: bool) -> Ways:
    return only(Way(assumes=frozenset({(question, answer)})))


def through_caller(columns: frozenset[str]) -> Ways:
    """For a test that cannot be followed: it ties these columns to the caller, or is a gate."""
    return only(Way(tested=columns, linked=True)) if columns else GATED


def all_of(first: Ways, second: Ways) -> Ways:
    if first == ALWAYS or second == ALWAYS:
        return second if first == ALWAYS else first
    return _fewest({way for a, b in product(first, second) if (way := a.both(b)) is not None})


def any_of(alternatives: Iterable[Ways]) -> Ways:
    return _fewest(set().union(*alternatives))


def open_ways(ways: Ways) -> Ways:
    return frozenset(way for way in ways if way.needs_no_identity)


def _fewest(ways: set[Way]) -> Ways:
    """Of too many, those that ask least are kept, so that no limit closes what is open."""
    return frozenset(ways if len(ways) <= _MAX_WAYS else sorted(ways, key=_demands)[:_MAX_WAYS])


def _demands(way: Way) -> tuple[object, ...]:
    sizes = len(way.owners), len(way.tested), sum(answer for _, answer in way.assumes)
    order = sorted(way.owners), sorted(way.tested), sorted(way.assumes)
    return way.gated, way.lacking, way.linked, sizes, order
