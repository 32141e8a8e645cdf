"""Finds names in a file's IR. A search of the text only tells which parts are worth lowering."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from checkyourself.dataflow import patterns
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import instance_of, items_of, unresolved
from checkyourself.dataflow.state import Frame, Interpreter, Mode
from checkyourself.dataflow.values import Class, Closure, Value
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import ANYTHING, Node, Op
from checkyourself.languages.lowered import class_at, expression_at, function_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_MEMBERS = (Op.MEMBER, Op.SAFE_MEMBER)


class Found(NamedTuple):
    """A name, an attribute, an object's field or a string, with the nodes around it."""

    path: str
    node: Node
    # Outermost first.
    above: tuple[Node, ...]

    @property
    def call(self) -> Node | None:
        """The call of it, if it is called."""
        parent = self.above[-1] if self.above else ANYTHING
        return parent if parent.op is Op.CALL and parent.parts[0] is self.node else None

    @property
    def site(self) -> Site:
        return site_in(self.path, self.call or self.node, self.node.text)

    def inside(self, *ops: Op) -> list[Node]:
        return [node for node in self.above if node.op in ops]


def site_in(path: str, node: Node, name: str = "") -> Site:
    return Site(path, node.start, node.end, name)


def search(
    project: Project, keywords: Keywords, suffixes: tuple[str, ...], pattern: Regex[bytes]
) -> Iterator[Found]:
    """As `find`, in each shipped file that has one of the keywords."""
    for path in shipped(project, project.containing(keywords, suffixes)):
        yield from find(project, path, pattern)


@fact
def find(project: Project, path: str, pattern: Regex[bytes]) -> tuple[Found, ...]:
    """What the pattern's last group that took part in a match stands for, outside comments."""
    spans = [match.span(match.lastindex or 0) for match in pattern.finditer(project.text(path))]
    if not spans:
        return ()
    offsets, module = [start for start, _ in spans], module_at(project, path)
    starts, ends = set(offsets), {end for _, end in spans}
    found: dict[tuple[Op, int, int], Found] = {}
    waiting: list[tuple[Node, tuple[Node, ...]]] = [(n, ()) for n in module.body + module.hoisted]
    while waiting:
        node, above = waiting.pop()
        at = bisect_left(offsets, node.start)
        is_hit = not node.end or (at < len(offsets) and offsets[at] < node.end)
        if not is_hit and node.op is not Op.CLASS:  # Its decorators may lie before its span.
            continue
        if node.op is Op.LATER:
            waiting.append((expression_at(project, path, node.start, node.end), above))
            continue
        if (
            (node.op in (Op.NAME, *_MEMBERS) and node.end in ends)
            or (node.op is Op.FIELD and node.start in starts)
            or (node.op is Op.TEXT and node.start + 1 in starts)
        ):
            found.setdefault((node.op, node.start, node.end), Found(path, node, above))
        inner = (*above, node)
        waiting += ((part, inner) for part in _parts(project, path, node))
    return tuple(sorted(found.values(), key=lambda one: one.node.end))


def _parts(project: Project, path: str, node: Node) -> tuple[Node, ...]:
    if node.op is Op.FUNCTION:
        code = function_at(project, path, node.start, node.end)
        return *(p.default for p in code.parameters if p.default), code.body
    if node.op is Op.CLASS:
        kind = class_at(project, path, node.start, node.end)
        return *kind.decorators, *kind.body
    return node.parts


def root_of(node: Node) -> Node:
    """What a chain of calls and attributes starts from."""
    while node.op in (Op.CALL, *_MEMBERS):
        node = node.parts[0]
    return node


def scope_at(
    project: Project, found: Found, mode: Mode = Mode.SETUP, given: Value | None = None
) -> Interpreter:
    """An interpreter that knows the variables around a place. `given` is each first parameter."""
    interp = program_of(project).start(found.path, mode)
    for node, inner in pairwise((*found.above, found.node)):
        if node.op is Op.CLASS:
            kind = Class(node.text, Closure(site_in(found.path, node, node.text)))
            interp.variables.update(dict.fromkeys(("this", "self"), instance_of(kind)))
        elif node.op is Op.FUNCTION:
            interp.frame.scope.live = False
            interp.frame = Frame(found.path, interp.frame.scope)
            parameters = function_at(project, found.path, node.start, node.end).parameters
            for position, (pattern, *_) in enumerate(parameters):
                if pattern.text != "self":
                    known = None if position else given
                    patterns.bind(interp, pattern, known or unresolved(pattern.text))
        elif node.op is Op.BLOCK:
            for statement in node.parts:
                if statement is inner:
                    break
                is_check = statement.op is Op.IF and mode is not Mode.SETUP
                if is_check or statement.op in (Op.DECLARE, Op.ASSIGN):
                    interp.execute(statement)
                    interp.alive = True
    interp.frame.scope.live = False
    return interp


def items_with_sites(project: Project, site: Site, listed: Value) -> list[tuple[Value, Site]]:
    """The items of a list, each with its own span if the list is written out at `site`."""
    node, items = expression_at(project, *site[:3]), items_of(listed)
    if node.op is not Op.LIST or len(node.parts) != len(items):
        return [(item, site) for item in items]
    return [(item, site_in(site.path, part)) for item, part in zip(items, node.parts, strict=True)]
