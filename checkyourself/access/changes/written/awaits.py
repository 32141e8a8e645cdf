"""Checks that an edit no longer waits for. A promise is true, and its refusal comes too late."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import definition_of, enforcers_under
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import function_at
from checkyourself.languages.search import named_within
from checkyourself.languages.shapes import STORES, called_name
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import only_checks, verifies_secret, verifies_token

_TESTS = (Op.NOT, Op.AND, Op.OR, Op.IF, Op.CHOICE)


def lost_awaits(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    waited = {term_of(call): call for call in _calls(old, "await")}
    known = set(map(term_of, _calls(old, ""))) if waited else set()
    for call in _calls(new, "") if waited else ():
        term = term_of(call)
        is_dropped = term in waited and term not in known
        if is_dropped and (topic := _topic(call)) and _is_async(call) and _is_lost(call, new):
            yield Dropped(topic, term, waited[term], old, edit, is_kept=True, is_unawaited=True)


def _calls(function: Cursor, mark: str) -> Iterator[Cursor]:
    inside = function.part(1).walk(Op.FUNCTION, Op.CLASS)
    return (call for call in inside if call.node[:2] == (Op.CALL, mark))


def _topic(call: Cursor) -> Topic | None:
    name = called_name(call)
    if verifies_secret(name) or verifies_token(name):
        return Topic.SECRET
    is_check = only_checks(name) and enforcers_under(call.part(0))
    return (
        Topic.RIGHT
        if is_check or (callers.is_verdict(name) and callers.is_about_access(name))
        else None
    )


def _is_async(call: Cursor) -> bool:
    """As the head has it. One that cannot be found may have been made synchronous."""
    found = definition_of(call.part(0))
    if found is None or found.op is not Op.FUNCTION:
        return False
    return function_at(found.project, found.path, found.node.start, found.node.end).is_async


def _is_lost(call: Cursor, function: Cursor) -> bool:
    """Whether its promise is thrown away, or only tested."""
    if store := call.holder(*STORES):
        name = store.part(0)
        uses = [use for use in named_within(function, name.text) if use != name]
        is_waited = f"await {name.text}" in function.source
        return bool(uses) and not is_waited and all(use.holder(*_TESTS) for use in uses)
    return bool(call.holder(Op.BLOCK, Op.NOT, Op.IF))
