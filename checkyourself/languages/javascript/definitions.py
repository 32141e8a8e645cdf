"""Lowers the functions and classes of JavaScript and TypeScript."""

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, is_async, spanning
from checkyourself.languages.ir import (
    Class,
    Function,
    Node,
    Op,
    Parameter,
)
from checkyourself.languages.javascript.expressions import (
    definition,
    expression,
    key_of,
    leftovers,
)
from checkyourself.languages.javascript.statements import statement


def function(node: Syntax) -> Function:
    only, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
    listed = map(_parameter, children(node.child_by_field_name("parameters")))
    parameters = (
        (Parameter(expression(only)),)
        if only
        else tuple(p for p in listed if p.pattern.text != "this")
    )
    if body is not None and body.type != "statement_block":
        return Function(
            parameters, spanning(body, Op.RETURN, "", (expression(body),)), is_async(node)
        )
    return Function(parameters, statement(body), is_async(node))


def class_(node: Syntax) -> Class:
    members: dict[str, Node] = {}
    types: dict[str, Node] = {}
    decorators: list[Node] = []
    marks: dict[str, tuple[Node, ...]] = {}
    body: list[Node] = []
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
        if part.type == "public_field_definition":
            marks[key] = _decorators(part)
            if key not in members or part.child_by_field_name("type"):
                types[key] = expression(part.child_by_field_name("type"))
        body += _in_class(part, members.get(key))
        decorators = []
    clauses = (c for h in children(node) if h.type == "class_heritage" for c in children(h))
    bases = (expression(c.child_by_field_name("value")) for c in clauses if "extends" in c.type)
    exported = node.parent if node.parent and node.parent.type == "export_statement" else None
    own = _decorators(exported) + _decorators(node)
    return Class(tuple(bases), members, types, own, tuple(body), marks)


def _in_class(part: Syntax, member: Node | None) -> list[Node]:
    """What one part of a class's body holds."""
    if part.type == "class_static_block":
        return [statement(part.child_by_field_name("body"))]
    key = part.child_by_field_name("name")
    if key is None:
        return [statement(part)] if part.is_error else []
    code = [*_decorators(part), *(leftovers(key) if key.type == "computed_property_name" else ())]
    if member and (part.type == "method_definition" or part.child_by_field_name("value")):
        declared = spanning(key, Op.NAME, key_of(key)), member
        start = min(node.start for node in (*declared, *member.parts) if node.end)
        code.append(Node(Op.DECLARE, "", declared, start, part.end_byte))
    return code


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
