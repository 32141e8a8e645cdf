"""Lowers the statements, functions and classes of JavaScript and TypeScript."""

from collections.abc import Callable, Iterable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import LOG_CALL, children, denying_branch, is_async
from checkyourself.languages.ir import (
    ANYTHING,
    NOTHING,
    NULL,
    Class,
    Function,
    Node,
    Op,
    Parameter,
    name,
)
from checkyourself.languages.javascript.expressions import (
    CLASSES,
    definition,
    expression,
    key_of,
)

DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_ENDINGS = (Op.LEAVE, Op.RETURN, Op.THROW)


def function(node: Syntax) -> Function:
    only, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
    listed = map(_parameter, children(node.child_by_field_name("parameters")))
    parameters = (Parameter(expression(only)),) if only else tuple(listed)
    if body is not None and body.type != "statement_block":
        return Function(parameters, Node(Op.RETURN, "", (expression(body),)), is_async(node))
    return Function(parameters, statement(body), is_async(node))


def class_(node: Syntax) -> Class:
    members: dict[str, Node] = {}
    types: dict[str, Node] = {}
    decorators: list[Node] = []
    for part in children(node.child_by_field_name("body")):
        key = key_of(part.child_by_field_name("name"))
        if part.type == "decorator":
            decorators.append(expression(part))
            continue
        if part.type == "method_definition":
            method = definition(part)
            members[key] = Node(Op.DECORATED, "", (method, *decorators)) if decorators else method
            if key == "constructor":
                types |= _injected(part)
        elif value := part.child_by_field_name("value"):
            members[key] = expression(value)
        elif part.type == "public_field_definition":
            types[key] = expression(part.child_by_field_name("type"))
        decorators = []
    clauses = (c for h in children(node) if h.type == "class_heritage" for c in children(h))
    bases = (expression(c.child_by_field_name("value")) for c in clauses if "extends" in c.type)
    exported = node.parent if node.parent and node.parent.type == "export_statement" else None
    return Class(tuple(bases), members, types, _decorators(exported) + _decorators(node))


def statement(node: Syntax | None) -> Node:
    lower = _LOWER.get(node.type) if node else None
    return lower(node) if node and lower else NOTHING


def _decorators(node: Syntax | None) -> tuple[Node, ...]:
    return tuple(map(expression, node.children_by_field_name("decorator"))) if node else ()


def _injected(constructor: Syntax) -> dict[str, Node]:
    """The fields that a constructor's parameters declare, as in `private users: UsersService`."""
    parameters = map(_parameter, children(constructor.child_by_field_name("parameters")))
    return {p.pattern.text: p.annotation for p in parameters if p.annotation and p.pattern.text}


def _parameter(node: Syntax) -> Parameter:
    pattern = expression(node.child_by_field_name("pattern"))
    if pattern.op is Op.SPREAD:
        return Parameter(pattern.parts[0], rest="*")
    default, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
    return Parameter(
        pattern,
        expression(default) if default else None,
        expression(annotation) if annotation else None,
        _decorators(node),
    )


def _sequence(nodes: Iterable[Syntax]) -> Node:
    """Function declarations come first, as the language hoists them."""
    ordered = sorted(nodes, key=lambda node: node.type not in DECLARED_FUNCTIONS)
    return Node(Op.BLOCK, "", tuple(s for s in map(statement, ordered) if s is not NOTHING))


def _expression_statement(node: Syntax) -> Node:
    return NOTHING if LOG_CALL.match(node.text or b"") else expression(node.named_child(0))


def _declaration(node: Syntax) -> Node:
    declared = tuple(
        Node(Op.DECLARE, "", (expression(part.child_by_field_name("name")), _value(part)))
        for part in children(node)
    )
    return declared[0] if len(declared) == 1 else Node(Op.BLOCK, "", declared)


def _value(node: Syntax) -> Node:
    return expression(node.child_by_field_name("value"))


def _definition(node: Syntax) -> Node:
    value = definition(node)
    return Node(Op.DECLARE, "", (name(value.text), value))


def _if(node: Syntax) -> Node:
    then, otherwise = map(node.child_by_field_name, ("consequence", "alternative"))
    parts = expression(node.child_by_field_name("condition")), statement(then), statement(otherwise)
    return Node(Op.IF, denying_branch(then, otherwise), parts, node.start_byte, node.end_byte)


def _exit(node: Syntax) -> Node:
    op, values = Op.RETURN if node.type == "return_statement" else Op.THROW, children(node)
    return Node(op, "", (expression(values[0]) if values else NULL,))


def _try(node: Syntax) -> Node:
    def body_of(clause: Syntax | None) -> Node:
        return statement(clause.child_by_field_name("body")) if clause else NOTHING

    parts = [body_of(node), body_of(node.child_by_field_name("finalizer"))]
    if handler := node.child_by_field_name("handler"):
        error = expression(handler.child_by_field_name("parameter"))
        parts.append(Node(Op.CATCH, "", (error, body_of(handler))))
    return Node(Op.TRY, "", tuple(parts))


def _loop(node: Syntax) -> Node:
    item, items = map(expression, map(node.child_by_field_name, ("left", "right")))
    body = statement(node.child_by_field_name("body"))
    loop = Node(Op.LOOP, "", (item, ANYTHING if items is NULL else items, body))
    if counter := node.child_by_field_name("initializer"):
        declared = (
            Node(Op.DECLARE, "", (expression(c.child_by_field_name("name")), ANYTHING))
            for c in children(counter)
        )
        return Node(Op.BLOCK, "", (*declared, loop))
    return loop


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
    return Node(Op.SWITCH, "", (Node(Op.BLOCK, "", (subject, *leaving, default)),))


def _ends(body: Node) -> bool:
    """Whether a case has no way into the next. One that branches is taken to end."""
    while body.op is Op.BLOCK and body.parts:
        body = body.parts[-1]
    return body.op in (*_ENDINGS, Op.IF, Op.TRY, Op.SWITCH)


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys((*DECLARED_FUNCTIONS, *CLASSES), _definition),
    **dict.fromkeys(
        ("for_in_statement", "for_statement", "while_statement", "do_statement"), _loop
    ),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda _: Node(Op.LEAVE)),
    **dict.fromkeys(("statement_block", "else_clause"), lambda n: _sequence(n.named_children)),
    "expression_statement": _expression_statement,
    "lexical_declaration": _declaration,
    "variable_declaration": _declaration,
    "if_statement": _if,
    "return_statement": _exit,
    "throw_statement": _exit,
    "try_statement": _try,
    "switch_statement": _switch,
    "labeled_statement": lambda node: statement(node.child_by_field_name("body")),
}
