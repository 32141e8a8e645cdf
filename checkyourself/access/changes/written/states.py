"""Refusals that ask less of the caller, as they are written, than the interpreter took them to."""

from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.questions import Topic, mentions_caller, question_in
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import (
    chain_in,
    is_constant,
    subterms,
    term_of,
    words_in,
)
from checkyourself.dataflow.effects import Refusal, Site
from checkyourself.languages.cursor import root_of
from checkyourself.languages.ir import Node, Op
from checkyourself.project.facts import Project
from checkyourself.vocabulary import callers, people


def is_about_state(project: Project, site: Site) -> bool:
    """Whether the test here gives a plain error for a row that was found, as when it is locked.

    Such a test can show that a look-up by owner found something, but it refuses nobody for that.
    """
    try:
        reach, atoms = _test_at(project, site)
        if reach is None:
            return False
        logic = reach.logic
        errors, denials = reach.stopped(Refusal.ERROR), reach.stopped(Refusal.MISSING)
        is_plain = set(atoms).isdisjoint(logic.atoms_of(denials))
        needs_row = any(logic.needs(errors, atom, True) for atom in atoms)
    except (TooLarge, RecursionError):
        return False
    origins = reach.conditions.origins
    asks = any(question_in(atom, origins) or mentions_caller(atom, origins) for atom in atoms)
    return is_plain and needs_row and not asks and all(map(_reads_a_column, atoms))


def only_asks_for_a_user(project: Project, site: Site) -> bool:
    """`if (!user)` depends on all that the user was made from, and tests none of it."""
    try:
        reach, atoms = _test_at(project, site)
    except (TooLarge, RecursionError):
        return False
    asked = [question_in(atom, reach.conditions.origins) for atom in atoms] if reach else []
    return bool(asked) and all(one and one.topic is Topic.SIGN_IN for one in asked)


def only_asks_for_a_token(project: Project, site: Site) -> bool:
    """`if (!header?.startsWith("Bearer "))` refuses nobody whom a verifier would let in."""
    try:
        _, atoms = _test_at(project, site)
    except (TooLarge, RecursionError):
        return False
    return bool(atoms) and all(map(_is_about_form, atoms))


def _is_about_form(atom: Node) -> bool:
    """Whether it was sent, and under the usual scheme."""
    if any(word.strip().lower() == "bearer" for word in words_in(atom)):
        return not any(part.op is Op.TEMPLATE for part in subterms(atom))
    is_read = atom.op in (Op.NAME, Op.MEMBER, Op.INDEX) or all(map(is_constant, atom.parts[1:]))
    names = words_in(atom) if atom.op is Op.CALL else chain_in(atom)[-1:]
    return is_read and any(callers.is_bearer(name) or name == "header" for name in names)


def _test_at(project: Project, site: Site) -> tuple[Reach | None, list[Node]]:
    """The function that has an `if` here, and the atoms of its test."""
    branch = root_of(project, site.path).at(site.start, site.end)
    branch = branch if branch and branch.op is Op.IF else branch and branch.holder(Op.IF)
    function = branch and branch.around(Op.FUNCTION)
    if not branch or not function:
        return None, []
    reach = Reach(Logic(), function)
    return reach, reach.logic.atoms_of(reach.conditions.of(term_of(branch.part(0))))


def _reads_a_column(atom: Node) -> bool:
    if atom.op is Op.COMPARE and is_constant(atom.parts[1]):
        atom = atom.parts[0]
    names = chain_in(atom)
    tests = callers.names_standing, callers.is_about_access, people.names_holder
    is_telling = any(test(name) for name in names for test in tests)
    return atom.op is Op.MEMBER and not is_telling and not callers.is_error(atom.text)
