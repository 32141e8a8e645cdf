"""Limits on sign-in that a library takes from its settings, and that an edit takes out of them."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import subterms, term_of, words_in
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.shapes import STORES, last_name
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_limiter_name, is_lockout
from checkyourself.vocabulary.routes import is_way_in
from checkyourself.vocabulary.switches import overrides_limits


def lost_settings(difference: Difference) -> Iterator[Dropped]:
    inside = (inner for part in difference.old for inner in part.walk(Op.FUNCTION, Op.CLASS))
    for entry in (inner for inner in inside if inner.op in (Op.FIELD, Op.TEXT)):
        if (setting := _setting_of(entry)) and _is_alone(entry, difference):
            name = frozenset([entry.text])
            yield Dropped(Topic.LIMIT, term_of(entry), entry, setting, difference, goes_with=name)
            return


def _setting_of(entry: Cursor) -> Cursor | None:
    """The table of limits that has it for a way in, or the middleware that has it as a lockout."""
    if not (is_way_in(entry.text) if entry.op is Op.FIELD else is_lockout(entry.text)):
        return None
    is_named = is_limiter_name if entry.op is Op.FIELD else callers.attaches_checks
    setting = None
    for outer in entry.ancestors():
        key = last_name(outer.part(0)) if outer.op in STORES else outer.text
        if outer.op in (Op.FIELD, *STORES) and is_named(key):
            setting = outer
        if outer.op is Op.CALL:
            return setting if package_of(outer.part(0)) else None
        if outer.op in STORES:  # The app's own table may never have been read.
            is_framework = is_python(entry.path) and "settings" in entry.path and key.isupper()
            return setting if is_framework and not overrides_limits(key) else None
    return None


def _is_alone(entry: Cursor, difference: Difference) -> bool:
    """Its file does not have it twice or write it anew, and no way in goes with it."""
    base, head = (term_of([side, *side.ancestors()][-1]) for side in difference.within)
    if term_of(entry) in subterms(head):
        return False
    before, after = words_in(base), words_in(head)
    removed = [word for part in difference.old for word in words_in(term_of(part))]
    then, gone, now = (sum(map(is_way_in, words)) for words in (before, removed, after))
    return after.count(entry.text) < before.count(entry.text) and now == then - gone
