"""Lowers the expressions and patterns of JavaScript and TypeScript."""

from collections.abc import Callable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, text_of
from checkyourself.languages.ir import ANYTHING, NULL, Node, Op, awaited, negated

FUNCTIONS = frozenset(
    "arrow_function function_expression function_declaration generator_function "
    "generator_function_declaration method_definition".split()
)
CLASSES = frozenset(("class", "class_declaration", "abstract_class_declaration"))
_COMPARISONS = {"===": "==", "==": "==", "in": "in", "instanceof": "instanceof"}


def expression(node: Syntax | None) -> Node:
    if node is None:
        return NULL
    lower = _LOWER.get(node.type)
    return lower(node) if lower else ANYTHING


def definition(node: Syntax) -> Node:
    op = Op.CLASS if node.type in CLASSES else Op.FUNCTION
    return Node(op, text_of(node.child_by_field_name("name")), (), node.start_byte, node.end_byte)


def key_of(node: Syntax | None) -> str:
    return text_of(node).strip("\"'")


def _field(node: Syntax, name: str) -> Node:
    return expression(node.child_by_field_name(name))


def _name(node: Syntax) -> Node:
    return Node(Op.NAME, text_of(node))


def _string(node: Syntax) -> Node:
    return Node(Op.TEXT, text_of(node)[1:-1].replace("\\\\", "\\"))


def _template(node: Syntax) -> Node:
    pieces = (
        _inner(piece) if piece.type == "template_substitution" else Node(Op.TEXT, text_of(piece))
        for piece in node.named_children
    )
    return Node(Op.TEMPLATE, "", tuple(pieces))


def _inner(node: Syntax) -> Node:
    inner = node.named_child(0) if node.named_child_count else None
    while inner is not None and inner.is_extra:
        inner = inner.next_named_sibling
    return expression(inner)


def _last(node: Syntax) -> Node:
    return expression(children(node)[-1])


def _member(node: Syntax) -> Node:
    op = Op.SAFE_MEMBER if node.child_by_field_name("optional_chain") else Op.MEMBER
    return Node(op, text_of(node.child_by_field_name("property")), (_field(node, "object"),))


def _subscript(node: Syntax) -> Node:
    return Node(Op.INDEX, "", (_field(node, "object"), _field(node, "index")))


def _call(node: Syntax) -> Node:
    callee, given = _field(node, "function"), node.child_by_field_name("arguments")
    if given is not None and given.type == "template_string":
        return Node(Op.CALL, "tag", (callee, _template(given)), node.start_byte, node.end_byte)
    arguments = tuple(map(expression, children(given)))
    loads = callee.op is Op.NAME and callee.text in ("require", "import")
    if loads and arguments and arguments[0].op is Op.TEXT:
        return Node(Op.IMPORT, arguments[0].text)
    return Node(Op.CALL, "", (callee, *arguments), node.start_byte, node.end_byte)


def _new(node: Syntax) -> Node:
    arguments = map(expression, children(node.child_by_field_name("arguments")))
    parts = (_field(node, "constructor"), *arguments)
    return Node(Op.CALL, "new", parts, node.start_byte, node.end_byte)


def _object(node: Syntax) -> Node:
    return Node(Op.OBJECT, "", tuple(map(_property, children(node))))


def _property(node: Syntax) -> Node:
    kind = node.type
    if kind in ("pair", "pair_pattern"):
        return Node(Op.FIELD, key_of(node.child_by_field_name("key")), (_field(node, "value"),))
    if kind in ("spread_element", "rest_pattern"):
        return _spread(node)
    if kind == "object_assignment_pattern":
        return Node(Op.FIELD, text_of(node.child_by_field_name("left")), (_default(node),))
    value = definition(node) if kind == "method_definition" else _name(node)
    return Node(Op.FIELD, value.text, (value,))


def _spread(node: Syntax) -> Node:
    return Node(Op.SPREAD, "", (_inner(node),))


def _default(node: Syntax) -> Node:
    return Node(Op.DEFAULT, "", (_field(node, "left"), _field(node, "right")))


def _list(node: Syntax) -> Node:
    return Node(Op.LIST, "", tuple(map(expression, children(node))))


def _unary(node: Syntax) -> Node:
    operator, operand = text_of(node.child_by_field_name("operator")), _field(node, "argument")
    if operator == "delete":
        return Node(Op.ASSIGN, "", (operand, NULL), node.start_byte, node.end_byte)
    if operator == "!":
        return negated(operand)
    return (
        Node(Op.CALL, "", (Node(Op.NAME, "typeof"), operand))
        if operator == "typeof"
        else Node(Op.OTHER, "", (operand,))
    )


def _binary(node: Syntax) -> Node:
    operands = _field(node, "left"), _field(node, "right")
    return _operation(text_of(node.child_by_field_name("operator")), operands, node)


def _operation(operator: str, operands: tuple[Node, Node], node: Syntax) -> Node:
    if operator in ("&&", "||", "??"):
        return Node(Op.AND if operator == "&&" else Op.OR, "", operands)
    span = node.start_byte, node.end_byte
    if operator in ("!==", "!="):
        return negated(Node(Op.COMPARE, "==", operands, *span))
    if operator in _COMPARISONS or operator in ("<", ">", "<=", ">="):
        return Node(Op.COMPARE, _COMPARISONS.get(operator, operator[0]), operands, *span)
    return Node(Op.ARITHMETIC, operator, operands)


def _ternary(node: Syntax) -> Node:
    names = ("condition", "consequence", "alternative")
    return Node(Op.CHOICE, "", tuple(_field(node, name) for name in names), node.start_byte)


def _assignment(node: Syntax) -> Node:
    target, value = _field(node, "left"), _field(node, "right")
    if operator := text_of(node.child_by_field_name("operator")):
        value = _operation(operator[:-1], (target, value), node)
    return Node(Op.ASSIGN, "", (target, value), node.start_byte, node.end_byte)


def _update(node: Syntax) -> Node:
    return Node(Op.ASSIGN, "", (_field(node, "argument"), ANYTHING), node.start_byte, node.end_byte)


def _each(kinds: str, lower: Callable[[Syntax], Node]) -> dict[str, Callable[[Syntax], Node]]:
    return dict.fromkeys(kinds.split(), lower)


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys(FUNCTIONS | CLASSES, definition),
    **_each("identifier type_identifier this super import", _name),
    **_each("shorthand_property_identifier shorthand_property_identifier_pattern", _name),
    **_each("true false number", lambda node: Node(Op.LITERAL, text_of(node))),
    **_each("null undefined", lambda _: NULL),
    **_each("parenthesized_expression non_null_expression", _inner),
    **_each("as_expression satisfies_expression yield_expression decorator", _inner),
    **_each("type_annotation generic_type instantiation_expression union_type", _inner),
    **_each("type_assertion sequence_expression", _last),
    **_each("assignment_expression augmented_assignment_expression", _assignment),
    **_each("object object_pattern", _object),
    **_each("array array_pattern", _list),
    **_each("spread_element rest_pattern", _spread),
    "meta_property": lambda _: Node(Op.NAME, "import.meta"),
    "await_expression": lambda node: awaited(_inner(node)),
    "string": _string,
    "template_string": _template,
    "regex": lambda node: Node(Op.PATTERN, text_of(node.child_by_field_name("pattern"))),
    "member_expression": _member,
    "subscript_expression": _subscript,
    "call_expression": _call,
    "new_expression": _new,
    "assignment_pattern": _default,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "ternary_expression": _ternary,
    "update_expression": _update,
}
