"""The places in which a name stands for a check that runs before some other code."""

from checkyourself.access.changes.written.verdicts import name_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import (
    MEMBERS,
    STORES,
    arguments_of,
    called_name,
    last_name,
    literal_of,
    texts_in,
    whole_chain,
)
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import only_checks

_COMBINING = (Op.LIST, Op.ARITHMETIC, Op.INDEX, Op.OBJECT, Op.SPREAD, Op.DEFAULT)


def guarded_by(reference: Cursor) -> Cursor | None:
    """The code that it would protect as a decorator, a base class, a dependency, middleware, a
    wrapper, the start of a builder or a call of its own.
    """
    inner = reference
    while outer := inner.parent:
        if subject := _subject(inner, outer):
            return subject
        if not _passes_on(inner, outer):
            break
        inner = outer
    return None


def names_of_guarded(check: Cursor) -> list[str]:
    """What the code that a check stands before is called: its name, its class's and its route."""
    subject = guarded_by(check.part(0) if check.op is Op.CALL else check)
    subject = subject or check.around(Op.FUNCTION, Op.CLASS)
    if subject is None:
        return []
    if subject.is_part(Op.BLOCK):
        subject = subject.around(Op.FUNCTION) or subject
    holder, owner = subject.holder(Op.CALL, Op.DECORATED), subject.around(Op.CLASS)
    calls = (holder.parts[1:] if holder.op is Op.DECORATED else [holder]) if holder else []
    given = (literal_of(part) for call in calls if call.op is Op.CALL for part in call.parts[1:3])
    routes = [text for text in given if text and (text.startswith("/") or text.isalpha())]
    own = last_name(subject) or name_of(subject)
    asked = [text for text in texts_in(check) if not text.startswith("/")]
    return [own, owner.text if owner else "", *(route for route in routes if route not in asked)]


def _subject(inner: Cursor, outer: Cursor) -> Cursor | None:
    match outer.op:
        case Op.DECORATED if inner.index:
            return outer.part(0)
        case Op.CLASS if inner.op not in STORES:
            return outer
        case Op.FUNCTION if inner.index != 1:
            return outer
        case Op.FIELD if callers.attaches_checks(outer.text):
            return outer.parent
        case Op.DECLARE | Op.ASSIGN if inner.index and outer.is_part(Op.CLASS):
            return outer.parent if callers.attaches_checks(last_name(outer.part(0))) else None
        case Op.DECLARE | Op.ASSIGN if inner.index:
            return _after_call(inner, outer)
        case Op.BLOCK:
            return _after_call(inner, inner)
        case Op.CALL:
            return _among_arguments(inner, outer) if inner.index else _wrapped(outer)
        case Op.MEMBER if inner.op is Op.NAME and not outer.around(Op.FUNCTION):
            built = whole_chain(outer)  # `procedure.input(schema).query(handler)`
            return None if built.is_part(Op.BLOCK) else _handler_in(built)
    return None


def _wrapped(call: Cursor) -> Cursor | None:
    """`guard(handler)`, where it is declared or given to a route."""
    if call.around(Op.FUNCTION) and not call.holder(Op.CALL):
        return None
    views = (part for part in arguments_of(call) if called_name(part) == "as_view")
    return _handler_in(call) or next(views, None)


def _among_arguments(inner: Cursor, call: Cursor) -> Cursor | None:
    given = arguments_of(call)
    if called_name(call) == "use" and not call.is_part(Op.BLOCK):
        return _handler_in(whole_chain(call))
    is_route = (literal_of(given[0]) or "").startswith("/")
    return given[-1] if is_route and 1 < inner.index < len(given) else None


def _handler_in(call: Cursor) -> Cursor | None:
    given = arguments_of(call) if call.op is Op.CALL else []
    return next((part for part in given[::-1] if part.op is Op.FUNCTION), None)


def _after_call(call: Cursor, statement: Cursor) -> Cursor | None:
    """The statement after one that calls a function which is named as a check."""
    block = statement.holder(Op.BLOCK)
    if not block or not block.around(Op.FUNCTION) or not only_checks(called_name(call)):
        return None
    while block and statement.index + 1 == len(block.parts) and block.parent:
        if not block.holder(Op.IF) or not all(only_checks(called_name(p)) for p in block.parts):
            return None
        statement = block.parent  # A check that only some requests need.
        block = statement.holder(Op.BLOCK)
    return next(iter(block.parts[statement.index + 1 :]), None) if block else None


def _passes_on(inner: Cursor, outer: Cursor) -> bool:
    """`Depends(guard)`, `guard("admin")`, `guard.bind(this)` and `[guard]` all stand for it."""
    if outer.op is Op.CALL:
        return not inner.index or not outer.holder(Op.BLOCK, *STORES)
    return outer.op in _COMBINING or (outer.op in MEMBERS and outer.text == "bind")
