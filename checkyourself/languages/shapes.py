"""Small questions about the code at a cursor, in any language."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op

MEMBERS = (Op.MEMBER, Op.SAFE_MEMBER)
ACCESSES = (*MEMBERS, Op.INDEX)
# The nodes that give a pattern a value.
STORES = (Op.DECLARE, Op.ASSIGN)
# Guard clauses stand at the top of a block. The limit keeps the time linear.
_MAX_EARLY_EXITS = 8
_LEAVING = (Op.RETURN, Op.THROW, Op.LEAVE)


class Condition(NamedTuple):
    test: Cursor
    # What the test has to give for the code to run.
    outcome: bool
    # False where the other outcome has left by then, as after `if (test) return`.
    encloses: bool = True


def literal_of(cursor: Cursor | None) -> str | None:
    """The text of a string that has no substitution."""
    if cursor is None or cursor.op not in (Op.TEXT, Op.TEMPLATE):
        return None
    pieces = cursor.node.parts or (cursor.node,)
    is_fixed = all(piece.op is Op.TEXT for piece in cursor.node.parts)
    return "".join(piece.text for piece in pieces) if is_fixed else None


def string_around(text: Cursor) -> Cursor:
    """The whole string that a TEXT is, or is a piece of."""
    template = text.holder(Op.TEMPLATE)
    # A string in a substitution has quotes of its own.
    return template if template and text.source == text.text else text


def is_literal(cursor: Cursor | None, *values: str) -> bool:
    return cursor is not None and cursor.op is Op.LITERAL and cursor.text in values


def last_name(cursor: Cursor | None) -> str:
    """Gives "c" for `c`, `a.b.c` and `a["c"]`."""
    if cursor is None:
        return ""
    if cursor.op is Op.INDEX:
        return literal_of(cursor.part(-1)) or ""
    return cursor.text if cursor.op in (Op.NAME, *MEMBERS) else ""


def owner_of(cursor: Cursor | None) -> Cursor | None:
    """Gives `a.b` for `a.b.c` and `a.b[c]`."""
    return cursor.part(0) if cursor and cursor.op in ACCESSES else None


def chain_of(cursor: Cursor) -> list[Cursor]:
    """The steps of `a.b(c).d`, from `a` outwards."""
    steps = [cursor]
    while steps[-1].op in (*ACCESSES, Op.CALL):
        steps.append(steps[-1].part(0))
    return steps[::-1]


def whole_chain(cursor: Cursor) -> Cursor:
    """Gives `a.b(c).d` for any of its steps."""
    while cursor.index == 0 and (outer := cursor.holder(*ACCESSES, Op.CALL)):
        cursor = outer
    return cursor


def dotted_name(cursor: Cursor) -> str:
    """Gives "a.b.d" for `a.b(c).d` and `a?.["b"].d()`."""
    return ".".join(last_name(step) for step in chain_of(cursor) if step.op is not Op.CALL)


def called_name(cursor: Cursor | None) -> str:
    """Gives "c" for `a.b.c()`, and "" for what is no call."""
    return last_name(cursor.part(0)) if cursor and cursor.op is Op.CALL else ""


def receiver_of(call: Cursor) -> Cursor | None:
    return owner_of(call.part(0))


def call_of(callee: Cursor) -> Cursor | None:
    return callee.parent if callee.is_part(Op.CALL, 0) else None


def call_given(argument: Cursor) -> Cursor | None:
    return argument.holder(Op.CALL) if argument.index else None


def arguments_of(call: Cursor) -> list[Cursor]:
    """Keyword arguments are one OBJECT, at the end."""
    return call.parts[1:]


def argument(call: Cursor, position: int, keyword: str = "") -> Cursor | None:
    given = arguments_of(call)
    keywords = given.pop() if given and given[-1].node[:2] == (Op.OBJECT, "keywords") else None
    if position < len(given):
        return given[position]
    return field_of(keywords, keyword) if keywords else None


def fields_of(cursor: Cursor) -> Iterator[tuple[str, Cursor]]:
    """The keys and values that an object, or an element's props, spell out."""
    holder = cursor.part(1) if cursor.op is Op.ELEMENT else cursor
    for part in holder.parts if holder.op is Op.OBJECT else ():
        if part.op is Op.FIELD:
            yield part.text, part.part(0)


def field_of(cursor: Cursor, key: str) -> Cursor | None:
    return next((value for name, value in fields_of(cursor) if name == key), None)


def element_of(value: Cursor) -> Cursor | None:
    """The element that is given this value as a prop."""
    props = value.parent.parent if value.parent and value.is_part(Op.FIELD, 0) else None
    return props.parent if props and props.is_part(Op.ELEMENT, 1) else None


def key_of(value: Cursor) -> str:
    """The key, prop, keyword, attribute or class member that this value is given to."""
    holder = value.parent
    if holder and value.is_part(Op.DECORATED, 0):
        return key_of(holder)
    if holder and value.is_part(Op.FIELD, 0):
        return holder.text
    if not holder or holder.op not in STORES or value.index != 1:
        return ""
    is_member = holder.part(0).op in ACCESSES or holder.is_part(Op.CLASS)
    return last_name(holder.part(0)) if is_member else ""


def stored_in(target: Cursor) -> Cursor | None:
    """The value that a declaration or an assignment gives to this name or attribute."""
    holder = target.holder(*STORES)
    return holder.part(1) if holder and target.index == 0 else None


def returns_of(function: Cursor) -> list[Cursor]:
    inside = function.part(1).walk(Op.FUNCTION, Op.CLASS, Op.CALL, Op.DECLARE, Op.ELEMENT)
    return [cursor.part(0) for cursor in inside if cursor.op is Op.RETURN]


def texts_in(cursor: Cursor) -> list[str]:
    return [inner.text for inner in cursor.walk() if inner.op is Op.TEXT]


def conditions_of(cursor: Cursor) -> Iterator[Condition]:
    """The tests that decide whether the code runs, nearest first."""
    for inner in (cursor, *cursor.ancestors()):
        outer = inner.parent
        if outer is None or not inner.index:
            continue
        if outer.op in (Op.IF, Op.CHOICE):
            yield Condition(outer.part(0), inner.index == 1)
        elif outer.op in (Op.AND, Op.OR):
            yield Condition(outer.part(0), outer.op is Op.AND)
        elif outer.op is Op.BLOCK:
            for index, outcome in outer.noted(_early_exits):
                if index < inner.index:
                    yield Condition(outer.part(index).part(0), outcome, encloses=False)


def leaves(branch: Cursor) -> bool:
    """Whether it ends in a `return`, a `throw` or a `break`."""
    last = branch.node
    while last.op is Op.BLOCK and last.parts:
        last = last.parts[-1]
    return last.op in _LEAVING


def _early_exits(block: Cursor) -> list[tuple[int, bool]]:
    tests = (block.part(at) for at, node in enumerate(block.node.parts) if node.op is Op.IF)
    ends = ((test.index, leaves(test.part(1)), leaves(test.part(2))) for test in tests)
    exits = ((index, otherwise) for index, then, otherwise in ends if then != otherwise)
    return list(islice(exits, _MAX_EARLY_EXITS))
