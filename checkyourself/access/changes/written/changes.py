"""The written checks that a change drops, and puts nothing in place of."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from checkyourself.access.changes.written.attachments import lost_attachments
from checkyourself.access.changes.written.differences import Difference, differences
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.filters import lost_filters
from checkyourself.access.changes.written.logic import TooLarge
from checkyourself.access.changes.written.lost_tests import lost_tests
from checkyourself.access.changes.written.questions import names_holder
from checkyourself.access.changes.written.terms import callees_in, term_of, words_in
from checkyourself.access.changes.written.verification import lost_verification
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Node, Op
from checkyourself.project.change import Change
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_check_name, only_reports

_NO_CHECK = frozenset("Boolean bool len all exists count first".split())


class Written(NamedTuple):
    dropped: Dropped
    # Whether the change writes something elsewhere that may do its work.
    may_have_moved: bool


def written_changes(change: Change) -> list[Written]:
    paths = sorted(path for path in change.paths if _is_served(change, path))
    edits = [found for path in paths for found in _differences(change, path)]
    dropped = list(_dropped(edits))
    if not dropped:
        return []
    added = _added(edits)
    lesser = {word for one in dropped for term in one.replacements for word in words_in(term)}
    new_words = {word for words, _ in added.values() for word in words} - lesser
    may_have_moved = any(map(_speaks_of_access, new_words))
    return [
        Written(one, may_have_moved)
        for one in dropped
        if not added[_unit(one.edit)][1] - lesser and not _is_moved(one, new_words)
    ]


def _is_served(change: Change, path: str) -> bool:
    info = file_info(change.head if change.head.exists(path) else change.base, path)
    is_code = path.endswith(CODE) and change.head.exists(path)
    return is_code and info.is_shipped and not info.is_tooling and not info.is_for_development


def _runs_in_browser(place: Cursor) -> bool:
    return file_info(place.project, place.path).runs_in_browser(place.start)


def _differences(change: Change, path: str) -> list[Difference]:
    try:
        return differences(change, path)
    except RecursionError:
        return []


def _dropped(edits: list[Difference]) -> Iterator[Dropped]:
    edited = {both: edit for edit in edits for both in edit.functions}
    for functions, edit in edited.items():
        try:
            yield from lost_tests(*functions, edit)
        except (TooLarge, RecursionError):
            continue
    for edit in edits:
        try:
            yield from (*lost_attachments(edit), *lost_filters(edit), *lost_verification(edit))
        except (TooLarge, RecursionError):
            continue


def _unit(edit: Difference) -> Cursor:
    return edit.functions[-1][0] if edit.functions else edit.within[0]


def _added(edits: list[Difference]) -> dict[Hashable, tuple[set[str], set[str]]]:
    """For each function of the base, or each edit outside one: its new words and its new calls."""
    sides: dict[Hashable, tuple[list[Node], list[Node]]] = {}
    for edit in edits:
        old, new = sides.setdefault(_unit(edit), ([], []))
        old += (term_of(part, edit.shared) for part in edit.old)
        new += (term_of(part, edit.shared) for part in edit.new if not _is_interface(part))
    return {
        unit: (
            _beyond(map(words_in, new), map(words_in, old)),
            {
                name
                for name in _beyond(map(callees_in, new), map(callees_in, old))
                if name not in _NO_CHECK and not only_reports(name)
            },
        )
        for unit, (old, new) in sides.items()
    }


def _is_interface(part: Cursor) -> bool:
    return part.op is Op.ELEMENT or _runs_in_browser(part)


def _beyond(more: Iterable[list[str]], fewer: Iterable[list[str]]) -> set[str]:
    first, second = (Counter(word for words in side for word in words) for side in (more, fewer))
    return set(first - second)


def _speaks_of_access(word: str) -> bool:
    return " " not in word and (
        is_check_name(word)
        or callers.is_denial(word)
        or names_holder(word)
        or callers.is_right(word)
    )


def _is_moved(dropped: Dropped, new_words: set[str]) -> bool:
    telling = {word for word in words_in(dropped.term) if _speaks_of_access(word)}
    return bool(telling) and telling <= new_words
