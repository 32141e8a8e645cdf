"""Branches that cut down what callers of a lower rank may send or see, and that an edit drops."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.logic import Logic
from checkyourself.access.changes.written.questions import Topic, question_in
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import chain_in, names_in, term_of, words_in
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import ACCESSES, called_name, dotted_name, is_literal
from checkyourself.vocabulary import ranks
from checkyourself.vocabulary.checks import cuts_down, holds_limits


def lost_restrictions(difference: Difference) -> Iterator[Dropped]:
    branches = [part for part in difference.old if part.op is Op.IF and not part.part(2).parts]
    if not difference.functions or not branches:
        return
    old, new = difference.functions[-1]
    used = set(names_in(term_of(new)))
    for branch in (one for one in branches if not used.isdisjoint(_cut_down(one))):
        logic = Logic()
        before, after = Reach(logic, old), Reach(logic, new)
        runs = before.conditions.of(term_of(branch.part(0)))
        for atom in logic.atoms_of(runs) if not before.renders else ():
            question = question_in(atom, before.conditions.origins)
            if question and question.topic is Topic.RIGHT and atom not in after.places:
                passes = not _names_lower_rank(atom) if question.passes is None else question.passes
                if (question.is_telling or not passes) and logic.needs(runs, atom, not passes):
                    place = branch.part(0)
                    # A framework may call it where no entry point is seen to.
                    is_served = "request" in names_in(term_of(old.part(0)))
                    lost = Dropped(Topic.RIGHT, atom, place, old, difference, (), passes, is_served)
                    yield lost._replace(goes_with=_fields(branch))
                    return


def _fields(branch: Cursor) -> frozenset[str]:
    """The one that it names, if that is all it is about."""
    texts = frozenset(inner.text for inner in branch.part(1).walk() if inner.op is Op.TEXT)
    return texts if len(texts) == 1 else frozenset()


def _names_lower_rank(comparison: Node) -> bool:
    roles = [word for word in words_in(comparison.parts[-1]) if ranks.role_rank(word) is not None]
    return bool(roles) and not any(map(ranks.is_high, roles))


def _cut_down(branch: Cursor) -> Iterator[str]:
    """The variables that it takes a field out of, adds a limit to, or narrows."""
    names = names_in(term_of(branch.part(1)))
    for inner in branch.part(1).walk(Op.FUNCTION):
        if called_name(inner) == "pop" and inner.node.parts[1:]:
            yield from chain_in(term_of(inner))[:1]
        elif called_name(inner) in ("add", "append", "push"):
            yield from filter(holds_limits, chain_in(term_of(inner))[:1])
        elif inner.op is Op.ASSIGN:
            target, value = inner.parts
            is_blanked = target.op in ACCESSES and is_literal(value, "null")
            is_picked = target.op is Op.NAME and names.count(target.text) > 1
            is_narrowed = target.op in ACCESSES and holds_limits(dotted_name(target.part(0)))
            if is_blanked or is_narrowed or (is_picked and any(map(cuts_down, names))):
                yield from chain_in(term_of(target))[:1]
