"""Lowers the expressions and assignment targets of Python."""

from collections.abc import Callable
from functools import reduce

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, spanning, text_of
from checkyourself.languages.ir import ANYTHING, NULL, Node, Op, awaited, block, negated

_COMPARISONS = {"==": "==", "is": "==", "!=": "==", "is not": "==", "in": "in", "not in": "in"}


def expression(node: Syntax | None) -> Node:
    if node is None:
        return NULL
    return _LOWER.get(node.type, _other)(node)


def _other(node: Syntax) -> Node:
    """Syntax with no meaning of its own here, such as a slice."""
    if not node.named_child_count:
        return ANYTHING
    return _all(Op.UNREADABLE if node.is_error else Op.OTHER)(node)


def field(node: Syntax, name: str) -> Node:
    return expression(node.child_by_field_name(name))


def _string(node: Syntax) -> Node:
    pieces = tuple(map(_piece, node.named_children[1:-1]))
    if len(pieces) == 1 and pieces[0].op is Op.TEXT:
        return spanning(node, Op.TEXT, pieces[0].text)
    return spanning(node, Op.TEMPLATE, "", pieces)


def _piece(node: Syntax) -> Node:
    if node.type != "interpolation":
        return spanning(node, Op.TEXT, text_of(node))
    widths = children(node.child_by_field_name("format_specifier"))
    value = field(node, "expression")
    return block(*(field(width, "expression") for width in widths), value) if widths else value


def _inner(node: Syntax) -> Node:
    return expression(next(iter(children(node)), None))


def _all(op: Op) -> Callable[[Syntax], Node]:
    return lambda node: spanning(node, op, "", tuple(map(expression, children(node))))


def _unary(node: Syntax) -> Node:
    is_minus = node.children[0].type == "-"
    return _all(Op.OTHER)(node)._replace(text="-" if is_minus else "")


def _attribute(node: Syntax) -> Node:
    attribute = text_of(node.child_by_field_name("attribute"))
    return spanning(node, Op.MEMBER, attribute, (field(node, "object"),))


def _subscript(node: Syntax) -> Node:
    keys = map(expression, node.children_by_field_name("subscript"))
    return spanning(node, Op.INDEX, "", (field(node, "value"), *keys))


def _generic(node: Syntax) -> Node:
    name, parameters = children(node)
    return spanning(node, Op.INDEX, "", (expression(name), *map(expression, children(parameters))))


def _call(node: Syntax) -> Node:
    given = node.child_by_field_name("arguments")
    listed = [given] if given and given.type == "generator_expression" else children(given)
    named = ("keyword_argument", "dictionary_splat")
    arguments = [expression(part) for part in listed if part.type not in named]
    if keywords := tuple(expression(part) for part in listed if part.type in named):
        arguments.append(Node(Op.OBJECT, "keywords", keywords))
    return spanning(node, Op.CALL, "", (field(node, "function"), *arguments))


def _keyword(node: Syntax) -> Node:
    key = text_of(node.child_by_field_name("name"))
    return spanning(node, Op.FIELD, key, (field(node, "value"),))


def _pair(node: Syntax) -> Node:
    key, value = field(node, "key"), field(node, "value")
    if key.op is Op.TEXT:
        return spanning(node, Op.FIELD, key.text, (value,))
    return spanning(node, Op.FIELD, "[]", (value, key))


def _comprehension(node: Syntax) -> Node:
    """The list of one item, made after each loop variable is bound to an item of its own."""
    body = field(node, "body")
    item = block(*body.parts[::-1]) if body.op is Op.FIELD else block(body)
    for clause in reversed(children(node)[1:]):
        if clause.type == "for_in_clause":
            sources = tuple(map(expression, children(clause)[1:]))
            source = sources[0] if len(sources) == 1 else Node(Op.LIST, "", sources)
            each = field(clause, "left"), Node(Op.INDEX, "", (source, ANYTHING))
            item = block(spanning(clause, Op.DECLARE, "", each), *item.parts)
        else:
            item = block(Node(Op.CHOICE, "", (_inner(clause), item, NULL)))
    return spanning(node, Op.LIST, "each", (item,))


def _boolean(node: Syntax) -> Node:
    op = Op.AND if text_of(node.child_by_field_name("operator")) == "and" else Op.OR
    return spanning(node, op, "", (field(node, "left"), field(node, "right")))


def _comparison(node: Syntax) -> Node:
    """`a < b < c` is `a < b and b < c`."""
    operands, tests = tuple(map(expression, children(node))), []
    for at, written in enumerate(node.children_by_field_name("operators")[: len(operands) - 1]):
        operator = written.type
        kind = _COMPARISONS.get(operator, operator)
        test = spanning(node, Op.COMPARE, kind, operands[at : at + 2])
        tests.append(negated(test) if operator in ("!=", "is not", "not in") else test)
    return reduce(lambda *both: spanning(node, Op.AND, "", both), tests) if tests else _other(node)


def _arithmetic(node: Syntax) -> Node:
    operator = text_of(node.child_by_field_name("operator")).removesuffix("=")
    return spanning(node, Op.ARITHMETIC, operator, (field(node, "left"), field(node, "right")))


def _conditional(node: Syntax) -> Node:
    parts = tuple(map(expression, children(node)))
    if len(parts) != 3:
        return spanning(node, Op.OTHER, "", parts)
    return spanning(node, Op.CHOICE, "", (parts[1], parts[0], parts[2]))


def _assignment(node: Syntax) -> Node:
    value = _arithmetic(node) if node.type == "augmented_assignment" else field(node, "right")
    return spanning(node, Op.ASSIGN, "", (field(node, "left"), value))


def _each(kinds: str, lower: Callable[[Syntax], Node]) -> dict[str, Callable[[Syntax], Node]]:
    return dict.fromkeys(kinds.split(), lower)


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **_each("true false integer float", lambda n: spanning(n, Op.LITERAL, text_of(n).lower())),
    **_each("parenthesized_expression type decorator as_pattern_target union_type", _inner),
    **_each(
        "list tuple set expression_list pattern_list tuple_pattern list_pattern", _all(Op.LIST)
    ),
    **_each("list_splat dictionary_splat list_splat_pattern", _all(Op.SPREAD)),
    **_each("list_comprehension set_comprehension dictionary_comprehension", _comprehension),
    **_each("assignment augmented_assignment", _assignment),
    "generator_expression": _comprehension,
    "identifier": lambda node: spanning(node, Op.NAME, text_of(node)),
    "none": lambda _: NULL,
    "await": lambda node: awaited(_inner(node)),
    "string": _string,
    "concatenated_string": _all(Op.TEMPLATE),
    "attribute": _attribute,
    "subscript": _subscript,
    "generic_type": _generic,
    "call": _call,
    "keyword_argument": _keyword,
    "dictionary": _all(Op.OBJECT),
    "pair": _pair,
    "not_operator": _all(Op.NOT),
    "unary_operator": _unary,
    "boolean_operator": _boolean,
    "comparison_operator": _comparison,
    "binary_operator": _arithmetic,
    "conditional_expression": _conditional,
    "named_expression": _all(Op.ASSIGN),
    "yield": lambda node: spanning(node, Op.RETURN, "yield", (_inner(node),)),
    "lambda": lambda node: spanning(node, Op.FUNCTION),
}
