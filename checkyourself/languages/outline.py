"""Parses a script in parts: its outline first, and a long function only when it is asked for.

Following a call needs one function of a module that may hold hundreds. In formatted code a
top-level function runs from its first line to the next lone `}` in the first column, so it can be
set aside without parsing. If the outline then has an error, the whole file is parsed instead.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple, cast

from tree_sitter import Node, Tree

from checkyourself.languages.common import is_unreadable
from checkyourself.languages.repair import Span
from checkyourself.languages.syntax import Code, code_of, is_sound, parse, parse_mended, parse_spans
from checkyourself.project.facts import Project, layout_of
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_SHORTEST_FILE = 4000
_SHORTEST_FUNCTION = 400
_START = Regex(
    rb"\n(?:export (?:default )?)?(?:((?:async )?function \w+)[(<]"
    rb"|const \w+ = (async \(|\([^\n]{0,200} => \{\n))"
)
# Every line of a function's signature and body is indented, or closes a bracket.
_END = Regex(rb"\n(?:\};?\n|[^\s)}\]>])")


class _Part(NamedTuple):
    start: int
    end: int
    # What stands for it in the outline, before its closing brace.
    stub: bytes


class Outline:
    def __init__(
        self, code: Code, parts: list[_Part], tree: Tree, unreadable: tuple[Span, ...] = ()
    ) -> None:
        self._unreadable = unreadable
        self._code = code
        self._parts = parts
        self._trees: dict[_Part, tuple[Tree, tuple[Span, ...]]] = {}
        # Every function that was set aside is here with its own span and an empty body.
        self.root = tree.root_node

    def node_at(self, start: int, end: int) -> Node | None:
        """The smallest named node around a span, parsed in full."""
        index = bisect_right(self._parts, start, key=lambda part: part.start) - 1
        is_inside = index >= 0 and end <= self._parts[index].end
        root = self._parsed(self._parts[index])[0].root_node if is_inside else self.root
        return root.named_descendant_for_byte_range(start, end)

    def unreadable(self) -> tuple[Span, ...]:
        """The statements with a syntax error. This parses every function."""
        return (*self._unreadable, *(at for part in self._parts for at in self._parsed(part)[1]))

    def unreadable_around(self, start: int, end: int) -> Span | None:
        """The statement with a syntax error that holds a span."""
        node = self.node_at(start, end)
        statement = node.parent if node and node.type == "identifier" else node
        return statement.byte_range if statement and is_unreadable(statement) else None

    def _parsed(self, part: _Part) -> tuple[Tree, tuple[Span, ...]]:
        if part not in self._trees:
            self._trees[part] = parse_mended(self._code, (part.start, part.end))
        return self._trees[part]


def outline_of(project: Project, path: str) -> Outline | None:
    """None if the file is absent, a bundle or in another language."""
    key = Outline, project.version(path)
    layout_of(project, path)
    outline = cast(Outline | None, project.contents.trees.get(key))
    if outline is None and (outline := _in_parts(project, path)):
        project.contents.trees.put(key, outline, len(project.text(path)) // 4)
    if outline is None and (source := parse(project, path)):
        outline = Outline(Code(source.text, ""), [], source.tree, source.unreadable)
        project.contents.trees.put(key, outline, len(source.text) // 4)
    return outline


def _in_parts(project: Project, path: str) -> Outline | None:
    if not path.endswith(SCRIPT) or len(project.text(path)) < _SHORTEST_FILE:
        return None
    code = code_of(project, path)
    parts = list(_parts(code.text)) if code else []
    if not code or not parts:
        return None
    stubbed, spans, position = bytearray(code.text), list[Span](), 0
    for part in parts:
        opened = part.start + len(part.stub)
        stubbed[part.start : opened] = part.stub
        spans.append((position, opened))
        position = part.end - 1
    outline = code._replace(text=bytes(stubbed))
    tree = parse_spans(outline, [*spans, (position, len(stubbed))])
    return Outline(code, parts, tree) if is_sound(outline, tree) else None


def _parts(code: bytes) -> Iterator[_Part]:
    for header in _START.finditer(code):
        start = header.start(1 if header[1] else 2)
        end = _END.search(code, start)
        if end and end[0].startswith(b"\n}") and end.start() - start > _SHORTEST_FUNCTION:
            yield _Part(start, end.start() + 2, header[1] + b"(){" if header[1] else b"()=>{")
