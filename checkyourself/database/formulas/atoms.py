"""Tests of terms, each in one spelling, and decided at once where they can be."""

from checkyourself.database.formulas.ways import (
    FALSE,
    NULL,
    TRUE,
    UNKNOWN,
    Term,
    Ways,
    const,
    decided,
    flipped,
    op,
    passing,
)

# A number of rows that is not zero.
SOME = op("count")
_TRUTHS = {"true": TRUE, "t": TRUE, "false": FALSE, "f": FALSE}


def number_in(term: Term) -> float | None:
    try:
        return float(term.text) if term.kind == "const" else None
    except ValueError:
        return None


def truth(term: Term, outcomes: int) -> Ways:
    if term == NULL:
        return decided(UNKNOWN, outcomes)
    if term.kind == "const" and term.text in _TRUTHS:
        return decided(_TRUTHS[term.text], outcomes)
    return passing(term, outcomes)


def is_null(term: Term, outcomes: int) -> Ways:
    if term.kind in ("null", "const", "me") or term == SOME:
        return decided(TRUE if term == NULL else FALSE, outcomes)
    if outcomes & TRUE and outcomes & FALSE:
        return decided(TRUE, TRUE)
    return passing(op("is null", term), outcomes & ~UNKNOWN)


def compared(operator: str, left: Term, right: Term, outcomes: int) -> Ways:
    """Orders are all put as `<`."""
    if NULL in (left, right):
        return decided(UNKNOWN, outcomes)
    if operator in ("<>", ">=", "<="):
        return compared({"<>": "=", ">=": "<", "<=": ">"}[operator], left, right, flipped(outcomes))
    if operator == ">":
        return compared("<", right, left, outcomes)
    if outcome := folded(op(operator, left, right)):
        return decided(outcome, outcomes)
    for flag, other in ((left, right), (right, left)):
        if operator == "=" and flag in (const("true"), const("false")):
            return truth(other, outcomes if flag.text == "true" else flipped(outcomes))
    if operator == "=" and left == right:
        when_set = is_null(left, FALSE) if outcomes & TRUE else decided(0, 0)
        return when_set | (is_null(left, TRUE) if outcomes & UNKNOWN else decided(0, 0))
    return passing(op(operator, left, right), outcomes)


def folded(term: Term) -> int:
    """The outcome of a comparison that needs no data, or else 0."""
    if term.kind != "op" or term.text not in ("=", "<") or len(term.args) != 2:
        return 0
    left, right = term.args
    if SOME in term.args:
        zero, one = const("0"), const("1")
        known = {op("<", zero, SOME): TRUE, op("<", SOME, one): FALSE, op("=", zero, SOME): FALSE}
        return known.get(term, 0)
    low, high = number_in(left), number_in(right)
    if low is not None and high is not None:
        return TRUE if (low < high if term.text == "<" else low == high) else FALSE
    if term.text == "=" and left.kind == right.kind == "const":
        return TRUE if left == right else FALSE
    return TRUE if term.text == "=" and left == right and left.kind == "me" else 0
