"""Walks any fact's value: to take its digest, or to move the spans in it.

A span is a named tuple's `start` and `end`, in the file of the nearest `path` around it, or a plain
tuple of those three.
"""

import marshal
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, partial
from hashlib import blake2b
from types import FunctionType
from typing import Any, NamedTuple

from checkyourself.project.regex import Regex

Move = Callable[[str, int, int], tuple[int, int]]
_ATOMS = frozenset((str, int, bool, bytes, float, type(None)))
_NO_CYCLE = 2**62


class UndigestibleError(Exception):
    """It holds something whose content cannot be seen, such as a parser's own tree."""


class _Places(NamedTuple):
    """The positions of a named tuple's fields, or -1."""

    path: int
    start: int


@cache
def _places(kind: type) -> _Places:
    names: tuple[str, ...] = getattr(kind, "_fields", ())
    start = names.index("start") if "start" in names else -1
    is_span = start >= 0 and names[start + 1 : start + 2] == ("end",)
    return _Places(names.index("path") if "path" in names else -1, start if is_span else -1)


def _with_spans(value: tuple[Any, ...], path: str, move: Move) -> tuple[list[Any], str]:
    """A tuple's items with its own span moved, and the file that they lie in."""
    items = list(value)
    if type(value) is tuple:
        if len(items) == 3 and (type(items[0]), type(items[1]), type(items[2])) == (str, int, int):
            items[1:] = move(*value)
        return items, path
    own, start = _places(type(value))
    path = items[own] if own >= 0 and type(items[own]) is str else path
    if start >= 0 and type(items[start]) is type(items[start + 1]) is int:
        items[start : start + 2] = move(path, items[start], items[start + 1])
    return items, path


def _unmoved(_: str, start: int, end: int) -> tuple[int, int]:
    return start, end


class Digests:
    """Equal digests mean equal content, in any process, once `move` is applied to the spans."""

    def __init__(self, move: Move = _unmoved) -> None:
        self._move = move
        # Each value is held beside its digest, so that its id is not given to another.
        self._known: dict[tuple[int, str], tuple[bytes, object]] = {}
        # The objects that are being walked, by depth, and the outermost that was met again.
        self._open: dict[int, int] = {}
        self._cycle = _NO_CYCLE

    def of(self, value: object, path: str = "") -> bytes:
        self._open, self._cycle = {}, _NO_CYCLE
        return self._digest((value,), path)

    def _digest(self, value: Any, path: str) -> bytes:
        if known := self._known.get((id(value), path)):
            return known[0]
        kind: type = type(value)
        parts: list[Any]
        depth, outer = len(self._open), self._cycle
        if (places := _places(kind)).start >= 0 > places.path:
            parts, inside = [marshal.dumps(self._tree(value, places.start, path), 2)], path
        elif isinstance(value, tuple):
            parts, inside = _with_spans(value, path, self._move)
        elif isinstance(value, Enum):
            parts, inside = [value.name], path
        elif id(value) in self._open:
            self._cycle = min(outer, self._open[id(value)])
            return b"%d" % (depth - self._open[id(value)])
        else:
            parts, inside, self._open[id(value)] = _parts_of(value), path, depth
        self._cycle = _NO_CYCLE
        parts = [part if type(part) in _ATOMS else [self._digest(part, inside)] for part in parts]
        if isinstance(value, set | frozenset):
            parts.sort(key=repr)
        self._open.pop(id(value), None)
        digest = blake2b(marshal.dumps((kind.__name__, parts), 2), digest_size=12).digest()
        if self._cycle >= depth:
            self._known[id(value), path], self._cycle = (digest, value), _NO_CYCLE
        self._cycle = min(self._cycle, outer)
        return digest

    def _tree(self, node: tuple[Any, ...], start: int, path: str) -> list[Any]:
        """Most of what is walked is syntax, so its nodes are not hashed one by one."""
        kind, parts = type(node), list(node)
        if type(node[start]) is type(node[start + 1]) is int:
            parts[start : start + 2] = self._move(path, node[start], node[start + 1])
        for place, part in enumerate(node):
            if type(part) is tuple and (not part or type(part[0]) is type(part[-1]) is kind):
                parts[place] = [self._tree(child, start, path) for child in part]
            elif type(part) not in _ATOMS:
                parts[place] = int(part) if isinstance(part, int) else self._digest(part, path)
        return parts


def _parts_of(value: Any) -> list[Any]:
    kind: type = type(value)
    if isinstance(value, list | set | frozenset):
        return list(value)
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, type):
        return [value.__module__, value.__qualname__]
    if is_dataclass(value):
        return [getattr(value, name) for name in _field_names(kind)]
    if isinstance(value, FunctionType):
        code, cells = value.__code__, [cell.cell_contents for cell in value.__closure__ or ()]
        place = value.__module__, code.co_qualname, code.co_firstlineno, code.co_code
        return [*place, value.__defaults__, *cells]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, Regex):
        return [value.pattern]
    raise UndigestibleError(type(value).__name__)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


class Relocation:
    """Moves the spans in values that are made of tuples and frozen sets. It copies no more than it
    must, so what they shared stays shared.
    """

    def __init__(self, move: Move) -> None:
        self._move = move
        self._known: dict[int, tuple[Any, Any]] = {}

    def of(self, value: Any) -> Any:
        if known := self._known.get(id(value)):
            return known[0]
        if not isinstance(value, tuple | frozenset):
            return value
        parts = _with_spans(value, "", self._move)[0] if isinstance(value, tuple) else value
        moved = [part if type(part) in _ATOMS else self.of(part) for part in parts]
        copy = value if moved == list(value) else rebuilt(type(value), moved)
        self._known[id(value)] = copy, value
        return copy


def rebuilt(kind: type[Any], parts: list[Any]) -> Any:
    """A tuple or a frozen set of any class, made without that class's own code."""
    base: Any = tuple if issubclass(kind, tuple) else frozenset
    return base.__new__(kind, parts)
