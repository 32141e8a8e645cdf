"""Lowers the statements of JavaScript and TypeScript."""

from collections.abc import Callable, Iterable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, is_unreadable, spanning
from checkyourself.languages.ir import (
    ANYTHING,
    NOTHING,
    NULL,
    Node,
    Op,
    bindings,
    block,
    name,
    while_true,
)
from checkyourself.languages.javascript.expressions import (
    CLASSES,
    definition,
    expression,
    key_of,
)

DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_NO_CODE = frozenset(
    "comment empty_statement debugger_statement hash_bang_line import_statement import_alias "
    "interface_declaration type_alias_declaration ambient_declaration function_signature".split()
)
_ENDINGS = (Op.LEAVE, Op.RETURN, Op.THROW)


def statement(node: Syntax | None) -> Node:
    if node is None or node.type in _NO_CODE:
        return NOTHING
    return _LOWER.get(node.type, expression)(node)


def _sequence(nodes: Iterable[Syntax]) -> Node:
    """Function declarations come first, as the language hoists them."""
    ordered = sorted(nodes, key=lambda node: node.type not in DECLARED_FUNCTIONS)
    return Node(Op.BLOCK, "", tuple(s for s in map(statement, ordered) if s is not NOTHING))


def _block(node: Syntax) -> Node:
    return spanning(node, Op.BLOCK, "", _sequence(node.named_children).parts)


def _inner_statements(node: Syntax) -> Node:
    if is_unreadable(node):
        return spanning(node, Op.UNREADABLE)
    parts = tuple(map(statement, children(node)))
    return parts[0] if len(parts) == 1 else block(*parts)


def _unreadable(node: Syntax) -> Node:
    return spanning(node, Op.UNREADABLE, "", _sequence(node.named_children).parts)


def _declaration(node: Syntax) -> Node:
    kind = "" if node.children[0].type == "const" else "let"
    declared = tuple(
        spanning(part, Op.DECLARE, kind, (_field(part, "name"), _value(part)))
        for part in children(node)
    )
    return declared[0] if len(declared) == 1 else Node(Op.BLOCK, "", declared)


def _field(node: Syntax, key: str) -> Node:
    return expression(node.child_by_field_name(key))


def _value(node: Syntax) -> Node:
    return expression(node.child_by_field_name("value"))


def _definition(node: Syntax) -> Node:
    value = definition(node)
    whole = node.parent if node.type in CLASSES and node.parent else node
    whole = whole if whole.type == "export_statement" else node  # With any decorators before it.
    return spanning(whole, Op.DECLARE, "", (_field(node, "name"), value))


def _enum(node: Syntax) -> Node:
    fields = (
        spanning(part, Op.FIELD, key_of(part.child_by_field_name("name")), (_value(part),))
        if part.type == "enum_assignment"
        else spanning(part, Op.FIELD, key_of(part), (Node(Op.LITERAL, str(position)),))
        for position, part in enumerate(children(node.child_by_field_name("body")))
    )
    value = spanning(node, Op.OBJECT, "", tuple(fields))
    return spanning(node, Op.DECLARE, "", (_field(node, "name"), value))


def _namespace(node: Syntax) -> Node:
    """An object of all that its body declares."""
    body = statement(node.child_by_field_name("body")).parts
    keys = (key for part in body if part.op is Op.DECLARE for key, _ in bindings(*part.parts))
    members = Node(Op.OBJECT, "", tuple(Node(Op.FIELD, key, (name(key),)) for key in keys))
    value = spanning(node, Op.BLOCK, "", (*body, members))
    return spanning(node, Op.DECLARE, "", (name(key_of(node.child_by_field_name("name"))), value))


def _labelled(node: Syntax) -> Node:
    """`break` may leave a block that has a label."""
    body = statement(node.child_by_field_name("body"))
    return spanning(node, Op.SWITCH, "", (body,))


def _if(node: Syntax) -> Node:
    then, otherwise = map(node.child_by_field_name, ("consequence", "alternative"))
    parts = expression(node.child_by_field_name("condition")), statement(then), statement(otherwise)
    return Node(Op.IF, "", parts, node.start_byte, node.end_byte)


def _exit(node: Syntax) -> Node:
    op, values = Op.RETURN if node.type == "return_statement" else Op.THROW, children(node)
    return spanning(node, op, "", (expression(values[0]) if values else NULL,))


def _try(node: Syntax) -> Node:
    def body_of(clause: Syntax | None) -> Node:
        return statement(clause.child_by_field_name("body")) if clause else NOTHING

    parts = [body_of(node), body_of(node.child_by_field_name("finalizer"))]
    if handler := node.child_by_field_name("handler"):
        error = expression(handler.child_by_field_name("parameter"))
        parts.append(spanning(handler, Op.CATCH, "", (error, body_of(handler))))
    return spanning(node, Op.TRY, "", tuple(parts))


def _loop_over(node: Syntax) -> Node:
    body = statement(node.child_by_field_name("body"))
    return spanning(node, Op.LOOP, "", (_field(node, "left"), _field(node, "right"), body))


def _loop(node: Syntax) -> Node:
    start, test, body, step = (
        statement(node.child_by_field_name(key))
        for key in ("initializer", "condition", "body", "increment")
    )
    if node.type == "do_statement":
        body = block(body, test)
    else:
        body = block(body, step) if test is NOTHING else while_true(test, block(body, step))
    loop = spanning(node, Op.LOOP, "", (NULL, ANYTHING, body))
    if start is NOTHING:
        return loop
    counters = start.parts if start.op is Op.BLOCK else (start,)
    return spanning(node, Op.BLOCK, "", (*map(_varying, counters), loop))


def _varying(counter: Node) -> Node:
    """A counter keeps its first value for one round only."""
    if counter.op not in (Op.DECLARE, Op.ASSIGN):
        return counter
    pattern, value = counter.parts
    return counter._replace(parts=(pattern, Node(Op.OTHER, pattern.text, (value,))))


def _switch(node: Syntax) -> Node:
    """A chain of conditions. A case that does not end runs on into the next."""
    subject = Node(Op.DECLARE, "", (name("switch"), _value(node)))
    cases = children(node.child_by_field_name("body"))
    tests: list[Node] = []
    default = following = NOTHING
    for case in reversed(cases):
        body = _sequence(case.children_by_field_name("body"))
        if not _ends(body):
            body = Node(Op.BLOCK, "", (body, following)) if body.parts else following
        following = body
        if case.type == "switch_default":
            default = body
            continue
        test = Node(
            Op.COMPARE, "==", (name("switch"), _value(case)), case.start_byte, case.start_byte
        )
        if tests and tests[-1].parts[1] is body:
            test = Node(Op.OR, "", (test, tests.pop().parts[0]))
        tests.append(Node(Op.IF, "", (test, body, NOTHING)))
    leaving = (
        Node(
            Op.IF, "", (test.parts[0], Node(Op.BLOCK, "", (test.parts[1], Node(Op.LEAVE))), NOTHING)
        )
        for test in reversed(tests)
    )
    return spanning(node, Op.SWITCH, "", (block(subject, *leaving, default),))


def _ends(body: Node) -> bool:
    """Whether a case has no way into the next."""
    while body.op is Op.BLOCK and body.parts:
        body = body.parts[-1]
    if body.op is Op.TRY:
        return all(map(_ends, (body.parts[0], *(catch.parts[1] for catch in body.parts[2:]))))
    return all(map(_ends, body.parts[1:])) if body.op is Op.IF else body.op in _ENDINGS


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys((*DECLARED_FUNCTIONS, *CLASSES), _definition),
    **dict.fromkeys(("for_statement", "while_statement", "do_statement"), _loop),
    **dict.fromkeys(("internal_module", "module"), _namespace),
    **dict.fromkeys(
        ("expression_statement", "export_statement", "with_statement"), _inner_statements
    ),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda _: Node(Op.LEAVE)),
    **dict.fromkeys(("statement_block", "else_clause"), _block),
    "ERROR": _unreadable,
    "enum_declaration": _enum,
    "for_in_statement": _loop_over,
    "lexical_declaration": _declaration,
    "variable_declaration": _declaration,
    "if_statement": _if,
    "return_statement": _exit,
    "throw_statement": _exit,
    "try_statement": _try,
    "switch_statement": _switch,
    "labeled_statement": _labelled,
}
