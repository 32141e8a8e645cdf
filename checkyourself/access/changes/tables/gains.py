"""Who gains by the difference between two versions of one right."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from checkyourself.access.changes.tables.grading import (
    is_about_form,
    is_about_liveness,
    is_owners,
    is_unset,
    only_excludes,
    order_of,
    swaps_between,
)
from checkyourself.database.formulas.callers import (
    columns_tested,
    gates_of,
    is_tie,
    kinds_in,
    picks_rows,
)
from checkyourself.database.formulas.implication import facts_of, implies, is_covered
from checkyourself.database.formulas.ways import TARGET, Test, Way, Ways, reopened
from checkyourself.model.finding import Location
from checkyourself.vocabulary.rights import is_privilege
from checkyourself.vocabulary.tables import is_opt_in

ANYONE, ANY_USER = "anyone", "any signed-in user"
_WRITING = ("insert", "write")


class Fate(IntEnum):
    """What became of a right, mildest first."""

    # It was given to someone else as well, on a condition of their own.
    EXTENDED = 1
    UNCONFIRMED = 2
    # It asks for less, in a way that is usually meant.
    LOOSENED = 3
    WEAKENED = 4
    # Strangers or other tenants gain.
    REMOVED = 5


class Condition(NamedTuple):
    """One of the rules that give a right. Any of them will do."""

    text: str
    location: Location
    ways: Ways
    # The policy or the rule that it stands for.
    source: object = None


class Right(NamedTuple):
    visitor: Sequence[Condition]
    user: Sequence[Condition]


class Setting(NamedTuple):
    # "read", "insert", "update", "delete", or "write" for what an update may leave in a row.
    verb: str
    # The rows that every user has from signing up.
    newcomer: Way = Way()
    # The columns and the values of enums that the change adds. No row that there is has them.
    fresh: frozenset[str] = frozenset()
    # What refused every client in the base, if the change edits that.
    refusal: Condition | None = None
    # As a look-up names it.
    table: str = ""


class Gain(NamedTuple):
    fate: Fate
    # `ANYONE`, `ANY_USER`, or empty for whoever meets the new condition.
    gainers: str
    before: Condition | None
    after: Condition
    way: Way = Way()
    # All that the base asked of them was to sign in.
    needed_account: bool = False


def gains(before: Right, after: Right, setting: Setting) -> Iterator[Gain]:
    for is_visitor, had, has in zip((True, False), before, after, strict=True):
        held = {way for condition in had for way in condition.ways}
        judge = _Judge(before, after, setting, is_visitor)
        for condition in has:
            for way in sorted(condition.ways, key=lambda way: sorted(way.tests)):
                if not is_covered(way, held) and (gain := judge.gain(condition, way)):
                    yield gain


def _by_way(conditions: Sequence[Condition]) -> dict[Way, Condition]:
    ways = ((way, c) for c in conditions for way in sorted(c.ways, key=lambda w: sorted(w.tests)))
    return {way: condition for way, condition in ways if facts_of(way).is_possible}


class _Judge:
    """Of the ways that one role has in the head, and did not have in the base."""

    def __init__(self, before: Right, after: Right, setting: Setting, is_visitor: bool) -> None:
        self.setting, self.is_visitor = setting, is_visitor
        self.own = _by_way(before.visitor if is_visitor else before.user)
        self.old = self.own | _by_way(before.user)
        self.conditions = *after.user, *after.visitor
        self.held = {way for condition in self.conditions for way in condition.ways}

    def gates(self, way: Way) -> list[Way]:
        return gates_of(way, self.setting.newcomer)

    def was_guarded(self, old: Way) -> bool:
        """For a visitor, to need an account is a guard too."""
        return bool(self.gates(old)) or not is_covered(old, self.own)

    def gain(self, condition: Condition, way: Way) -> Gain | None:
        is_open = not self.gates(way)
        gainers = (ANYONE if self.is_visitor else ANY_USER) if is_open else ""
        narrower = [old for old in self.old if implies(old, way)]
        if same := next((self.old[old] for old in narrower if implies(way, old)), None):
            fate = Fate.REMOVED if is_open else Fate.UNCONFIRMED
            return Gain(fate, gainers, same, condition, way, needed_account=True)
        if self.is_visitor and not is_open:
            return None
        dropped = ((self._dropped(old, way), old) for old in narrower)
        found = min(dropped, key=lambda pair: pair[0], default=None)
        found = found or self._varied(condition, way) or self._traded(way)
        fate, old = found or self._other(condition, way)
        # Where strangers had every row already, only those who were shut out by name gain.
        was_open = any(not (self.gates(one) or picks_rows(one)) for one in self.own)
        if was_open or self.setting.verb == "write":
            fate, gainers = min(fate, Fate.WEAKENED), ""
        had = self.old[old] if old is not None else self.setting.refusal
        return Gain(fate, gainers, had, condition, way)

    def _dropped(self, old: Way, way: Way) -> Fate:
        """For a way that asks for only a part of what an old one did."""
        essential = old.keeping(test for test in old.tests if not self._is_detail(test, way))
        if old in self.own and implies(way, essential):
            return Fate.LOOSENED
        gates = self.gates(way)
        is_untied = any(map(is_tie, self.gates(old))) and not any(map(is_tie, gates))
        return Fate.REMOVED if is_untied or not gates else Fate.WEAKENED

    def _is_detail(self, test: Test, way: Way) -> bool:
        """A test of the form of new data, or one that kept users from rows of their own."""
        kinds, term = kinds_in(test) - {"op", "const"}, test.term
        if term.is_op("exists") and kinds <= {"row", "column"}:
            # A look-up that finds nothing, where the same table is still looked in.
            return {row.table for row in reopened(term).rows} <= {t.text for t in way.terms()}
        if any(part.row for part in term.walk()):
            return False
        if self.setting.verb == "read":
            return kinds == {"column"} and is_owners(way)
        if term.is_op("only"):
            lists = (t.term for t in way.tests if t.term.is_op("only"))
            added = (set(one.args) - set(term.args) for one in lists if one.args[0] == term.args[0])
            return any(not any(is_privilege(field.text) for field in more) for more in added)
        is_new = self.setting.verb in ("insert", "write") and kinds == {"column"}
        return (is_new or kinds == {"written"}) and is_about_form(test)

    def _varied(self, condition: Condition, way: Way) -> tuple[Fate, Way] | None:
        """For a way that is an old one with another role, permission or state in it."""
        swaps = [swap for old in self.own for swap in swaps_between(old, way)]
        swaps = [swap for swap in swaps if len(self.gates(way)) <= len(self.gates(swap[0]))]
        if not swaps:
            return None
        old, _, value = swaps[0]
        is_kept = all(is_covered(swap[0], self.held) for swap in swaps)
        is_edited = not is_kept or any(is_covered(swap[0], condition.ways) for swap in swaps)
        is_open = not self.gates(way)
        if is_open and self.gates(old):
            return Fate.REMOVED, old
        if not any(value in gate.terms() for gate in self.gates(way)):
            is_shown = is_open and is_kept and is_edited and self.setting.verb not in _WRITING
            if is_shown and value.text not in self.setting.fresh:
                return Fate.WEAKENED, old
            return (Fate.LOOSENED if is_kept else Fate.UNCONFIRMED), old
        orders = {order_of(value.text, was.text) for _, was, _ in swaps}
        if orders & {0, 1} or not is_edited or (is_kept and value.text in self.setting.fresh):
            return Fate.EXTENDED, old
        return (Fate.WEAKENED if is_kept or orders == {-1} else Fate.UNCONFIRMED), old

    def _traded(self, way: Way) -> tuple[Fate, Way] | None:
        """For a way that gave up a test of the caller, and only asks that rows are live instead."""
        bare = way.keeping(test for test in way.tests if not is_about_liveness(test))
        for old in self.own if bare != way and self.gates(way) else ():
            needed = old.keeping(test for test in old.tests if not is_about_liveness(test))
            if implies(old, bare) and not all(implies(way, gate) for gate in self.gates(needed)):
                return self._dropped(old, bare), old
        return None

    def _other(self, condition: Condition, way: Way) -> tuple[Fate, Way | None]:
        """For a way that has nothing in common with an old one."""
        gone = [old for old in self.old if not is_covered(old, self.held)]
        guarded = [old for old in self.old if self.was_guarded(old)]
        old = next(iter((*gone, *guarded, *self.old)), None)
        if self.gates(way) or (old is None and not self.setting.refusal):
            gates = self.gates(way)
            is_opaque = gates and all("unknown" in {t.kind for t in g.terms()} for g in gates)
            if not gone and not is_opaque and self._was_for_a_role(condition, way):
                return Fate.WEAKENED, old
            if gone and self._lets_all_enrol(gone, way):
                return Fate.WEAKENED, old
            return (Fate.UNCONFIRMED if gone or (guarded and is_opaque) else Fate.EXTENDED), old
        if not picks_rows(way) and not self._is_chosen(way):
            return Fate.REMOVED, old
        if not all(map(self.was_guarded, gone)):
            return Fate.UNCONFIRMED, old
        if self._is_chosen(way):
            return Fate.LOOSENED, old
        if gone or self.setting.verb in _WRITING:
            return (Fate.REMOVED if gone else Fate.LOOSENED), old
        own, others = (
            {way for c in self.conditions if (c.source == condition.source) is it for way in c.ways}
            for it in (True, False)
        )
        is_edited = any(is_covered(one, own) and not is_covered(one, others) for one in guarded)
        signs = self.setting.verb != "read", is_edited, not is_unset(way), only_excludes(way)
        is_grave = sum(signs) > 1
        return (Fate.REMOVED if is_grave else Fate.LOOSENED), old

    def _was_for_a_role(self, condition: Condition, way: Way) -> bool:
        """Whether a rule that let only a role change rows is edited to let their owners too."""
        is_theirs = all(map(is_tie, self.gates(way)))
        if self.setting.verb in ("read", "insert") or not is_theirs or self._is_chosen(way):
            return False
        others = {w for c in self.conditions if c.source != condition.source for w in c.ways}
        edited = (
            is_covered(old, condition.ways) and not is_covered(old, others) for old in self.old
        )
        gates = [self.gates(old) for old in self.old]
        return any(edited) and all(each and not any(map(is_tie, each)) for each in gates)

    def _lets_all_enrol(self, gone: Sequence[Way], way: Way) -> bool:
        """Adding a row took a role, or a row of the same table. Now it need only name its adder."""
        if self.setting.verb != "insert" or not is_owners(way) or len(self.gates(way)) != 1:
            return False
        if any(row.number != TARGET for row in way.rows):
            return False
        return all(
            self.gates(old)
            and not is_owners(old)
            and (
                any(row.table == self.setting.table for row in old.rows if row.number != TARGET)
                or not any(map(is_tie, self.gates(old)))
            )
            for old in gone
        )

    def _is_chosen(self, way: Way) -> bool:
        """Whether it opens only rows that are marked for that, or only a few harmless fields."""
        lists = [test.term for test in way.tests if test.term.is_op("only")]
        if lists and not any(is_privilege(field.text) for field in lists[0].args):
            return True
        if any(column.text in self.setting.fresh for column in columns_tested(way)):
            return True
        is_read = self.setting.verb == "read" and picks_rows(way)
        return is_read and any(is_opt_in(term.text) for term in way.terms())
