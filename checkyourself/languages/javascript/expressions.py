"""Lowers the expressions and patterns of JavaScript and TypeScript."""

from collections.abc import Callable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, spanning, text_of
from checkyourself.languages.ir import ANYTHING, NULL, Node, Op, awaited, negated

FUNCTIONS = frozenset(
    "arrow_function function_expression function_declaration generator_function "
    "generator_function_declaration method_definition".split()
)
CLASSES = frozenset(("class", "class_declaration", "abstract_class_declaration"))
# Longer markup is lowered when it is asked for. Most of a page never is.
_EAGER_MARKUP = 300
_OPERATORS = frozenset((Op.NOT, Op.AND, Op.OR, Op.COMPARE, Op.ARITHMETIC))
_COMPARISONS = {"===": "==", "==": "==", "in": "in", "instanceof": "instanceof"}


def expression(node: Syntax | None) -> Node:
    if node is None:
        return NULL
    return _LOWER.get(node.type, _other)(node)


def leftovers(node: Syntax) -> tuple[Node, ...]:
    return tuple(map(expression, children(node)))


def _other(node: Syntax) -> Node:
    """Syntax with no meaning of its own here. Only a type holds no code."""
    if "type" in node.type or not node.named_child_count:
        return ANYTHING
    return spanning(node, Op.UNREADABLE if node.is_error else Op.OTHER, "", leftovers(node))


def definition(node: Syntax) -> Node:
    op = Op.CLASS if node.type in CLASSES else Op.FUNCTION
    return spanning(node, op, text_of(node.child_by_field_name("name")), ())


def key_of(node: Syntax | None) -> str:
    return text_of(node).strip("\"'")


def _field(node: Syntax, name: str) -> Node:
    return expression(node.child_by_field_name(name))


def _name(node: Syntax) -> Node:
    return spanning(node, Op.NAME, text_of(node))


def _string(node: Syntax) -> Node:
    return spanning(node, Op.TEXT, text_of(node)[1:-1].replace("\\\\", "\\"))


def _template(node: Syntax) -> Node:
    pieces = (
        _inner(piece) if piece.type == "template_substitution" else _text(piece)
        for piece in node.named_children
    )
    return spanning(node, Op.TEMPLATE, "", tuple(pieces))


def _text(node: Syntax) -> Node:
    return spanning(node, Op.TEXT, text_of(node))


def _inner(node: Syntax) -> Node:
    inner = node.named_child(0) if node.named_child_count else None
    while inner is not None and inner.is_extra:
        inner = inner.next_named_sibling
    return expression(inner)


def _last(node: Syntax) -> Node:
    return expression(children(node)[-1])


def _member(node: Syntax) -> Node:
    op = Op.SAFE_MEMBER if node.child_by_field_name("optional_chain") else Op.MEMBER
    attribute = text_of(node.child_by_field_name("property"))
    return _rebound(spanning(node, op, attribute, (_field(node, "object"),)))


def _subscript(node: Syntax) -> Node:
    return _rebound(spanning(node, Op.INDEX, "", (_field(node, "object"), _field(node, "index"))))


def _rebound(suffix: Node) -> Node:
    """tree-sitter-typescript 0.23 reads `a === b!.c` as `(a === b)!.c`.

    Real parentheses would start before the operation does.
    """
    base = suffix.parts[0]
    return (
        _on_last_operand(base, suffix)
        if base.op in _OPERATORS and base.start == suffix.start
        else suffix
    )


def _on_last_operand(operation: Node, suffix: Node) -> Node:
    *others, last = operation.parts
    if last.op in _OPERATORS and last.end == operation.end:
        last = _on_last_operand(last, suffix)
    else:
        last = suffix._replace(parts=(last, *suffix.parts[1:]), start=last.start or suffix.start)
    return operation._replace(parts=(*others, last), end=suffix.end)


def _call(node: Syntax) -> Node:
    function = node.child_by_field_name("function")
    if function and function.type == "await_expression":  # How `await f<T>(x)` is parsed.
        return awaited(_call_of(_inner(function), node))
    return _call_of(expression(function), node)


def _call_of(callee: Node, node: Syntax) -> Node:
    given = node.child_by_field_name("arguments")
    if given is not None and given.type == "template_string":
        return spanning(node, Op.CALL, "tag", (callee, _template(given)))
    arguments = tuple(map(expression, children(given)))
    loads = callee.op is Op.NAME and callee.text in ("require", "import")
    if loads and arguments and arguments[0].op is Op.TEXT:
        return spanning(node, Op.IMPORT, arguments[0].text)
    return _rebound(spanning(node, Op.CALL, "", (callee, *arguments)))


def _new(node: Syntax) -> Node:
    arguments = map(expression, children(node.child_by_field_name("arguments")))
    parts = (_field(node, "constructor"), *arguments)
    return spanning(node, Op.CALL, "new", parts)


def _object(node: Syntax) -> Node:
    return spanning(node, Op.OBJECT, "", tuple(map(_property, children(node))))


def _property(node: Syntax) -> Node:
    kind = node.type
    if kind in ("pair", "pair_pattern"):
        return _keyed(node, node.child_by_field_name("key"), _field(node, "value"))
    if kind in ("spread_element", "rest_pattern"):
        return _spread(node)
    if kind == "object_assignment_pattern":
        return _keyed(node, node.child_by_field_name("left"), _default(node))
    if kind == "method_definition":
        return _keyed(node, node.child_by_field_name("name"), definition(node))
    return _keyed(node, node, expression(node))


def _keyed(node: Syntax, key: Syntax | None, value: Node) -> Node:
    computed = _inner(key) if key and key.type == "computed_property_name" else None
    if computed and computed.op is Op.TEXT:
        return spanning(node, Op.FIELD, computed.text, (value,))
    return spanning(node, Op.FIELD, key_of(key), (value, computed) if computed else (value,))


def _spread(node: Syntax) -> Node:
    return spanning(node, Op.SPREAD, "", (_inner(node),))


def _default(node: Syntax) -> Node:
    return spanning(node, Op.DEFAULT, "", (_field(node, "left"), _field(node, "right")))


def _list(node: Syntax) -> Node:
    """A hole keeps its position, as in `const [, setName] = useState()`."""
    items, filled = [], False
    for part in node.children:
        if part.type == ",":
            items += [] if filled else [NULL]
            filled = False
        elif part.is_named and not part.is_extra:
            items.append(expression(part))
            filled = True
    return spanning(node, Op.LIST, "", tuple(items))


def _element(node: Syntax) -> Node:
    opening, *inside = children(node) if node.type == "jsx_element" else [node]
    tag = opening.child_by_field_name("name")
    is_html = tag is not None and tag.type != "member_expression" and text_of(tag)[:1].islower()
    component = _text(tag) if tag and is_html else expression(tag)
    props = tuple(map(_attribute, opening.children_by_field_name("attribute")))
    parts = (part for part in map(_child, inside) if part not in (NULL, ANYTHING))
    given = spanning(opening, Op.OBJECT, "", props)
    return spanning(node, Op.ELEMENT, text_of(tag), (component, given, *parts))


def _attribute(node: Syntax) -> Node:
    if node.type != "jsx_attribute":
        return _inner(node)
    key, *value = children(node)
    return _keyed(node, key, expression(value[0]) if value else Node(Op.LITERAL, "true"))


def _child(node: Syntax) -> Node:
    if node.type == "jsx_closing_element":
        return NULL
    if node.type == "jsx_text":
        return spanning(node, Op.TEXT, words) if (words := text_of(node).strip()) else NULL
    is_long = node.type == "jsx_element" and node.end_byte - node.start_byte > _EAGER_MARKUP
    return spanning(node, Op.LATER) if is_long else expression(node)


def _unary(node: Syntax) -> Node:
    operator, operand = text_of(node.child_by_field_name("operator")), _field(node, "argument")
    if operator == "delete":
        return spanning(node, Op.ASSIGN, "", (operand, NULL))
    if operator == "!":
        return spanning(node, Op.NOT, "", (operand,))
    if operator == "typeof":
        return spanning(node, Op.CALL, "", (Node(Op.NAME, "typeof"), operand))
    return spanning(node, Op.OTHER, "-" if operator == "-" else "", (operand,))


def _binary(node: Syntax) -> Node:
    operands = _field(node, "left"), _field(node, "right")
    return _operation(text_of(node.child_by_field_name("operator")), operands, node)


def _operation(operator: str, operands: tuple[Node, Node], node: Syntax) -> Node:
    if operator in ("&&", "||", "??"):
        return spanning(node, Op.AND if operator == "&&" else Op.OR, "", operands)
    span = node.start_byte, node.end_byte
    if operator in ("!==", "!="):
        return negated(Node(Op.COMPARE, "==", operands, *span))
    if operator in _COMPARISONS or operator in ("<", ">", "<=", ">="):
        return Node(Op.COMPARE, _COMPARISONS.get(operator, operator), operands, *span)
    return Node(Op.ARITHMETIC, operator, operands, *span)


def _ternary(node: Syntax) -> Node:
    names = ("condition", "consequence", "alternative")
    return spanning(node, Op.CHOICE, "", tuple(_field(node, name) for name in names))


def _assignment(node: Syntax) -> Node:
    target, value = _field(node, "left"), _field(node, "right")
    if operator := text_of(node.child_by_field_name("operator")):
        value = _operation(operator[:-1], (target, value), node)
    return spanning(node, Op.ASSIGN, "", (target, value))


def _update(node: Syntax) -> Node:
    return spanning(node, Op.ASSIGN, "", (_field(node, "argument"), ANYTHING))


def _each(kinds: str, lower: Callable[[Syntax], Node]) -> dict[str, Callable[[Syntax], Node]]:
    return dict.fromkeys(kinds.split(), lower)


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys(FUNCTIONS | CLASSES, definition),
    **_each("identifier type_identifier this super import", _name),
    **_each("shorthand_property_identifier shorthand_property_identifier_pattern", _name),
    **_each("true false number", lambda node: spanning(node, Op.LITERAL, text_of(node))),
    **_each("null undefined", lambda _: NULL),
    **_each("parenthesized_expression non_null_expression", _inner),
    **_each("as_expression satisfies_expression yield_expression decorator", _inner),
    **_each("type_annotation generic_type instantiation_expression union_type", _inner),
    **_each("jsx_element jsx_self_closing_element", _element),
    "jsx_expression": _inner,
    "type_assertion": _last,
    "sequence_expression": lambda node: spanning(node, Op.BLOCK, "", leftovers(node)),
    **_each("assignment_expression augmented_assignment_expression", _assignment),
    **_each("object object_pattern", _object),
    **_each("array array_pattern", _list),
    **_each("spread_element rest_pattern", _spread),
    "meta_property": lambda node: spanning(node, Op.NAME, "import.meta"),
    "await_expression": lambda node: awaited(_inner(node)),
    "string": _string,
    "template_string": _template,
    "regex": lambda n: spanning(n, Op.PATTERN, text_of(n.child_by_field_name("pattern"))),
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
