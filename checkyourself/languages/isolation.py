"""Confines a syntax error to its statement.

A parser's own recovery may swallow the rest of a file, so statements are told apart by their
indentation, and each is parsed by itself. One that still fails is masked as unreadable.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node, Parser

from checkyourself.languages.repair import Dialect, Mask, Span, masked, repair
from checkyourself.project.regex import Regex

# Fills an unreadable statement. No UTF-8 text holds this byte.
UNREADABLE = b"\xff"

_UNREADABLE_RUN = Regex(UNREADABLE + b"+")
_LINE = Regex(rb"(?m)^([ \t]*+)\S.*")
_DECORATOR = Regex(rb"@[\w$(](?!.*\bclass\b.*\{$)")
_CASE = Regex(rb"(?:case\b.*|default\s*):")
_MAX_DEPTH = 24
_MAX_STRAY_LINES = 3


class _Line(NamedTuple):
    start: int
    indent: int
    text: bytes


def isolate(parser: Parser, dialect: Dialect, code: bytes) -> bytes:
    """The code, masked so that `parseable` of it has no error."""
    result = _Isolation(parser, dialect).statements(code, 0)
    # Statements that parse by themselves need not fit together.
    for is_last_resort in (False, True):
        repaired, root = repair(parser, dialect, parseable(result))
        broken = [root] if is_last_resort else root.children
        spans = (*unreadable_spans(result), *(n.byte_range for n in broken if n.has_error))
        result = masked(repaired, (Mask(s, e, UNREADABLE * (e - s), ()) for s, e in spans))
        if not root.has_error:
            break
    return result


def parseable(code: bytes) -> bytes:
    """The code with a name in place of each unreadable statement."""
    result = bytearray(code)
    for start, end in unreadable_spans(code):
        result[start:end] = b"_" * (end - start - 1) + (b";" if end - start > 1 else b"_")
    return bytes(result)


def unreadable_spans(code: bytes) -> tuple[Span, ...]:
    return tuple(run.span() for run in _UNREADABLE_RUN.finditer(code))


class _Isolation(NamedTuple):
    parser: Parser
    dialect: Dialect

    def statements(self, code: bytes, depth: int) -> bytes:
        """Masks whole lines that hold a sequence of statements."""
        lead = self.dialect.preamble if code.lstrip(b"\n")[:1].isspace() and depth else b""
        code = lead + code
        repaired, root = repair(self.parser, self.dialect, code)
        if root.has_error:
            lines = [line for line in self._lines(repaired, root) if line.start >= len(lead)]
            cuts = [len(lead), *self._cuts(lines, root), len(code)]
            if depth >= _MAX_DEPTH or not lines:
                repaired = _unreadable(code, len(lead))
            elif len(cuts) > 2:
                return b"".join(self.statements(code[a:b], depth + 1) for a, b in pairwise(cuts))
            else:
                repaired = (
                    self._within(code, lines, depth)
                    or self._before_stray_line(code, lines)
                    or self._left_out(code, lines)
                )
        return repaired[len(lead) :]

    def _lines(self, code: bytes, root: Node) -> Iterator[_Line]:
        """Those that start with code: not with a comment, nor in the middle of a string."""
        for line in _LINE.finditer(code):
            text, at = line[0].strip(), line.end(1)
            node = root.named_descendant_for_byte_range(at, at + 1)
            kind = node.type if node and (node.start_byte < at or node.type == "string_end") else ""
            is_text = "string" in kind or kind == "comment"
            is_comment = text.startswith(self.dialect.comment) or (
                node and node.type == "comment" and node.end_byte >= at + len(text)
            )
            if not is_text and not is_comment:
                yield _Line(line.start(), len(line[1]), text)

    def _cuts(self, lines: list[_Line], root: Node) -> Iterator[int]:
        """Where each statement but the first starts."""
        indent = lines[0].indent if lines else 0
        is_decorated = False
        for above, line in pairwise(lines):
            if above.indent <= indent and not self.dialect.continues.match(above.text):
                is_decorated = bool(_DECORATOR.match(above.text))
            if line.indent > indent or is_decorated or self.dialect.continues.match(line.text):
                continue
            if not _is_inside_statement(root, line):
                yield line.start

    def _within(self, code: bytes, lines: list[_Line], depth: int) -> bytes | None:
        """One statement with the errors in its blocks isolated. None if it has one of its own."""
        blocks = list(self._blocks(lines, len(code)))
        for _ in range(_MAX_DEPTH):
            stubs = [_stub(inner[0], end) for inner, end in blocks]
            skeleton, root = repair(self.parser, self.dialect, masked(code, stubs))
            if not blocks or root.has_error:
                return None
            holds = [self._is_statement(root, inner[0]) for inner, _ in blocks]
            if all(holds):
                bodies = (
                    stub._replace(text=self.statements(code[stub.start : stub.end], depth + 1))
                    for stub in stubs
                )
                return masked(skeleton, bodies)
            # The braces of an object or a class hold no statement, but those inside them may.
            blocks = [
                found
                for block, is_block in zip(blocks, holds, strict=True)
                for found in ((block,) if is_block else self._blocks(*block))
            ]
        return None

    def _before_stray_line(self, code: bytes, lines: list[_Line]) -> bytes | None:
        """A whole statement, and after it what only seemed to go on with it, such as a `}`."""
        outer = [line for line in lines[1:] if line.indent <= lines[0].indent]
        for line in reversed(outer[-_MAX_STRAY_LINES:]):
            repaired, root = repair(self.parser, self.dialect, code[: line.start])
            if not root.has_error and not line.text.startswith(b"{"):
                rest = self._left_out(code, lines[lines.index(line) :])
                return repaired + rest[line.start :]
        return None

    def _left_out(self, code: bytes, lines: list[_Line]) -> bytes:
        """The code with these lines unreadable. The comments below them stay."""
        end = lines[-1].start + lines[-1].indent + len(lines[-1].text)
        below = self.parser.parse(code[end:]).root_node
        if below.has_error or any(node.type != "comment" for node in below.children):
            end = len(code)
        return _unreadable(code[:end], lines[0].start) + code[end:]

    def _blocks(self, lines: list[_Line], end: int) -> Iterator[tuple[list[_Line], int]]:
        """The outermost runs of lines that are indented below an opening line, with their ends."""
        first = 1
        while first < len(lines):
            above, line, after = lines[first - 1], lines[first], first + 1
            if self.dialect.opens.search(above.text) and not _CASE.match(line.text):
                while after < len(lines) and lines[after].indent >= line.indent:
                    after += 1
                closer = lines[after] if after < len(lines) else _Line(end, 0, b"")
                is_empty = self.dialect.continues.match(line.text)
                if closer.text.startswith(self.dialect.closes) and not is_empty:
                    yield lines[first:after], closer.start
                    after += 1
                else:
                    after = first + 1
            first = after

    def _is_statement(self, root: Node, line: _Line) -> bool:
        at = line.start + line.indent
        name = root.named_descendant_for_byte_range(at, at + 1)
        return bool(name and name.parent and name.parent.type == "expression_statement")


def _is_inside_statement(root: Node, line: _Line) -> bool:
    """Whether the line is in the middle of a statement that has no error, however indented."""
    node = root.descendant_for_byte_range(line.start - 1, line.start + line.indent + 1)
    while node and not node.has_error:
        if node.type.endswith(("statement", "declaration", "definition")):
            return True
        node = node.parent
    return False


def _stub(first: _Line, end: int) -> Mask:
    """One name in place of a block's lines."""
    text = (b" " * first.indent + b"_").ljust(end - first.start - 1) + b"\n"
    return Mask(first.start, end, text[: end - first.start], ())


def _unreadable(code: bytes, start: int) -> bytes:
    start, end = len(code) - len(code[start:].lstrip()), len(code.rstrip())
    return code[:start] + UNREADABLE * (end - start) + code[end:]
