"""Lowers the patterns of a `match` to the tests and assignments that they stand for."""

from collections.abc import Iterable, Iterator
from functools import reduce

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, spanning, text_of
from checkyourself.languages.ir import ANYTHING, Node, Op, block, member
from checkyourself.languages.python.expressions import expression

_TRUE = Node(Op.LITERAL, "true")


def case_test(case: Syntax, subject: Node) -> Node:
    patterns = [part for part in children(case) if part.type == "case_pattern"]
    test = _test(patterns[0], subject) if len(patterns) == 1 else _items(patterns, subject)
    guards = map(expression, children(case.child_by_field_name("guard")))
    return _joined(Op.AND, (test, *guards))


def _test(pattern: Syntax, value: Node) -> Node:
    kind, parts = pattern.type, children(pattern)
    if kind == "case_pattern":
        return _test(parts[0], value) if parts else _TRUE
    if kind == "union_pattern":
        return _joined(Op.OR, (_test(part, value) for part in parts))
    if kind == "as_pattern":
        return _joined(Op.AND, (_test(parts[0], value), _capture(parts[-1], value)))
    if kind == "keyword_pattern":
        return _joined(Op.AND, (_test(p, member(value, text_of(parts[0]))) for p in parts[1:]))
    if kind == "class_pattern":
        is_one = spanning(pattern, Op.COMPARE, "instanceof", (value, _constant(parts[0])))
        return _joined(Op.AND, (is_one, *_arguments(parts[1:], value)))
    if kind == "dict_pattern":
        return _joined(Op.AND, (ANYTHING, *_entries(pattern, value)))
    if kind in ("list_pattern", "tuple_pattern"):
        return _items(parts, value)
    if kind == "splat_pattern" or (kind == "dotted_name" and len(parts) == 1):
        return _capture(parts[0], value) if parts else _TRUE
    return spanning(pattern, Op.COMPARE, "==", (value, _constant(pattern)))


def _items(patterns: list[Syntax], value: Node) -> Node:
    """The length is never known to fit."""
    items = (Node(Op.INDEX, "", (value, Node(Op.LITERAL, str(at)))) for at in range(len(patterns)))
    return _joined(Op.AND, (ANYTHING, *map(_test, patterns, items)))


def _arguments(patterns: list[Syntax], value: Node) -> Iterator[Node]:
    for pattern in patterns:
        is_named = any(part.type == "keyword_pattern" for part in children(pattern))
        yield _test(pattern, value if is_named else Node(Op.OTHER, "", (value,)))


def _entries(pattern: Syntax, value: Node) -> Iterator[Node]:
    keys = (key for key in pattern.children_by_field_name("key") if key.is_named)
    for key, inner in zip(keys, pattern.children_by_field_name("value"), strict=False):
        yield _test(inner, Node(Op.INDEX, "", (value, _constant(key))))
    yield from (_test(rest, value) for rest in children(pattern) if rest.type == "splat_pattern")


def _constant(node: Syntax) -> Node:
    if node.type != "dotted_name":
        return expression(node)
    first, *rest = children(node)
    return reduce(member, map(text_of, rest), expression(first))


def _capture(target: Syntax, value: Node) -> Node:
    return block(Node(Op.DECLARE, "", (expression(target), value)), _TRUE)


def _joined(op: Op, tests: Iterable[Node]) -> Node:
    first, *rest = (*tests,) or (_TRUE,)
    return reduce(lambda *both: Node(op, "", both), rest, first)
