"""Lowers the expressions and assignment targets of Python."""

from collections.abc import Callable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, text_of
from checkyourself.languages.ir import ANYTHING, NULL, Node, Op, awaited, negated

_COMPARISONS = {"==": "==", "is": "==", "!=": "==", "is not": "==", "in": "in", "not in": "in"}


def expression(node: Syntax | None) -> Node:
    if node is None:
        return NULL
    lower = _LOWER.get(node.type)
    return lower(node) if lower else ANYTHING


def field(node: Syntax, name: str) -> Node:
    return expression(node.child_by_field_name(name))


def _string(node: Syntax) -> Node:
    pieces = tuple(
        field(part, "expression") if part.type == "interpolation" else Node(Op.TEXT, text_of(part))
        for part in node.named_children[1:-1]
    )
    if len(pieces) == 1 and pieces[0].op is Op.TEXT:
        return pieces[0]
    return Node(Op.TEMPLATE, "", pieces)


def _inner(node: Syntax) -> Node:
    return expression(next(iter(children(node)), None))


def _all(op: Op) -> Callable[[Syntax], Node]:
    return lambda node: Node(op, "", tuple(map(expression, children(node))))


def _attribute(node: Syntax) -> Node:
    return Node(Op.MEMBER, text_of(node.child_by_field_name("attribute")), (field(node, "object"),))


def _subscript(node: Syntax) -> Node:
    keys = map(expression, node.children_by_field_name("subscript"))
    return Node(Op.INDEX, "", (field(node, "value"), *keys))


def _generic(node: Syntax) -> Node:
    name, parameters = children(node)
    return Node(Op.INDEX, "", (expression(name), *map(expression, children(parameters))))


def _call(node: Syntax) -> Node:
    given = node.child_by_field_name("arguments")
    listed = [given] if given and given.type == "generator_expression" else children(given)
    named = ("keyword_argument", "dictionary_splat")
    arguments = [expression(part) for part in listed if part.type not in named]
    if keywords := tuple(expression(part) for part in listed if part.type in named):
        arguments.append(Node(Op.OBJECT, "keywords", keywords))
    return Node(Op.CALL, "", (field(node, "function"), *arguments), node.start_byte, node.end_byte)


def _keyword(node: Syntax) -> Node:
    return Node(Op.FIELD, text_of(node.child_by_field_name("name")), (field(node, "value"),))


def _pair(node: Syntax) -> Node:
    key = field(node, "key")
    return Node(Op.FIELD, key.text if key.op is Op.TEXT else "[]", (field(node, "value"),))


def _comprehension(node: Syntax) -> Node:
    """The list of one item, made after each loop variable is bound to an item of its own."""
    steps = []
    for clause in children(node)[1:]:
        if clause.type == "for_in_clause":
            item = Node(Op.INDEX, "", (field(clause, "right"), ANYTHING))
            steps.append(Node(Op.DECLARE, "", (field(clause, "left"), item)))
    body = field(node, "body")
    item = body.parts[0] if body.op is Op.FIELD else body
    return Node(Op.LIST, "each", (Node(Op.BLOCK, "", (*steps, item)),))


def _boolean(node: Syntax) -> Node:
    op = Op.AND if text_of(node.child_by_field_name("operator")) == "and" else Op.OR
    return Node(op, "", (field(node, "left"), field(node, "right")))


def _comparison(node: Syntax) -> Node:
    operator = " ".join(text_of(node.child_by_field_name("operators")).split())
    operands = tuple(map(expression, children(node)[:2]))
    test = Node(
        Op.COMPARE,
        _COMPARISONS.get(operator, operator[:1]),
        operands,
        node.start_byte,
        node.end_byte,
    )
    return negated(test) if operator in ("!=", "is not", "not in") else test


def _arithmetic(node: Syntax) -> Node:
    operator = text_of(node.child_by_field_name("operator")).removesuffix("=")
    return Node(Op.ARITHMETIC, operator, (field(node, "left"), field(node, "right")))


def _conditional(node: Syntax) -> Node:
    parts = tuple(map(expression, children(node)))
    if len(parts) != 3:
        return ANYTHING
    return Node(Op.CHOICE, "", (parts[1], parts[0], parts[2]), node.start_byte)


def _assignment(node: Syntax) -> Node:
    value = _arithmetic(node) if node.type == "augmented_assignment" else field(node, "right")
    return Node(Op.ASSIGN, "", (field(node, "left"), value), node.start_byte, node.end_byte)


def _each(kinds: str, lower: Callable[[Syntax], Node]) -> dict[str, Callable[[Syntax], Node]]:
    return dict.fromkeys(kinds.split(), lower)


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **_each("true false integer float", lambda node: Node(Op.LITERAL, text_of(node).lower())),
    **_each("parenthesized_expression type decorator as_pattern_target union_type", _inner),
    **_each("list tuple set expression_list pattern_list tuple_pattern", _all(Op.LIST)),
    **_each("list_splat dictionary_splat list_splat_pattern", _all(Op.SPREAD)),
    **_each("list_comprehension set_comprehension dictionary_comprehension", _comprehension),
    **_each("assignment augmented_assignment", _assignment),
    "generator_expression": _comprehension,
    "identifier": lambda node: Node(Op.NAME, text_of(node)),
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
    "not_operator": lambda node: negated(field(node, "argument")),
    "unary_operator": _all(Op.OTHER),
    "boolean_operator": _boolean,
    "comparison_operator": _comparison,
    "binary_operator": _arithmetic,
    "conditional_expression": _conditional,
    "named_expression": lambda n: Node(Op.ASSIGN, "", (field(n, "name"), field(n, "value"))),
    "yield": lambda node: Node(Op.RETURN, "yield", (_inner(node),)),
    "lambda": lambda node: Node(Op.FUNCTION, "", (), node.start_byte, node.end_byte),
}
