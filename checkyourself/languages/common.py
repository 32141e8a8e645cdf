"""What lowering any language needs."""

from tree_sitter import Node as Syntax

from checkyourself.languages.ir import Node, Op
from checkyourself.languages.isolation import UNREADABLE


def text_of(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def spanning(syntax: Syntax, op: Op, text: str = "", parts: tuple[Node, ...] = ()) -> Node:
    return Node(op, text, parts, syntax.start_byte, syntax.end_byte)


def children(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def is_async(function: Syntax) -> bool:
    return any(child.type == "async" for child in function.children)


def is_unreadable(statement: Syntax) -> bool:
    """Whether a statement stands in for one that has a syntax error."""
    name = statement.child(0) if statement.type == "expression_statement" else None
    return bool(name and name.type == "identifier" and (name.text or b"").startswith(UNREADABLE))
