"""The smallest parts of a file's tree that a change removes, adds or replaces."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple
from weakref import WeakKeyDictionary

from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.written.terms import term_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import NOTHING, Op
from checkyourself.languages.shapes import STORES, dotted_name, literal_of
from checkyourself.project.change import Change

# The order of their parts says nothing of each one's role.
_SEQUENCES = (Op.BLOCK, Op.LIST, Op.OBJECT, Op.CLASS, Op.CALL, Op.DECORATED, Op.FUNCTION, Op.TRY)
_ALIKE = 0.5
_MAX_COMPARED = 400


class Difference(NamedTuple):
    """Some parts of a node that both sides have, and those that stand in their place."""

    old: tuple[Cursor, ...]
    new: tuple[Cursor, ...]
    # That node, in the base and in the head.
    within: tuple[Cursor, Cursor]
    # The functions around it, outermost first, each as both sides have it.
    functions: tuple[tuple[Cursor, Cursor], ...]
    # A function that lost or gained a wrapper, as each side has it. It has differences of its own.
    shared: tuple[Cursor, ...] = ()


_KNOWN: WeakKeyDictionary[Change, dict[str, list[Difference]]] = WeakKeyDictionary()


def differences(change: Change, path: str) -> list[Difference]:
    """None are found in code that nests too deeply."""
    known = _KNOWN.setdefault(change, {})
    if path not in known:
        try:
            known[path] = list(_inside(root_of(change.base, path), root_of(change.head, path), ()))
        except RecursionError:
            known[path] = []
    return known[path]


def is_on_server(part: Cursor) -> bool:
    info = file_info(part.project, part.path)
    return part.op is not Op.ELEMENT and not info.runs_in_browser(part.start)


def is_at(difference: Difference, edit: Edit) -> bool:
    places = (
        (part.location, lines)
        for side, lines in zip(difference[:2], edit.hunk, strict=True)
        for part in side
        if part.path == edit.path
    )
    return any(
        at.line < lines.stop and lines.start <= (at.end_line or at.line) for at, lines in places
    )


def _inside(
    old: Cursor, new: Cursor, functions: tuple[tuple[Cursor, Cursor], ...]
) -> Iterator[Difference]:
    if old.op is Op.FUNCTION:
        functions = (*functions, (old, new))
    if old.op in (Op.FUNCTION, Op.CLASS):
        yield Difference((), (), (old, new), functions)  # Its parts may only have moved.
    aligned = _aligned(old.parts, new.parts, in_order=old.op not in _SEQUENCES)
    for before, after in aligned:
        if len(before) == len(after) == 1 and _is_same_node(before[0], after[0]):
            yield from _inside(before[0], after[0], functions)
            continue
        first, second = (_wrapped_function(side) for side in (before, after))
        shared = (first, second) if first and second else ()
        before, after = (tuple(c for c in side if c.node != NOTHING) for side in (before, after))
        yield Difference(before, after, (old, new), functions, shared)
        if shared and _key(shared[0]) != _key(shared[1]):
            yield from _inside(shared[0], shared[1], functions)


def _wrapped_function(side: Sequence[Cursor]) -> Cursor | None:
    found = side[0] if len(side) == 1 else None
    while found and found.op in (Op.CALL, Op.DECORATED):
        found = found.part(0 if found.op is Op.DECORATED else -1)
    return found if found and found.op is Op.FUNCTION else None


def _is_same_node(old: Cursor, new: Cursor) -> bool:
    if old.op in (Op.MEMBER, Op.SAFE_MEMBER):
        return new.op in (Op.MEMBER, Op.SAFE_MEMBER) and old.text == new.text
    if old.op is Op.CALL:  # Else a wrapper, or a step of a chain, may have come or gone.
        return new.op is Op.CALL and _steps(old) == _steps(new) and not _wraps(old, new)
    is_renamed = old.op in (Op.FUNCTION, Op.CLASS, Op.DECLARE)
    return old.op is new.op and (old.text == new.text or is_renamed)


def _steps(call: Cursor) -> int:
    return dotted_name(call).count(".")


def _wraps(one: Cursor, other: Cursor) -> bool:
    return any(
        part.op is Op.CALL and _key(part) == _key(inner)
        for outer, inner in ((one, other), (other, one))
        for part in outer.parts[1:]
    )


_Sides = tuple[tuple[Cursor, ...], tuple[Cursor, ...]]


def _aligned(old: list[Cursor], new: list[Cursor], in_order: bool) -> Iterator[_Sides]:
    """Those that differ: in pairs where one has become the other, and else in runs."""
    if in_order and len(old) == len(new):
        yield from (((a,), (b,)) for a, b in zip(old, new, strict=True) if _key(a) != _key(b))
        return
    old, new = _without_pairs(old, new, _key, [])
    pairs: list[_Sides] = []
    old, new = _without_pairs(old, new, _heading, pairs)
    for before in list(old) if 1 < len(old) * len(new) <= _MAX_COMPARED else ():
        scores = [_likeness(before, after) for after in new]
        if scores and max(scores) >= _ALIKE:
            pairs.append(((before,), (new.pop(scores.index(max(scores))),)))
            old.remove(before)
    yield from pairs
    if old or new:
        yield tuple(old), tuple(new)


def _without_pairs(
    old: list[Cursor], new: list[Cursor], key: Callable[[Cursor], Hashable], pairs: list[_Sides]
) -> tuple[list[Cursor], list[Cursor]]:
    waiting: dict[Hashable, list[int]] = {}
    for position in reversed(range(len(new))):
        waiting.setdefault(key(new[position]), []).append(position)
    left, taken = [], set()
    for before in old:
        if (found := key(before)) and (same := waiting.get(found)):
            taken.add(position := same.pop())
            pairs.append(((before,), (new[position],)))
        else:
            left.append(before)
    return left, [after for position, after in enumerate(new) if position not in taken]


def _key(cursor: Cursor) -> Hashable:
    if cursor.node.end > cursor.node.start and cursor.op is not Op.CLASS:
        return cursor.op, b"".join(cursor.project.text(cursor.path)[slice(*cursor.span)].split())
    return cursor.op, cursor.text, tuple(map(_key, cursor.parts))


def _heading(cursor: Cursor) -> Hashable:
    """What tells a declaration, a field or a route from those beside it."""
    if cursor.op in STORES:
        return term_of(cursor.part(0))
    if cursor.op is Op.CALL and cursor.node.parts[1:] and (first := literal_of(cursor.part(1))):
        return dotted_name(cursor), first
    return (cursor.op, cursor.text) if cursor.op is Op.FIELD else None


def _likeness(old: Cursor, new: Cursor) -> float:
    if old.op is not new.op:
        return 0
    return SequenceMatcher(None, old.source.split(), new.source.split()).quick_ratio()
