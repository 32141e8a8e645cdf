"""Which answer of a function lets the caller on, from what its own callers do with it."""

from collections.abc import Iterator

from checkyourself.access.changes.written.logic import Logic
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import chain_in
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.search import named
from checkyourself.languages.shapes import STORES, last_name
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_permission_hook

_DEPTH = 3
_MAX_USERS = 12


def name_of(unit: Cursor) -> str:
    """What a function or a class is called, or else what holds it."""
    for cursor in (unit, *unit.ancestors()):
        if cursor.op in (Op.FUNCTION, Op.CLASS, Op.FIELD) and cursor.text:
            return cursor.text
        if cursor.op in STORES and (name := last_name(cursor.part(0))):
            return name
    return ""


def admits_on(function: Cursor, depth: int = _DEPTH) -> bool | None:
    """None if nothing shows that anyone is refused by it."""
    name = name_of(function) if not function.holder(Op.CALL) else ""
    owner = function.around(Op.CLASS)
    if owner and is_permission_hook(name):
        return True
    for user in _users(function, name) if name and depth else ():
        logic = Logic()
        reach = Reach(logic, user)
        refused = reach.stopped(Refusal.MISSING)
        for atom in (atom for atom in reach.places if chain_in(atom)[-1:] == [name]):
            for answer in (True, False):
                if logic.needs(refused, atom, not answer):
                    return answer
            for answer in (True, False) if reach.is_predicate else ():
                if logic.needs(reach.yes, atom, answer) and (
                    (outer := admits_on(user, depth - 1)) is not None
                ):
                    return answer == outer
    # A library calls the rule objects that are made from its own base class.
    is_rule = owner and owner.part(0).op is not Op.DECLARE and callers.is_about_access(owner.text)
    return True if is_rule and not name.startswith(("_", "get")) and _is_only(function) else None


def _is_only(method: Cursor) -> bool:
    owner = method.around(Op.CLASS)
    methods = (part for part in owner.walk(Op.FUNCTION) if part.op is Op.FUNCTION) if owner else ()
    return all(other == method or other.text.startswith(("_", "constructor")) for other in methods)


def _users(function: Cursor, name: str) -> Iterator[Cursor]:
    project, seen = function.project, {function}
    alike = (p for p in project.holding(name, CODE) if is_python(p) == is_python(function.path))
    for path in sorted(alike, key=lambda path: path != function.path):
        if is_shipped(project, path):
            for use in named(project, path, [name]):
                if (user := use.around(Op.FUNCTION)) and user not in seen:
                    seen.add(user)
                    yield user
            if len(seen) > _MAX_USERS:
                return
