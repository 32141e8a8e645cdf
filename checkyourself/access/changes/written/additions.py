"""What a change writes that may do the work of a check which it drops."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from checkyourself.access.changes.written.differences import Difference, is_on_server
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import enforcers_under
from checkyourself.access.changes.written.questions import Topic, names_holder
from checkyourself.access.changes.written.terms import (
    chain_in,
    names_in,
    subterms,
    term_of,
    words_in,
)
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import (
    is_check_name,
    is_limiter_name,
    is_lockout,
    only_checks,
    only_reports,
)
from checkyourself.vocabulary.routes import destroys

ONLY_CONVERT = frozenset("Boolean bool String str int len all exists count first".split())


class Additions:
    def __init__(self, edits: Sequence[Difference], dropped: Sequence[Dropped]) -> None:
        self._units: dict[Cursor, list[Difference]] = {}
        for edit in edits:
            self._units.setdefault(_unit(edit), []).append(edit)
        self._lesser = {w for one in dropped for term in one.replacements for w in words_in(term)}
        added = {word for unit in self._units.values() for word in _new_words(unit)}
        self._added = added
        self._has_a_limit = any(is_limiter_name(w) or is_lockout(w) for w in added - self._lesser)
        self._words = set(filter(_speaks_of_access, added)) - self._lesser

    @property
    def has_a_check(self) -> bool:
        return bool(self._words)

    def replace(self, dropped: Dropped) -> bool:
        """Whether its words are written elsewhere, or its function makes a call that may check."""
        if dropped.topic is Topic.LIMIT and self._has_a_limit:
            return True
        if dropped.moves_as & self._added or self._is_retired(dropped):
            return True
        if self._ends_otherwise(dropped) or self._is_inherited(dropped):
            return True
        telling = set(filter(_speaks_of_access, words_in(dropped.term)))
        if telling and telling <= self._words:
            return True
        edits = self._units[_unit(dropped.edit)]
        known = {call.part(0).text for call in calls_in(edits, side=0)} | self._lesser
        return any(
            _may_check(call) for call in calls_in(edits, 1) if call.part(0).text not in known
        )

    def _is_retired(self, dropped: Dropped) -> bool:
        others = (edits for unit, edits in self._units.items() if unit.path != dropped.place.path)
        counts = map(_word_counts, others) if dropped.goes_with else ()
        return any(not dropped.goes_with.isdisjoint(before - after) for before, after in counts)

    def _ends_otherwise(self, dropped: Dropped) -> bool:
        """A credential's end is now tested elsewhere, or it is deleted once it is spent."""
        words = words_in(dropped.term)
        if any(map(callers.is_spent, words)) and any(map(destroys, self._added)):
            return True
        return any(map(_is_an_end, words)) and any(map(_is_an_end, self._added))

    def _is_inherited(self, dropped: Dropped) -> bool:
        """A method's query lost a limit, and its class gained a base."""
        owner = dropped.subject.around(Op.CLASS) if dropped.is_scope or dropped.is_filter else None
        edits = self._units.get(owner, ()) if owner else ()
        return any(part.op in (Op.NAME, Op.MEMBER) for edit in edits for part in edit.new)


def _is_an_end(word: str) -> bool:
    return callers.is_expiry(word) or callers.is_spent(word)


def _unit(edit: Difference) -> Cursor:
    return edit.functions[-1][0] if edit.functions else edit.within[0]


def _new_words(edits: Sequence[Difference]) -> Iterable[str]:
    before, after = _word_counts(edits)
    return after - before


def _word_counts(edits: Sequence[Difference]) -> tuple[Counter[str], Counter[str]]:
    before, after = Counter[str](), Counter[str]()
    for edit in edits:
        for counts, parts in ((before, edit.old), (after, filter(is_on_server, edit.new))):
            counts.update(word for part in parts for word in words_in(term_of(part, edit.shared)))
    return before, after


def _speaks_of_access(word: str) -> bool:
    tests = is_check_name, callers.is_denial, names_holder, callers.is_right
    return " " not in word and any(test(word) for test in tests)


def calls_in(edits: Sequence[Difference], side: int) -> Iterator[Cursor]:
    """Those that an edit writes, or whose callee it does."""
    for edit in edits:
        for part in edit.new if side else edit.old:
            if part.parent and part.is_part(Op.CALL, 0):
                yield part.parent
            inside = (call for call in part.walk() if call.op is Op.CALL)
            yield from (call for call in inside if not any(f.holds(call) for f in edit.shared))


def _may_check(call: Cursor) -> bool:
    term, name = term_of(call), call.part(0).text
    if name in ONLY_CONVERT or any(map(only_reports, chain_in(term))):
        return False
    tests = callers.may_be_caller, callers.names_caller, names_holder, callers.is_about_access
    # To read `req.params` or `ctx.db` is not to hand over the request.
    read = (part.parts[0] for part in subterms(term) if part.op is Op.MEMBER)
    carriers = Counter(r.text for r in read if r.op is Op.NAME and callers.carries_caller(r.text))
    is_told = any(test(word) for word in Counter(names_in(term)) - carriers for test in tests)
    return is_told or only_checks(name) or bool(enforcers_under(call.part(0)))
