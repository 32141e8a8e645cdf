"""Abstract values, and SQL's three-valued logic over them."""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from checkyourself.database.logic.ways import (
    ALWAYS,
    GATED,
    NEVER,
    Way,
    Ways,
    all_of,
    any_of,
    assuming,
    only,
    through_caller,
)


class Atom(NamedTuple):
    """One thing that a value may be. `kind` is one of these:

    null, const  as in SQL
    me           the caller's id or email
    token        the caller's JWT, or the part of it at the path `text`
    start        a constant that sign-up puts in the caller's own row
    opaque       something about the caller that cannot be told
    argument     what the caller chooses
    secret       an argument that only the right caller would know
    data         what is the same for every caller: a column of the policy's row, or a look-up
    inner        a column of the rows that a query is searching
    """

    kind: str
    text: str = ""
    # The columns of the policy's row that it is made from.
    columns: frozenset[str] = frozenset()


# What a value may be, and in which circumstances.
Value = dict[Atom, Ways]

NULL = Atom("null")
# The result of a query with no rows. It is NULL, except on the right of IN.
NO_ROWS = Atom("null", "no rows")
TRUE, FALSE = Atom("const", "true"), Atom("const", "false")
ME, OPAQUE = Atom("me"), Atom("opaque")
_ABOUT_CALLER = ("me", "token", "start", "opaque")
_TRUTHS = dict.fromkeys(("true", "t", "yes", "on"), True) | dict.fromkeys(("false", "f"), False)
_ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


class Truth(NamedTuple):
    true: Ways = NEVER
    false: Ways = NEVER
    null: Ways = NEVER

    @property
    def value(self) -> Value:
        return merged(zip((TRUE, FALSE, NULL), self, strict=True))

    @property
    def not_true(self) -> Ways:
        return any_of((self.false, self.null))

    def negated(self) -> "Truth":
        return Truth(self.false, self.true, self.null)

    def both(self, other: "Truth") -> "Truth":
        null = all_of(self.null, other.null | other.true), all_of(self.true, other.null)
        return Truth(all_of(self.true, other.true), any_of((self.false, other.false)), any_of(null))

    def either(self, other: "Truth") -> "Truth":
        return self.negated().both(other.negated()).negated()


YES, NO, UNKNOWN = Truth(true=ALWAYS), Truth(false=ALWAYS), Truth(null=ALWAYS)
# It holds for some caller, but not for a stranger.
_NOT_FOR_STRANGERS = Truth(GATED, ALWAYS)


def certain(atom: Atom) -> Value:
    return {atom: ALWAYS}


def merged(alternatives: Iterable[tuple[Atom, Ways]]) -> Value:
    value: Value = {}
    for atom, ways in alternatives:
        if ways:
            value[atom] = any_of((value[atom], ways)) if atom in value else ways
    return value


def within(value: Value, ways: Ways) -> list[tuple[Atom, Ways]]:
    """An opaque value needs no circumstances: every test of it is a gate already."""
    return [(a, w if ways and a.kind == "opaque" else all_of(w, ways)) for a, w in value.items()]


def scalar(value: Value) -> Value:
    return merged((NULL if atom.kind == "null" else atom, ways) for atom, ways in value.items())


def tested(value: Value, test: Callable[[Atom], Truth]) -> Truth:
    outcomes = [(test(atom), ways) for atom, ways in value.items()]
    return Truth(*(any_of(all_of(truth[n], ways) for truth, ways in outcomes) for n in range(3)))


def derived(name: str, atoms: list[Atom]) -> Atom:
    """What is computed from these."""
    kinds = {atom.kind for atom in atoms}
    columns = frozenset().union(*(atom.columns for atom in atoms))
    if not kinds.isdisjoint(_ABOUT_CALLER):
        return Atom("opaque", "", columns)
    kind = next((kind for kind in ("secret", "inner", "argument") if kind in kinds), "data")
    return Atom(kind, f"{name}({', '.join(atom.text for atom in atoms)})"[:200], columns)


class Logic(NamedTuple):
    """A policy is judged for given rows. A function's caller picks the rows and the arguments."""

    in_policy: bool
    is_signed_in: bool

    def truth(self, atom: Atom) -> Truth:
        if atom.kind == "null":
            return UNKNOWN
        if atom.kind in ("const", "start"):
            return YES if _TRUTHS.get(atom.text.lower(), atom.text == "1") else NO
        return self._free(atom.text, atom)

    def is_null(self, atom: Atom) -> Truth:
        if atom.kind in ("null", "const", "start", "me", "token", "argument", "secret"):
            return YES if atom.kind == "null" else NO
        if atom.kind == "inner":
            return Truth(assuming(f"{atom.text} is null", True), ALWAYS)
        return self._free(f"{atom.text} is null", atom)._replace(null=NEVER)

    def same(self, left: Atom, right: Atom) -> Truth:
        """IS NOT DISTINCT FROM."""
        if "null" not in (left.kind, right.kind):
            equal = self.compare("=", left, right)
            return Truth(equal.true, equal.not_true)
        other = right if left.kind == "null" else left
        if other.kind not in ("data", "inner"):
            return self.is_null(other)
        return Truth(self.is_null(other).true if self.in_policy else GATED, ALWAYS)

    def compare(self, op: str, left: Atom, right: Atom) -> Truth:
        kinds = {left.kind, right.kind}
        if "null" in kinds:
            return UNKNOWN
        if kinds <= {"const", "start"}:
            return _folded(op, left.text, right.text)
        if op == "=" and left == right and left.kind != "opaque":
            return YES
        for one, other in ((left, right), (right, left)):
            if op == "=" and (truth := self._equal(one, other)):
                return truth
        if kinds == {"me", "const"}:
            return _NOT_FOR_STRANGERS if op in ("like", "ilike", "~", "~*") else Truth(GATED, GATED)
        return self._free(f"{left.text} {op} {right.text}", left, right)

    def _equal(self, one: Atom, other: Atom) -> Truth | None:
        match one.kind, other.kind:
            case "inner", "me" | "secret":
                return Truth(only(Way(lacking=True)), ALWAYS)
            case "inner", "argument" if self.is_signed_in:
                own = all_of(assuming(is_me(other), True), only(Way(lacking=True)))
                return Truth(own | assuming(is_me(other), False), ALWAYS)
            case "me", "argument" | "secret":
                return Truth(assuming(is_me(other), True), assuming(is_me(other), False))
            case "me", "data" if other.columns:
                return Truth(only(Way(owners=other.columns)), ALWAYS)
            case ("me" | "secret", "data" | "const") | ("opaque" | "start", "argument" | "secret"):
                return _NOT_FOR_STRANGERS
        return None

    def _free(self, question: str, *atoms: Atom) -> Truth:
        """A test whose answer does not follow from who is calling."""
        kinds = {atom.kind for atom in atoms}
        columns = frozenset().union(*(atom.columns for atom in atoms))
        if not kinds.isdisjoint(_ABOUT_CALLER):
            tie = only(Way(linked=True)) if "inner" in kinds else through_caller(columns)
            return Truth(tie, tie)
        if columns or "inner" in kinds:
            some = only(Way(tested=columns))
            return Truth(some, some, some if columns else NEVER)
        if self.in_policy:
            return Truth(GATED, GATED)
        return Truth(assuming(question, True), assuming(question, False))


def is_me(argument: Atom) -> str:
    """The question whether callers pass their own id."""
    return f"{argument.text} is the caller"


def _folded(op: str, left: str, right: str) -> Truth:
    try:
        numbers = float(left), float(right)
    except ValueError:
        if op != "=":
            return Truth(GATED, GATED)
        return YES if _TRUTHS.get(left, left) == _TRUTHS.get(right, right) else NO
    if op != "=" and op not in _ORDERS:
        return Truth(GATED, GATED)
    return YES if _ORDERS.get(op, operator.eq)(*numbers) else NO
