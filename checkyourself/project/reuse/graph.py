"""A project's facts as plain data that another process can reuse.

It holds what each fact rests on, but few values. Of the others there is a digest, which tells
whether a fact came out the same.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from checkyourself.project.reuse.earlier import digest_of_arguments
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
from checkyourself.project.reuse.structure import Digests, UndigestibleError


class Vertex(NamedTuple):
    # The fact's name. Empty if it cannot be asked for.
    name: str
    arguments: tuple[Any, ...]
    value: Any
    # Their positions in the graph, all before this one.
    inputs: tuple[int, ...] | None
    digest: bytes


def exported(
    entries: Entries, roots: Iterable[Key], may_name: Callable[[Key], bool] = lambda _: True
) -> list[Vertex]:
    """The facts that these rest on. A key that it may not name becomes anonymous."""
    export = _Export(entries, may_name)
    for key in roots:
        export.position(key)
    return export.vertices


def imported(vertices: Iterable[Vertex]) -> Entries:
    functions = {traits.name: function for function, traits in TRAITS.items()}
    entries, keys = Entries(), list[Key]()
    for name, arguments, value, inputs, digest in vertices:
        function = functions.get(name)
        keys.append((function, *arguments) if function else anonymous())
        asked = None if inputs is None else tuple([keys[position] for position in inputs])
        entries.put(keys[-1], Entry(value if function else ABSENT, asked, digest))
    return entries


class _Export:
    def __init__(self, entries: Entries, may_name: Callable[[Key], bool]) -> None:
        self.vertices: list[Vertex] = []
        self._entries, self._may_name = entries, may_name
        self._digests = Digests()
        # None for a fact of which nobody could tell later whether it still holds.
        self._positions: dict[Key, int | None] = {}
        self._anonymous: dict[tuple[int, ...], int] = {}

    def position(self, key: Key) -> int | None:
        if key not in self._positions:
            entry = self._entries.get(key)
            self._positions[key] = self._add(key, entry) if entry else None
        return self._positions[key]

    def _add(self, key: Key, entry: Entry) -> int | None:
        inputs: Any = entry.inputs and tuple(dict.fromkeys(map(self.position, entry.inputs)))
        inputs = None if inputs is None or None in inputs else inputs
        if vertex := self._named(key, entry, inputs):
            self.vertices.append(vertex)
            return len(self.vertices) - 1
        if inputs is None or len(inputs) == 1:
            return inputs and int(inputs[0])
        if inputs not in self._anonymous:
            self._anonymous[inputs] = len(self.vertices)
            self.vertices.append(Vertex("", (), ABSENT, inputs, b""))
        return self._anonymous[inputs]

    def _named(self, key: Key, entry: Entry, inputs: tuple[int, ...] | None) -> Vertex | None:
        if key[0] is None:
            return None
        traits, value = TRAITS[key[0]], entry.value
        if traits.is_movable:
            digest = digest_of_arguments(key, self._digests)
            return Vertex(traits.name, (digest,), value, inputs, b"") if digest else None
        if not (is_plain(key) and self._may_name(key)):
            return None
        if value is not ABSENT and (traits.is_kept or _is_blank(value)):
            return Vertex(traits.name, key[1:], value, inputs, b"")
        digest = entry.digest
        try:
            if not digest and value is not ABSENT:
                digest = self._digests.of(value, path_in(key))
        except UndigestibleError:
            return None
        return Vertex(traits.name, key[1:], ABSENT, inputs, digest)


def _is_blank(value: object) -> bool:
    """Most facts about a file find nothing in it. Such a value is always kept."""
    kind = type(value)
    return value is None or kind is bool or (kind in (tuple, frozenset, dict, str) and not value)
