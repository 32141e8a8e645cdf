"""Middleware, wrappers and mixins, known by their shape: they hand the request on, or do not."""

from collections.abc import Iterator

from checkyourself.access.changes.written.logic import Formula
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import chain_in, names_in, term_of, words_in
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.money import is_about_plans


def handed_on(reach: Reach, function: Cursor) -> Formula | None:
    """When it calls what it was given, or its next base class. None if it never does."""
    around = (outer for outer in (function, *function.ancestors()) if outer.op is Op.FUNCTION)
    given = {(name,) for outer in around for name in names_in(term_of(outer.part(0)))}
    onwards = {*given, ("super", "dispatch"), ("self", "get_response")}
    ways = [when for work, when in reach.work.items() if work.chain in onwards]
    return reach.logic.either(*ways) if ways else None


def admitted(reach: Reach, function: Cursor) -> Formula:
    """When it lets the caller on."""
    if (onwards := handed_on(reach, function)) is not None:
        return onwards
    return reach.yes if reach.is_predicate else reach.logic.negate(reach.stopped(Refusal.ERROR))


def standing_asked(reach: Reach, function: Cursor) -> Iterator[Node]:
    """What must be true of the caller or their session for it to hand the request on."""
    onwards, logic = handed_on(reach, function), reach.logic
    for atom in logic.atoms_of(onwards) if onwards else ():
        chain = chain_in(atom)
        is_theirs = any(map(callers.names_caller, chain[:-1]))
        is_earned = is_theirs and callers.is_earned(chain[-1])
        is_needed = onwards and logic.needs(onwards, atom, True)
        if is_earned and is_needed and not any(map(is_about_plans, words_in(atom))):
            yield atom
