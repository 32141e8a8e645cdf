"""Tokens and events that an edit goes on reading, and no longer verifies."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import subterms, term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import called_name, dotted_name
from checkyourself.vocabulary.checks import only_parses, switches_verification, verifies_token


def lost_verification(difference: Difference) -> Iterator[Dropped]:
    if not difference.functions:
        return
    calls = (_call_at(*side) for side in zip(difference[:2], difference.within, strict=True))
    old, new = calls
    if not old or not new or not only_parses(called_name(new)):
        return
    is_swapped = verifies_token(dotted_name(old)) and not only_parses(called_name(old))
    if is_swapped or (_is_switched_off(new) and not _is_switched_off(old)):
        function = difference.functions[-1][0]
        yield Dropped(Topic.SECRET, term_of(old), old, function, difference, (term_of(new),))


def _call_at(parts: tuple[Cursor, ...], holder: Cursor) -> Cursor | None:
    """The call that was replaced, or whose callee or options were."""
    if len(parts) == 1 and parts[0].op is Op.CALL:
        return parts[0]
    while holder.op in (Op.OBJECT, Op.FIELD) and holder.parent:
        holder = holder.parent
    return holder if holder.op is Op.CALL else None


def _is_switched_off(call: Cursor) -> bool:
    options = (part for part in subterms(term_of(call)) if part.op is Op.FIELD)
    return any(
        switches_verification(option.text) and option.parts[0][:2] == (Op.LITERAL, "false")
        for option in options
    )
