"""Parses a script in parts: its outline first, and a long function only when it is asked for.

Following a call needs one function of a module that may hold hundreds. In formatted code a
top-level function runs from its first line to the next lone `}` in the first column, so it can be
set aside without parsing. If the outline then has an error, the whole file is parsed instead.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple, cast

from tree_sitter import Node, Tree

from checkyourself.languages.syntax import Span, code_of, parse, parse_spans
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_SHORTEST_FILE = 4000
_SHORTEST_FUNCTION = 400
_START = Regex(
    rb"\n(?:export (?:default )?)?(?:((?:async )?function (\w+))[(<]"
    rb"|const (\w+) = (async \(|\([^\n]{0,200} => \{\n))"
)
# Every line of a function's signature and body is indented, or closes a bracket.
_END = Regex(rb"\n(?:\};?\n|[^\s)}\]>])")


class _Part(NamedTuple):
    start: int
    end: int
    name: str
    # What stands for it in the outline, before its closing brace.
    stub: bytes


class Outline:
    def __init__(self, path: str, code: bytes, parts: list[_Part], tree: Tree) -> None:
        self._path = path
        self._code = code
        self._parts = parts
        self._trees: dict[_Part, Tree] = {}
        # Every function that was set aside is here with its own span and an empty body.
        self.root = tree.root_node

    def node_at(self, start: int, end: int) -> Node | None:
        """The smallest named node around a span, parsed in full."""
        index = bisect_right(self._parts, start, key=lambda part: part.start) - 1
        is_inside = index >= 0 and end <= self._parts[index].end
        root = self._root_of(self._parts[index]) if is_inside else self.root
        return root.named_descendant_for_byte_range(start, end)

    def server_roots(self) -> Iterator[Node]:
        """The outline and every function but the components, which answer no request."""
        yield self.root
        for part in self._parts:
            if part.name.isupper() or not part.name[0].isupper():
                yield self._root_of(part)

    def _root_of(self, part: _Part) -> Node:
        if part not in self._trees:
            self._trees[part] = parse_spans(self._path, self._code, [(part.start, part.end)])
        return self._trees[part].root_node


def outline_of(project: Project, path: str) -> Outline | None:
    """None if the file is absent, minified or in another language."""
    key = Outline, project.version(path)
    outline = cast(Outline | None, project.contents.trees.get(key))
    if outline is None and (outline := _in_parts(project, path)):
        project.contents.trees.put(key, outline, len(project.text(path)) // 4)
    if outline is None and (source := parse(project, path)):
        return Outline(path, source.text, [], source.tree)
    return outline


def _in_parts(project: Project, path: str) -> Outline | None:
    if not path.endswith(SCRIPT) or len(project.text(path)) < _SHORTEST_FILE:
        return None
    code = code_of(project, path) or b""
    parts = list(_parts(code))
    if not parts:
        return None
    stubbed, spans, position = bytearray(code), list[Span](), 0
    for part in parts:
        opened = part.start + len(part.stub)
        stubbed[part.start : opened] = part.stub
        spans.append((position, opened))
        position = part.end - 1
    tree = parse_spans(path, bytes(stubbed), [*spans, (position, len(code))])
    return None if tree.root_node.has_error else Outline(path, code, parts, tree)


def _parts(code: bytes) -> Iterator[_Part]:
    for header in _START.finditer(code):
        start = header.start(1 if header[1] else 4)
        end = _END.search(code, start)
        if end and end[0].startswith(b"\n}") and end.start() - start > _SHORTEST_FUNCTION:
            name = (header[2] or header[3]).decode()
            yield _Part(start, end.start() + 2, name, header[1] + b"(){" if header[1] else b"()=>{")
