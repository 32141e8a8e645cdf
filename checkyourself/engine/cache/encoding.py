"""A graph of facts as JSON. Reading it builds tuples, sets and enums' members, and calls nothing.

Values are rows of one table, so that what they share is stored once. A row is a number, a text
that may be stored as it is, or a kind followed by the rows of its parts.
"""

import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Container, Hashable, Sequence
from enum import Enum
from functools import partial
from typing import Any

from checkyourself.engine.cache.anchors import WORD, Anchor, Reader, Source
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project, key_of, layout_of
from checkyourself.project.reuse.entries import ABSENT, TRAITS
from checkyourself.project.reuse.graph import Vertex
from checkyourself.project.reuse.structure import rebuilt

_LAYOUT = TRAITS[key_of(layout_of)[0]].name
_WORD, _TEXT, _DICT, _BYTES = "word", "text", "dict", "bytes"


class _UnkeptError(Exception):
    pass


def encoded(vertices: Sequence[Vertex], project: Project) -> dict[str, Any]:
    table, facts = _Table(project.snapshot.files), []
    for name, arguments, value, inputs, digest in vertices:
        given = arguments[0].hex() if arguments and type(arguments[0]) is bytes else arguments
        row = None if value is ABSENT else table.row_if_kept(value)
        facts.append((name, given, row, inputs, digest.hex()))
    parsed = (one.arguments[0] for one in vertices if one.name == _LAYOUT)
    source = Source(project, dict.fromkeys((*parsed, *table.named)))
    rows = table.anchored(source)
    return {"keys": source.locked_keys(), "kinds": list(table.kinds), "rows": rows, "facts": facts}


def decoded(document: dict[str, Any], sides: Sequence[Project]) -> list[Vertex]:
    """A value is absent if none of the sides still has one of its words."""
    values, vertices = _values(document, Reader(sides, document["keys"])), []
    for name, arguments, row, inputs, digest in document["facts"]:
        given = (bytes.fromhex(arguments),) if type(arguments) is str else _tupled(arguments)
        value = ABSENT if row is None else values[row]
        vertices.append(Vertex(name, given, value, inputs, bytes.fromhex(digest)))
    return vertices


def _tupled(items: list[Any]) -> tuple[Any, ...]:
    return tuple([_tupled(item) if type(item) is list else item for item in items])


class _Table:
    def __init__(self, paths: Container[str]) -> None:
        self.kinds: dict[str, int] = {}
        # The files that the values name. Their words may come from those.
        self.named: list[str] = []
        self._paths = paths
        self._rows: list[Any] = []
        # The graph holds every value that is asked for, so no id is used twice.
        self._by_id: dict[int, int] = {}
        self._by_content: dict[Hashable, int] = {}

    def anchored(self, source: Source) -> list[Any]:
        """The rows, with each of the project's words as its places."""

        def placed(word: bytes) -> object:
            anchor = source.anchor(word)
            return {_WORD: anchor} if anchor else word.decode(errors="surrogatepass")

        return [placed(row) if type(row) is bytes else row for row in self._rows]

    def row_if_kept(self, value: Any) -> int | None:
        """None for one that is or holds a secret. The rows of its other parts are never read."""
        try:
            return self.row(value)
        except _UnkeptError:
            return None

    def row(self, value: Any) -> int:
        row = self._by_id.get(id(value))
        if row is None:
            row = self._by_id[id(value)] = self._new(value)
        return row

    def _new(self, value: Any) -> int:
        kind: type = type(value)
        if kind is str:
            return self._by_content.get((str, value)) or self._text(value)
        if value is None or kind in (int, bool):
            return self._add((kind, value), value)
        if isinstance(value, Enum):
            return self._of(_name(kind), [self._add((None, value.name), value.name)])
        if kind is bytes:  # A file's layout.
            return self._of(_BYTES, [self._add((bytes, value), b64encode(value).decode())])
        if kind is dict:
            return self._of(_DICT, [self.row(part) for item in value.items() for part in item])
        if not isinstance(value, tuple | frozenset) or (kind is Finding and _has_secret(value)):
            raise _UnkeptError
        return self._of(_name(kind), list(map(self.row, value)))

    def _text(self, text: str) -> int:
        if text in self._paths:
            self.named.append(text)
            return self._add((str, text), text)
        parts = WORD.split(text.encode(errors="surrogatepass"))
        rows = [self._piece(part, place % 2 == 1) for place, part in enumerate(parts) if part]
        row = self._by_content[str, text] = rows[0] if len(rows) == 1 else self._of(_TEXT, rows)
        return row

    def _piece(self, piece: bytes, is_word: bool) -> int:
        return self._add(piece, piece if is_word else piece.decode())

    def _of(self, kind: str, parts: list[int]) -> int:
        row = (self.kinds.setdefault(kind, len(self.kinds)), *parts)
        return self._add(row, row)

    def _add(self, content: Hashable, row: object) -> int:
        position = self._by_content.setdefault(content, len(self._rows))
        if position == len(self._rows):
            self._rows.append(row)
        return position


def _has_secret(finding: Any) -> bool:
    return bool(finding.secret or finding.hides or finding.memory_key)


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _values(document: dict[str, Any], reader: Reader) -> list[Any]:
    makers, values, lost = list(map(_maker, document["kinds"])), list[Any](), set[int]()
    for row in document["rows"]:
        value = row
        if type(row) is list:
            parts = row[1:]
            is_lost = lost and not lost.isdisjoint(parts)
            value = ABSENT if is_lost else makers[row[0]]([values[part] for part in parts])
        elif type(row) is dict:
            word = reader.word(Anchor._make(row[_WORD]))
            value = ABSENT if word is None else word.decode(errors="surrogatepass")
        if value is ABSENT:
            lost.add(len(values))
        values.append(value)
    return values


def _maker(name: str) -> Callable[[list[Any]], Any]:
    """No module is imported, and no class is called."""
    if name == _TEXT:
        return "".join
    if name == _BYTES:
        return lambda parts: b64decode(parts[0])
    if name == _DICT:
        return lambda parts: dict(zip(parts[::2], parts[1::2], strict=True))
    module, _, attribute = name.partition(":")
    kind = vars(sys.modules[module])[attribute]
    if issubclass(kind, Enum):
        return lambda parts: kind.__members__[parts[0]]
    return partial(rebuilt, kind)
