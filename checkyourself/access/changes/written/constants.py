"""What a name for a constant, or for a table of them, stands for."""

from checkyourself.access.changes.written.terms import is_constant, term_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import MEMBERS

_DEPTH = 3


def spelt_out(cursor: Cursor, depth: int = _DEPTH) -> Node:
    """Its term, with each named text or list in its name's place. An enum's members keep theirs."""
    if cursor.op in (Op.NAME, *MEMBERS):
        value = value_of(cursor)
        if depth and value != cursor and value.op in (Op.TEXT, Op.LIST):
            found = spelt_out(value, depth - 1)
            return found if is_constant(found) else term_of(cursor)
    if cursor.op not in (Op.LIST, Op.CALL, Op.OBJECT, Op.FIELD, Op.SPREAD):
        return term_of(cursor)
    parts = [spelt_out(part, depth) for part in cursor.parts]
    if cursor.op is Op.LIST:
        parts = [item for part in parts for item in _items(part)]
    return Node(cursor.op, "" if cursor.text == "await" else cursor.text, tuple(parts))


def _items(part: Node) -> tuple[Node, ...]:
    is_spread = part.op is Op.SPREAD and part.parts[0].op is Op.LIST
    return part.parts[0].parts if is_spread else (part,)
