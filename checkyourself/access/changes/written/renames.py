"""Edits that ask for what was asked before, however much lower their new names sound."""

from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.written.changes import edits_in
from checkyourself.access.changes.written.constants import spelt_out
from checkyourself.access.changes.written.demands import asks_for_more
from checkyourself.access.changes.written.differences import Difference, is_at
from checkyourself.access.changes.written.enforcers import definition_of
from checkyourself.access.changes.written.terms import term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import MEMBERS, STORES
from checkyourself.project.change import Change
from checkyourself.vocabulary.words import snake


class Respellings:
    def __init__(self, change: Change) -> None:
        self._edits = [edit for edit in edits_in(change) if edit.old or edit.new]
        swaps = [edit for edit in self._edits if len(edit.old) == len(edit.new) == 1]
        declared, used = (
            {(e.old[0].text, e.new[0].text) for e in swaps if _renames(e) is is_declared}
            for is_declared in (True, False)
        )
        # A method that only a framework calls is lost with its name.
        self._renamed = declared & used

    def explain(self, edit: Edit) -> bool:
        """Whether all that these lines do is to use a new name, or to ask for more."""
        inside = [one for one in self._edits if is_at(one, edit)]
        return bool(inside) and all(self._is_same(one) or asks_for_more(one) for one in inside)

    def _is_same(self, edit: Difference) -> bool:
        if len(edit.old) != 1 or len(edit.new) != 1:
            return False
        (old,), (new,) = edit.old, edit.new
        if (old.text, new.text) in self._renamed or spelt_out(old) == spelt_out(new):
            return True
        if _renames(edit):
            return False
        then, now = (definition_of(c) if c.op in (Op.NAME, *MEMBERS) else None for c in (old, new))
        return bool(then and now and _content(then) == _content(now))


def _renames(edit: Difference) -> bool:
    """Whether it gives a new name to a declaration, or to a member of an enum."""
    if edit.functions:
        return False
    sides = (*edit.old, *edit.new)
    if all(side.op is Op.FIELD for side in sides):
        then, now = (side.part(0) for side in sides)
    elif edit.within[0].op in STORES and not sides[0].index:
        then, now = (store.part(1) for store in edit.within)
    else:
        return False
    is_own_name = [snake(then.text), snake(now.text)] == [snake(side.text) for side in sides]
    return _content(then) == _content(now) or (then.op is Op.TEXT and is_own_name)


def _content(definition: Cursor) -> Node:
    term = term_of(definition.part(0) if definition.op is Op.DECORATED else definition)
    return term._replace(text="") if term.op in (Op.FUNCTION, Op.CLASS) else term
