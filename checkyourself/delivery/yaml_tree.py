"""YAML as a tree that knows its lines, within bounds that a hostile file cannot pass.

The tree is composed here from libyaml's events. PyYAML's own composer recurses in C, so deep
nesting would end the process, and it leaves the expansion of aliases to its caller.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from checkyourself.model.finding import Location
from checkyourself.project.regex import Regex

_TEMPLATE = "it is a template (Helm or Jinja). Render it, and scan the result"
_MAX_DEPTH = 100
# What aliases may repeat, in characters: this much, and as much again for each 10 KB of text.
_REPEAT_ALLOWANCE = 500_000
_TEMPLATE_MARK = Regex(r"(?m)(?:^[ -]*|: +)(?:\{[{%]|<%)", linear=True)


class NotUnderstood(Exception):
    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.line = cause, line


class Yaml(NamedTuple):
    """A node. Every scalar is text. Asking a node for a shape that it lacks gives an empty one."""

    value: "str | list[Yaml] | dict[str, Yaml] | None" = None
    # The line of its key, if it has one.
    line: int = 0

    def get(self, *keys: str) -> "Yaml":
        node = self
        for key in keys:
            node = node.entries.get(key, ABSENT)
        return node

    @property
    def present(self) -> bool:
        return self.value is not None

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes", "on")

    @property
    def items(self) -> "list[Yaml]":
        return self.value if isinstance(self.value, list) else []

    @property
    def entries(self) -> "dict[str, Yaml]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def names(self) -> list[str]:
        """A scalar, the scalars of a list or the keys of a mapping."""
        return [*self.entries] or [node.text for node in self.items or [self] if node.text]

    def texts(self) -> Iterator[str]:
        """Every scalar in it."""
        yield self.text
        for child in (*self.items, *self.entries.values()):
            yield from child.texts()

    def at(self, path: str) -> Location:
        return Location.of_line(path, self.line or 1)


ABSENT = Yaml()


def compose(text: str, first_line: int = 1) -> list[Yaml]:
    """The documents in the text. Raises NotUnderstood."""
    import yaml

    try:
        events = yaml.parse(text, Loader=yaml.CSafeLoader)
        return _Composer(events, first_line, len(text)).documents()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it holds a control character"
        cause = _TEMPLATE if _TEMPLATE_MARK.search(text) else f"it is not valid YAML ({problem})"
        raise NotUnderstood(cause, first_line + mark.line if mark else 0) from None


class _Composer:
    def __init__(self, events: Iterator[Any], first_line: int, length: int) -> None:
        self._events = events
        self._first_line = first_line
        # Each anchor with its expanded size. None while its node is still being read.
        self._anchors: dict[str, tuple[Yaml, int] | None] = {}
        self._size = 0
        self._limit = _REPEAT_ALLOWANCE * (1 + length // 10_000)

    def documents(self) -> list[Yaml]:
        starts = (event for event in self._events if _kind(event) == "DocumentStartEvent")
        return [self._node(next(self._events), 0) for _ in starts]

    def _node(self, event: Any, depth: int) -> Yaml:
        kind, line = _kind(event), self._first_line + event.start_mark.line
        if kind == "AliasEvent":
            return self._alias(event.anchor, line)
        if depth > _MAX_DEPTH:
            raise NotUnderstood(f"it nests more than {_MAX_DEPTH} levels deep", line)
        if event.anchor:
            self._anchors[event.anchor] = None
        size_before = self._size
        self._size += 8
        if kind == "ScalarEvent":
            self._size += len(event.value)
            node = Yaml(event.value, line)
        elif kind == "SequenceStartEvent":
            node = Yaml(self._children(depth), line)
        else:
            node = Yaml(_mapping(self._children(depth)), line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before
        return node

    def _children(self, depth: int) -> list[Yaml]:
        children = []
        while not _kind(event := next(self._events)).endswith("EndEvent"):
            children.append(self._node(event, depth + 1))
        return children

    def _alias(self, name: str, line: int) -> Yaml:
        anchored = self._anchors.get(name)
        if anchored is None:
            fault = "refers to itself" if name in self._anchors else "has no anchor"
            raise NotUnderstood(f"an alias {fault}", line)
        node, size = anchored
        self._size += size
        if self._size > self._limit:
            raise NotUnderstood("its aliases expand too far", line)
        return node


def _kind(event: object) -> str:
    return type(event).__name__


def _mapping(children: list[Yaml]) -> dict[str, Yaml]:
    own: dict[str, Yaml] = {}
    merged: dict[str, Yaml] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):  # `{{ name }}` is a mapping with a mapping for a key.
            raise NotUnderstood(_TEMPLATE, key.line)
        if key.value == "<<":
            for source in reversed(value.items or [value]):
                merged.update(source.entries)
        else:
            is_alias = value.line < key.line
            own[key.value] = value if is_alias else Yaml(value.value, key.line)
    return merged | own if merged else own
