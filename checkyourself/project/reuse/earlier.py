"""Tells which facts of an earlier state still hold.

A fact holds if all that it asked for does. One with plain arguments is otherwise asked again, and
if it comes out the same, nothing that rests on it is. "The same" allows for code that an edit has
only pushed down its file: a movable fact that rests on such code is kept, with its spans moved.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from checkyourself.model.errors import UserError
from checkyourself.project.reuse.entries import (
    ABSENT,
    TRAITS,
    Entries,
    Entry,
    Key,
    anonymous,
    is_plain,
    path_in,
)
from checkyourself.project.reuse.positions import Shift, UnmappedError, shift_between
from checkyourself.project.reuse.structure import Digests, Relocation, UndigestibleError


class Present(NamedTuple):
    """The project that would reuse them."""

    entries: Entries
    recall: Callable[[Key], Any]
    # The facts that give a file's version, and its layout.
    version: Callable[..., Any]
    layout: Callable[..., Any]


class _Fate(IntEnum):
    SAME = 0
    MOVED = 1
    CHANGED = 2


# A fact's fate, and the key under which the present project now has it.
_Carried = tuple[_Fate, Key]
_CHANGED: _Carried = _Fate.CHANGED, ()


class Earlier:
    def __init__(self, entries: Entries, present: Present) -> None:
        self._entries = entries
        self._present = present
        self._carried: dict[Key, _Carried] = {}
        self._unchanged: dict[Key, bool] = {}
        self._shifts: dict[str, tuple[Shift, Shift] | None] = {}
        self._as_it_was, self._as_it_is = Digests(), Digests(self._backward)
        self._relocation = Relocation(self._forward)
        self._twins: dict[tuple[Any, bytes], Key] = {}
        self._twins_know = 0

    def forget(self) -> None:
        """After the present project has replaced some of its facts."""
        self._carried.clear()
        self._unchanged.clear()

    def unchanged(self, key: Key) -> Entry | None:
        """The earlier entry, if all that it asked for comes out the same."""
        entry = self._reusable(key)
        return entry if entry and all(map(self._is_unchanged, entry.inputs or ())) else None

    def moved(self, key: Key) -> Entry | None:
        """An entry for a movable fact, from the earlier one whose arguments were the same code."""
        try:
            twin = key if key in self._entries else self._twin(key)
            if (entry := self._reusable(twin)) is None:
                return None
            fate, inputs = self._carry_all(entry.inputs or (), _Fate.MOVED)
            if fate is _Fate.CHANGED:
                return None
            if fate is _Fate.SAME and twin is key:
                return entry
            return Entry(self._relocation.of(entry.value), inputs)
        except (UnmappedError, UndigestibleError):
            return None

    def carries(self, key: Key) -> bool:
        """Brings a fact's value over if that runs nothing but facts with plain arguments."""
        if not TRAITS[key[0]].is_movable:
            entry = self._reusable(key)
            if entry is None or self._carry_all(entry.inputs or (), _Fate.SAME)[0]:
                return False
        elif not (entry := self.moved(key)):
            return False
        self._present.entries.put(key, entry)
        return True

    def _reusable(self, key: Key) -> Entry | None:
        """The earlier entry, if both its value and its inputs are known."""
        entry = self._entries.get(key)
        return entry if entry and entry.value is not ABSENT and entry.inputs is not None else None

    def _forward(self, path: str, start: int, end: int) -> tuple[int, int]:
        """Where an earlier span is now."""
        shifts = self._shifts_of(path)
        return shifts[0].span(start, end) if shifts else (start, end)

    def _backward(self, path: str, start: int, end: int) -> tuple[int, int]:
        shifts = self._shifts_of(path)
        return shifts[1].span(start, end) if shifts else (start, end)

    def _shifts_of(self, path: str) -> tuple[Shift, Shift] | None:
        if path in self._shifts:
            return self._shifts[path]
        version, layout = (self._present.version, path), (self._present.layout, path)
        if version not in self._entries:
            return None
        shifts = None
        if not self._has_version(version):
            if layout not in self._entries or self._entries[layout].value is ABSENT:
                raise UnmappedError
            shift = shift_between(self._entries[layout].value, self._present.recall(layout))
            shifts = shift, shift.inverse()
        self._shifts[path] = shifts
        return shifts

    def _has_version(self, key: Key) -> bool:
        earlier, now = self._entries[key], self._present.recall(key)
        return (
            Digests().of(now) == earlier.digest if earlier.value is ABSENT else now == earlier.value
        )

    def _twin(self, key: Key) -> Key:
        fresh = self._entries.movable[self._twins_know :]
        self._twins_know += len(fresh)
        for earlier in fresh:
            if digest := digest_of_arguments(earlier, self._as_it_was):
                self._twins[earlier[0], digest] = earlier
        return self._twins.get((key[0], self._as_it_is.of(key[1:])), ()) if self._twins else ()

    def _is_unchanged(self, key: Key) -> bool:
        if (known := self._unchanged.get(key)) is None:
            known = self._unchanged[key] = self._comes_out_the_same(key)
        return known

    def _comes_out_the_same(self, key: Key) -> bool:
        earlier = self._entries.get(key)
        if earlier is None:  # It nested too deeply.
            return False
        if earlier.value is ABSENT or bytes in map(type, key[1:2]):
            return self._carry(key)[0] is _Fate.SAME
        value = self._asked_again(key)
        return value is earlier.value or bool(value == earlier.value)

    def _asked_again(self, key: Key) -> Any:
        try:
            return self._present.recall(key)
        except UserError:
            raise
        except Exception:  # The fact that asked may be ready for this error.
            return ABSENT

    def _carry(self, key: Key) -> _Carried:
        """Brings a fact over to the present project. It runs none whose arguments are not plain."""
        if known := self._carried.get(key):
            return known
        entry = self._entries.get(key)
        if entry is None:
            return _CHANGED
        can_ask = is_plain(key) and not TRAITS[key[0]].is_movable
        fate, inputs = _Fate.CHANGED, tuple[Key, ...]()
        if entry.inputs is not None:
            fate, inputs = self._carry_all(entry.inputs, _Fate.SAME if can_ask else _Fate.MOVED)
        carried = _CHANGED
        if fate is _Fate.SAME:
            self._present.entries.take(key, entry)
            carried = fate, key
        elif can_ask:
            carried = self._compare(key, entry)
        elif fate is _Fate.MOVED:
            carried = fate, anonymous()
            self._present.entries[carried[1]] = Entry(ABSENT, inputs)
        self._carried[key] = carried
        return carried

    def _carry_all(self, keys: tuple[Key, ...], allowed: _Fate) -> tuple[_Fate, tuple[Key, ...]]:
        """It stops at the first that is worse, since the fact may not ask for the rest."""
        worst, carried = _Fate.SAME, []
        for key in keys:
            fate, present = self._carried.get(key) or self._carry(key)
            if fate > allowed:
                return _Fate.CHANGED, ()
            if fate:
                worst = fate
            carried.append(present)
        return worst, tuple(carried)

    def _compare(self, key: Key, entry: Entry) -> _Carried:
        path, present = path_in(key), key
        try:
            if TRAITS[key[0]].takes_span:
                present = (key[0], path, *self._forward(*key[1:4]), *key[4:])
            if (value := self._asked_again(present)) is ABSENT:
                return _CHANGED
            if entry.value is ABSENT:
                is_same = self._as_it_was.of(value, path) == entry.digest
            else:
                is_same = value is entry.value or bool(value == entry.value)
            if is_same and present == key:
                return _Fate.SAME, key
            earlier = (
                entry.digest if entry.value is ABSENT else self._as_it_was.of(entry.value, path)
            )
            return (_Fate.MOVED, present) if self._as_it_is.of(value, path) == earlier else _CHANGED
        except (UnmappedError, UndigestibleError):
            return _CHANGED


def digest_of_arguments(key: Key, digests: Digests) -> bytes:
    """Empty if there is none. A key that came from another process holds nothing else."""
    try:
        return key[1] if type(key[1]) is bytes else digests.of(key[1:])
    except UndigestibleError:
        return b""
