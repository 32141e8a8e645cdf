"""A node of the IR together with the way down to it, so that code can be read in any direction.

A cursor lowers only the functions and values that it enters. It holds the project, so a fact
returns plain data and never a cursor.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar, cast

from checkyourself.languages.ir import NULL, Node, Op, Parameter
from checkyourself.languages.lowered import class_at, expression_at, function_at, module_at
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate

T = TypeVar("T")


class File(NamedTuple):
    project: Project
    path: str
    # What was worked out about its nodes. Each entry holds its node, so that the id stays taken.
    notes: dict[Hashable, tuple[Node, Any]]


class Cursor:
    """Its parts are the node's, with three differences.

    A function's are a LIST of its parameters' patterns, its body, and any annotations and
    decorators. A class's are its bases, its decorators and its body. A node that only defers or
    marks another is passed over.
    """

    __slots__ = ("file", "index", "node", "op", "parent", "text")

    def __init__(self, file: File, node: Node, parent: "Cursor | None", index: int = 0) -> None:
        self.file, self.node, self.parent, self.index = file, node, parent, index
        self.op, self.text = node.op, node.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cursor) and self.node is other.node

    def __hash__(self) -> int:
        return id(self.node)

    @property
    def project(self) -> Project:
        return self.file.project

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def start(self) -> int:
        return self.span[0]

    @property
    def span(self) -> tuple[int, int]:
        return _extent(self.node)

    @property
    def location(self) -> Location:
        return locate(self.path, self.project.text(self.path), *self.span)

    @property
    def source(self) -> str:
        """The code as it is written, for quoting. Judge the nodes: this holds comments."""
        return self.project.text(self.path)[slice(*self.span)].decode(errors="replace")

    @property
    def parts(self) -> list["Cursor"]:
        return [self._enter(node, index) for index, node in enumerate(self._nodes())]

    def part(self, index: int) -> "Cursor":
        nodes = self._nodes()
        return self._enter(nodes[index], index % len(nodes))

    def is_part(self, op: Op, index: int | None = None) -> bool:
        """Whether its parent is of this kind, and holds it at this position if one is given."""
        return self.parent is not None and self.parent.op is op and index in (None, self.index)

    def holder(self, *ops: Op) -> "Cursor | None":
        """Its parent, if that is of one of these kinds."""
        return self.parent if self.parent and self.parent.op in ops else None

    def ancestors(self) -> Iterator["Cursor"]:
        above = self.parent
        while above:
            yield above
            above = above.parent

    def around(self, *ops: Op) -> "Cursor | None":
        """The nearest ancestor of one of these kinds."""
        return next((above for above in self.ancestors() if above.op in ops), None)

    def holds(self, inner: "Cursor") -> bool:
        return self == inner or self in inner.ancestors()

    def walk(self, *closed: Op) -> Iterator["Cursor"]:
        """Itself and all below it, in order, without entering what is below of a `closed` kind."""
        yield self
        pending, blocks = self.parts[::-1], set()
        while pending:
            cursor = pending.pop()
            if cursor.op is Op.BLOCK:  # The cases of a switch share the code that they run into.
                if cursor in blocks:
                    continue
                blocks.add(cursor)
            yield cursor
            if cursor.op not in closed:
                pending += cursor.parts[::-1]

    def at(self, start: int, end: int) -> "Cursor | None":
        """The innermost node, from this one down, whose text holds the span."""
        order, starts, ends = self.noted(_layout)
        position = bisect_right(starts, start) - 1
        while position >= 0 and ends[position] >= end:
            part = self._nodes()[order[position]]
            may_hold = end <= part.end or not part.end
            if found := self.part(order[position]).at(start, end) if may_hold else None:
                return found
            position -= 1
        return self if self.node.start <= start and end <= self.node.end else None

    def naming(self, name: str) -> "Cursor":
        """A use of a name in this scope that stands for no text, such as one in a template."""
        return Cursor(self.file, Node(Op.NAME, name), self, 1)

    def noted(self, work: Callable[["Cursor"], T]) -> T:
        """Works something out once for this node. The result may hold no cursor."""
        key = work, id(self.node)
        if key not in self.file.notes:
            self.file.notes[key] = self.node, work(self)
        return cast(T, self.file.notes[key][1])

    def _nodes(self) -> tuple[Node, ...]:
        return self.noted(_opened) if self.op in (Op.FUNCTION, Op.CLASS) else self.node.parts

    def _enter(self, node: Node, index: int) -> "Cursor":
        while True:
            if node.op is Op.LATER:
                node = expression_at(self.project, self.path, node.start, node.end)
            elif node.text and node.op in (Op.BLOCK, Op.OTHER) and _is_mark(node):
                node = node.parts[0]
            else:
                return Cursor(self.file, node, self, index)


def root_of(project: Project, path: str) -> Cursor:
    """A BLOCK of the file's statements. It has none if the file holds no code."""
    key = File, project.version(path)
    known = cast(tuple[Node, dict[Hashable, Any]] | None, project.contents.trees.get(key))
    if known is None:
        module = module_at(project, path)
        known = Node(Op.BLOCK, "", (*module.hoisted, *module.body)), {}
        project.contents.trees.put(key, known, len(project.text(path)) // 8)
    return Cursor(File(project, path, known[1]), known[0], None)


def cursor_of(project: Project, path: str, node: Node) -> Cursor | None:
    """The cursor at one of the file's nodes."""
    found = root_of(project, path).at(node.start, node.end) if node.end else None
    while found and (outer := found.holder(Op.ELEMENT, Op.NOT)) and outer.span == found.span:
        found = outer
    return found


def _is_mark(node: Node) -> bool:
    return len(node.parts) == 1 and node.text not in ("global", "-")


def _opened(cursor: Cursor) -> tuple[Node, ...]:
    place = cursor.project, cursor.path, cursor.node.start, cursor.node.end
    if cursor.op is Op.CLASS:
        code = class_at(*place)
        decorators = () if cursor.is_part(Op.DECORATED) else code.decorators
        return *code.bases, *decorators, *code.body
    function = function_at(*place)
    marks = (m for p in function.parameters for m in (p.annotation or NULL, *p.decorators))
    patterns = Node(Op.LIST, "", tuple(map(_pattern, function.parameters)))
    return patterns, function.body, *(mark for mark in marks if mark.parts)


def _pattern(parameter: Parameter) -> Node:
    if parameter.default:
        return Node(Op.DEFAULT, "", (parameter.pattern, parameter.default))
    return Node(Op.SPREAD, "", (parameter.pattern,)) if parameter.rest else parameter.pattern


def _layout(cursor: Cursor) -> tuple[list[int], list[int], list[int]]:
    """The parts in the order of the text, where each starts, and how far any reaches by then."""
    extents = [_extent(node) for node in cursor._nodes()]
    if cursor.op is Op.DECLARE and cursor.node.parts[1].op is Op.CLASS:
        extents[1] = cursor.span  # Its decorators may stand before its `export`.
    # Of two that start together the shorter is tried first, as the target of `a += b`.
    order = sorted(range(len(extents)), key=lambda at: (extents[at][0], -extents[at][1]))
    ends = accumulate((extents[at][1] for at in order), max)
    return order, [extents[at][0] for at in order], list(ends)


def _extent(node: Node) -> tuple[int, int]:
    """A node's span or, if it has none, that of its parts."""
    if node.end or not node.parts:
        return node.start, node.end
    spans = [span for span in map(_extent, node.parts) if span[1]] or [(0, 0)]
    return min(start for start, _ in spans), max(end for _, end in spans)
