"""Helpers that kept a query to what the caller may see, and that an edit takes out of it."""

from collections.abc import Iterator

from checkyourself.access.changes.written.columns import JOINS, QUERYING, filters_in
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import definition_of
from checkyourself.access.changes.written.questions import Topic, confines, takes_caller
from checkyourself.access.changes.written.terms import names_in, term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import STORES, arguments_of, call_of, called_name
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_preference, is_scope_name

_NARROWING = ("filter", "where", "andWhere")
_DEPTH = 2


def lost_scopes(difference: Difference) -> Iterator[Dropped]:
    if not difference.functions:
        return
    function, now = difference.functions[-1]
    kept = {called_name(call) for call in _calls(difference.new)}
    for call in _calls(difference.old):
        name = called_name(call)
        if name in kept or name in QUERYING or not _leaves_the_rows(call, difference):
            continue
        is_gone = names_in(term_of(now)).count(name) < names_in(term_of(function)).count(name)
        if is_gone and _is_scope(call) and not any(map(_may_be_scope, _new_calls(difference))):
            yield Dropped(Topic.TIE, term_of(call), call, function, difference, is_scope=True)
            return


def _calls(parts: tuple[Cursor, ...]) -> Iterator[Cursor]:
    """Those that an edit writes, or whose callee it does."""
    for part in parts:
        yield from filter(None, [call_of(part)])
        yield from (inner for inner in part.walk(Op.CLASS) if inner.op is Op.CALL)


def _new_calls(difference: Difference) -> Iterator[Cursor]:
    known = {called_name(call) for call in _calls(difference.old)}
    return (call for call in _calls(difference.new) if called_name(call) not in known)


def _leaves_the_rows(call: Cursor, difference: Difference) -> bool:
    """Whether the head still has what it narrowed, as opposed to dropping the query with it."""
    if difference.within[0].op in (Op.BLOCK, Op.IF, Op.TRY):
        store = call.around(*STORES, Op.BLOCK)
        if not store or store.op is not Op.ASSIGN or store.part(0).op is not Op.NAME:
            return False
        name = store.part(0).text  # `rows = rows.visible_to(user)`
        is_used = name in names_in(term_of(difference.functions[-1][1]))
        return is_used and name in names_in(term_of(store.part(1))) and not difference.new
    if not difference.new:
        return _is_condition(call) and call.around(Op.CALL) not in list(_calls(difference.old))
    if any(call_of(part) == call for part in difference.old):
        return any(map(call_of, difference.new))
    if len(difference.old) != 1 or len(difference.new) != 1:
        return False
    old, new = (set(names_in(term_of(side[0]))) - QUERYING for side in difference[:2])
    return difference.old[0].op is Op.CALL and bool(old & new)


def _is_condition(call: Cursor) -> bool:
    """Whether every row that a query, or a list's `filter`, gives must pass it."""
    inner = call
    for outer in call.ancestors():
        if outer.op is Op.CALL and called_name(outer) not in JOINS:
            return bool(inner.index) and called_name(outer) in _NARROWING
        if outer.op is Op.FIELD and outer.text != "AND":
            return outer.text == "where"
        is_test = outer.op in (Op.RETURN, Op.FUNCTION) or len(outer.node.parts) == 1
        if outer.op not in (Op.CALL, Op.FIELD, Op.OBJECT, Op.LIST, Op.AND) and not is_test:
            break
        if outer.op is Op.NOT:
            break
        inner = outer
    return False


def _is_scope(call: Cursor, depth: int = _DEPTH) -> bool:
    """It depends on the caller, and its place, its code or else its name says that it confines."""
    name, definition = called_name(call), definition_of(call.part(0))
    is_given = _is_given_caller(call)
    if _is_condition(call):
        is_asked = is_scope_name(name) or callers.is_about_access(name)
        holder = call.around(Op.CALL, Op.FUNCTION)
        is_of_list = holder is not None and holder.op is Op.FUNCTION
        is_theirs = is_given or bool(definition and _finds_caller(term_of(definition)))
        return is_theirs and (is_asked or not (is_of_list or is_preference(name)))
    if definition is None or not depth:
        return is_given and is_scope_name(name)
    inside = [inner for inner in definition.walk() if inner.op is Op.CALL]
    columns = (
        c for inner in inside if called_name(inner) in QUERYING for c in filters_in(term_of(inner))
    )
    if any(confines(c) and (is_given or _finds_caller(c.parts[0])) for c in columns):
        return True
    return (is_given and is_scope_name(name)) or any(
        _is_condition(inner) and _is_scope(inner, depth - 1) for inner in inside
    )


def _may_be_scope(call: Cursor) -> bool:
    is_plain = called_name(call) in QUERYING or called_name(call) == "all"
    is_unread = not is_plain and definition_of(call.part(0)) is None
    return is_unread or _is_given_caller(call) or _is_scope(call)


def _is_given_caller(call: Cursor) -> bool:
    """As its receiver, as an argument or as a keyword."""
    given = [term_of(part) for part in (*call.part(0).parts[:1], *arguments_of(call))]
    keywords = (field for term in given if term.op is Op.OBJECT for field in term.parts)
    return any(map(takes_caller, (*given, *(field.parts[0] for field in keywords if field.parts))))


def _finds_caller(term: Node) -> bool:
    return any(map(callers.finds_caller, names_in(term)))
