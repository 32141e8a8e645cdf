"""Makes valid code that a grammar rejects parse, by masking bytes. Offsets never change.

Masks shape the tree and nothing else: a node's text is still the code as it was written. A mask
that could hide code is only a guess, and stays only if the tree that it gives confirms it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node, Parser

from checkyourself.project.regex import Regex

Span = tuple[int, int]

_MAX_ROUNDS = 16
_LINE_END = Regex(rb"\n")


class Mask(NamedTuple):
    start: int
    end: int
    # What the parser sees there. Spaces fill the rest.
    text: bytes
    # The types of the nodes, from the smallest outwards, that the mask must turn out to be in.
    # Each entry lists alternatives.
    lands_in: tuple[str, ...]
    # Where to look for them, if not at the mask's start.
    witness: int | None = None


class Dialect(NamedTuple):
    """What repairing a language's code, and cutting it into statements, has to know."""

    # Masks that are right wherever they apply.
    respell: Callable[[bytes], bytes]
    # Masks that may help between two offsets, given the tree so far.
    guesses: Callable[[bytes, Node, Span], Iterable[Mask]]
    # The nodes that the grammar accepted, and may have taken for something else.
    misread: Callable[[bytes, Node, Span], Iterable[Node]]
    # The types of the nodes that hold statements.
    blocks: tuple[str, ...]
    # The end of a line that opens a block, and the start of the line that must close it.
    opens: Regex[bytes]
    closes: bytes
    # The start of a line that goes on with the statement above it.
    continues: Regex[bytes]
    comment: bytes
    # What lets indented statements be parsed by themselves.
    preamble: bytes


def repair(parser: Parser, dialect: Dialect, code: bytes) -> tuple[bytes, Node]:
    """The masked code and its tree, which has errors only where no mask helped."""
    root = parser.parse(code).root_node
    if root.has_error and (respelled := dialect.respell(code)) != code:
        code, root = respelled, parser.parse(respelled).root_node
    tried: set[Mask] = set()
    for _ in range(_MAX_ROUNDS):
        masks = _innermost(mask for mask in _guesses(dialect, code, root) if mask not in tried)
        if not masks:
            break
        trial = parser.parse(masked(code, masks)).root_node
        kept = [mask for mask in masks if _is_confirmed(trial, mask)]
        tried.update(masks)
        if kept:
            code = masked(code, kept)
            root = trial if kept == masks else parser.parse(code).root_node
    return code, root


def needs_repair(dialect: Dialect, code: bytes, root: Node) -> bool:
    return root.has_error or any(dialect.misread(code, root, root.byte_range))


def masked(code: bytes, masks: Iterable[Mask]) -> bytes:
    result = bytearray(code)
    for mask in masks:
        result[mask.start : mask.end] = mask.text.ljust(mask.end - mask.start)
    return bytes(result)


def as_name(start: int, end: int, *lands_in: str) -> Mask:
    return Mask(start, end, b"_" * (end - start), lands_in)


def _guesses(dialect: Dialect, code: bytes, root: Node) -> Iterator[Mask]:
    """Those that touch a line with an error. They may start as far back as its statement does."""
    troubled = [*_errors(dialect, root)]
    troubled += ((n.start_byte, n) for n in dialect.misread(code, root, root.byte_range))
    if not troubled:
        return
    starts = [0, *(found.end() for found in _LINE_END.finditer(code)), len(code) + 1]

    def lines_of(node: Node) -> Span:
        first, last = (bisect_right(starts, at) for at in node.byte_range)
        return starts[first - 1], starts[last] - 1

    lines = _merged(lines_of(node) for _, node in troubled)
    for span in _merged((min(since, lines_of(n)[0]), lines_of(n)[1]) for since, n in troubled):
        for mask in dialect.guesses(code, root, span):
            index = bisect_right(lines, mask.end, key=lambda line: line[0])
            if index and mask.start <= lines[index - 1][1]:
                yield mask


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _errors(dialect: Dialect, root: Node) -> Iterator[tuple[int, Node]]:
    """Each error, after the start of the statement before its own, which it may have cut short."""
    waiting = [(root.start_byte, root)] if root.has_error else []
    while waiting:
        since, node = waiting.pop()
        children = node.children
        if node.is_error or not any(child.has_error for child in children):
            yield since, node
            continue
        for before, child in zip([node, *children], children, strict=False):
            if child.has_error:
                waiting.append((before.start_byte if node.type in dialect.blocks else since, child))


def _innermost(masks: Iterable[Mask]) -> list[Mask]:
    chosen: list[Mask] = []
    for mask in sorted(masks, key=lambda mask: (mask.end, -mask.start)):
        if not chosen or mask.start >= chosen[-1].end:
            chosen.append(mask)
    return chosen


def _is_confirmed(root: Node, mask: Mask) -> bool:
    at = mask.start if mask.witness is None else mask.witness
    node = root.named_descendant_for_byte_range(at, at + 1)
    for types in mask.lands_in:
        if node is None or node.type not in types.split():
            return False
        node = node.parent
    return True
