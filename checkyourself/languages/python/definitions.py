"""Lowers the modules, functions and classes of Python."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, is_async, spanning, text_of
from checkyourself.languages.ir import (
    NULL,
    Class,
    Function,
    Module,
    Node,
    Op,
    Parameter,
    bindings,
    block,
    name,
)
from checkyourself.languages.python.expressions import expression, field
from checkyourself.languages.python.statements import IMPORTS, imported_names, statement


def module(root: Syntax) -> Module:
    imports: dict[str, tuple[str, str]] = {}
    stars, body = [], []
    for node in children(root):
        if node.type not in IMPORTS:
            body.append(statement(node))
        elif children(node)[-1].type == "wildcard_import":
            stars.append(text_of(node.child_by_field_name("module_name")))
        else:
            imports |= imported_names(node)
    names = _defined(body)
    # A placeholder that some function fills in later.
    names |= {key: Node(Op.OTHER, key) for key, value in names.items() if value is NULL}
    return Module(imports, names, {}, tuple(stars), tuple(body))


def function(node: Syntax) -> Function:
    listed = children(node.child_by_field_name("parameters"))
    parameters = tuple(_parameter(part) for part in listed if "separator" not in part.type)
    if node.type == "lambda":
        return Function(parameters, spanning(node, Op.RETURN, "", (field(node, "body"),)))
    return Function(parameters, statement(node.child_by_field_name("body")), is_async(node))


def class_(node: Syntax) -> Class:
    body = children(node.child_by_field_name("body"))
    assignments = (part.named_child(0) for part in body if part.type == "expression_statement")
    types = {
        text_of(part.child_by_field_name("left")): field(part, "type")
        for part in assignments
        if part and part.child_by_field_name("type")
    }
    lowered = block(*map(statement, body)).parts
    members = {k: v for k, v in _defined(lowered).items() if v is not NULL}
    given = tuple(map(expression, children(node.child_by_field_name("superclasses"))))
    decorated = node.parent if node.parent and node.parent.type == "decorated_definition" else None
    decorators = tuple(map(expression, children(decorated)[:-1]))
    bases = tuple(base for base in given if base.op is not Op.FIELD)
    keywords = {keyword.text: keyword.parts[0] for keyword in given if keyword.op is Op.FIELD}
    annotations = (annotation for annotation in types.values() if annotation.parts)
    code = *keywords.values(), *annotations, *lowered
    return Class(bases, members, types, decorators, code, keywords=keywords)


def _defined(statements: Iterable[Node]) -> dict[str, Node]:
    """The last value of each name. A value that builds on the name holds the earlier one."""
    names: dict[str, Node] = {}
    for key, value in _definitions(statements):
        if key not in names:
            names[key] = value
        elif value is not NULL:
            earlier = Node(Op.DECLARE, "", (name(key), names[key]))
            names[key] = Node(Op.BLOCK, "", (earlier, value))
    return names


def _definitions(statements: Iterable[Node]) -> Iterator[tuple[str, Node]]:
    for node in statements:
        if node.op in (Op.DECLARE, Op.ASSIGN):
            value = node.parts[1]
            yield from _definitions([value] if value.op is Op.ASSIGN else [])  # `a = b = 1`
            while value.op is Op.ASSIGN:
                value = value.parts[1]
            yield from bindings(node.parts[0], value)
        elif node.op in (Op.BLOCK, Op.IF, Op.TRY):
            yield from _definitions(node.parts)


def _parameter(node: Syntax) -> Parameter:
    inner = node.child_by_field_name("name") or node
    if node.type == "typed_parameter":
        inner = node.named_children[0]
    text = text_of(inner)
    default, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
    return Parameter(
        spanning(inner, Op.NAME, text.lstrip("*")),
        expression(default) if default else None,
        expression(annotation) if annotation else None,
        rest="*" * text.count("*"),
    )
