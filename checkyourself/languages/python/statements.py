"""Lowers the statements of Python."""

from collections.abc import Callable

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, is_unreadable, spanning, text_of
from checkyourself.languages.ir import (
    ANYTHING,
    NOTHING,
    NULL,
    Node,
    Op,
    block,
    imported,
    name,
    while_true,
)
from checkyourself.languages.python.expressions import expression, field
from checkyourself.languages.python.patterns import case_test

FUNCTIONS = frozenset(("function_definition", "lambda"))
CLASSES = frozenset(("class_definition",))
_NO_CODE = frozenset("comment line_continuation pass_statement future_import_statement".split())
IMPORTS = ("import_statement", "import_from_statement")


def statement(node: Syntax | None) -> Node:
    if node is None or node.type in _NO_CODE:
        return NOTHING
    return _LOWER.get(node.type, expression)(node)


def imported_names(node: Syntax) -> dict[str, tuple[str, str]]:
    source, names = text_of(node.child_by_field_name("module_name")), {}
    for part in node.children_by_field_name("name"):
        words = text_of(part).split()
        if not words:
            continue
        if source:
            names[words[-1]] = source, words[0]
        else:
            key = words[-1].partition(".")[0]
            names[key] = words[0] if len(words) > 1 else key, ""
    return names


def _import(node: Syntax) -> Node:
    if children(node)[-1].type == "wildcard_import":
        return spanning(node, Op.IMPORT, text_of(node.child_by_field_name("module_name")))
    names = imported_names(node).items()
    declared = (Node(Op.DECLARE, "", (name(key), imported(*source))) for key, source in names)
    return Node(Op.BLOCK, "", tuple(declared))


def _block(node: Syntax) -> Node:
    parts = block(*map(statement, node.named_children)).parts
    return spanning(node, Op.UNREADABLE if node.is_error else Op.BLOCK, "", parts)


def _body(node: Syntax) -> Node:
    return statement(children(node)[-1])


def _expression_statement(node: Syntax) -> Node:
    if is_unreadable(node):  # The semicolon that ends it is no part of this node.
        return Node(
            Op.UNREADABLE,
            "",
            (),
            node.start_byte,
            node.end_byte + bool(node.next_sibling and node.next_sibling.type == ";"),
        )
    parts = [part for part in map(expression, children(node)) if part.op is not Op.TEXT]
    return parts[0] if len(parts) == 1 else block(*parts) if parts else NOTHING


def _delete(node: Syntax) -> Node:
    target = expression(node.named_child(0))
    targets = target.parts if target.op is Op.LIST else (target,)
    return block(*(spanning(node, Op.ASSIGN, "", (one, NULL)) for one in targets))


def _alias(node: Syntax) -> Node:
    """`type User = Annotated[...]` may carry a dependency."""
    target, value = map(expression, children(node))
    return spanning(node, Op.ASSIGN, "", (target, value)) if target.op is Op.NAME else NOTHING


def _global(node: Syntax) -> Node:
    return spanning(node, Op.OTHER, "global", tuple(map(expression, children(node))))


def _definition(node: Syntax) -> Node:
    op = Op.CLASS if node.type in CLASSES else Op.FUNCTION
    key = field(node, "name")
    return spanning(node, Op.DECLARE, "", (key, spanning(node, op, key.text)))


def _decorated(node: Syntax) -> Node:
    *decorators, inner = children(node)
    key, value = _definition(inner).parts
    decorated = spanning(node, Op.DECORATED, "", (value, *map(expression, decorators)))
    return spanning(node, Op.DECLARE, "", (key, decorated))


def _if(node: Syntax) -> Node:
    clauses = [node, *node.children_by_field_name("alternative")]
    last = clauses.pop() if clauses[-1].type == "else_clause" else None
    lowered = statement(last)
    for clause in reversed(clauses):
        then = clause.child_by_field_name("consequence")
        parts = field(clause, "condition"), statement(then), lowered
        lowered = Node(Op.IF, "", parts, clause.start_byte, node.end_byte)
    return lowered


def _exit(node: Syntax) -> Node:
    op, values = Op.RETURN if node.type == "return_statement" else Op.THROW, children(node)
    leaving = spanning(node, op, "", (expression(values[0]) if values else NULL,))
    return block(expression(values[1]), leaving) if len(values) > 1 else leaving


def _assert(node: Syntax) -> Node:
    test, *message = map(expression, children(node))
    failure = Node(Op.THROW, "", (message[0] if message else NULL,))
    return spanning(node, Op.IF, "", (test, NOTHING, failure))


def _named(node: Syntax | None) -> tuple[Node, Node]:
    """The target and the value of `value as target`."""
    if node and node.type == "as_pattern":
        return field(node, "alias"), expression(node.named_child(0))
    return NULL, expression(node)


def _try(node: Syntax) -> Node:
    body, final, catches = [], NOTHING, []
    for part in children(node):
        if part.type == "except_clause":
            target, caught = _named(part.child_by_field_name("value"))
            handler = block(caught, _body(part)) if caught.op is Op.CALL else _body(part)
            catches.append(spanning(part, Op.CATCH, caught.text or "several", (target, handler)))
        elif part.type == "finally_clause":
            final = _body(part)
        else:
            body.append(statement(part))
    return spanning(node, Op.TRY, "", (Node(Op.BLOCK, "", tuple(body)), final, *catches))


def _with(node: Syntax) -> Node:
    items = (_named(item.child_by_field_name("value")) for item in children(node.named_child(0)))
    declared = (Node(Op.DECLARE, "", item) for item in items)
    return spanning(node, Op.BLOCK, "", (*declared, _body(node)))


def _loop(node: Syntax) -> Node:
    items = field(node, "right") if node.type == "for_statement" else ANYTHING
    body = statement(node.child_by_field_name("body"))
    if test := node.child_by_field_name("condition"):
        body = while_true(expression(test), body)
    loop = spanning(node, Op.LOOP, "", (field(node, "left"), items, body))
    unbroken = statement(node.child_by_field_name("alternative"))
    if unbroken is NOTHING:
        return loop
    return block(loop, Node(Op.IF, "", (ANYTHING, unbroken, NOTHING)))


def _match(node: Syntax) -> Node:
    """A chain of conditions."""
    subjects = tuple(map(expression, node.children_by_field_name("subject")))
    subject = subjects[0] if len(subjects) == 1 else Node(Op.LIST, "", subjects)
    lowered = NOTHING
    for case in reversed(children(node.child_by_field_name("body"))):
        parts = case_test(case, name("match")), _body(case), lowered
        lowered = Node(Op.IF, "", parts, case.start_byte, node.end_byte)
    return spanning(node, Op.BLOCK, "", (Node(Op.DECLARE, "", (name("match"), subject)), lowered))


_LOWER: dict[str, Callable[[Syntax], Node]] = {
    **dict.fromkeys(IMPORTS, _import),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda _: Node(Op.LEAVE)),
    **dict.fromkeys(("block", "ERROR"), _block),
    **dict.fromkeys(("global_statement", "nonlocal_statement"), _global),
    "delete_statement": _delete,
    "type_alias_statement": _alias,
    "else_clause": _body,
    "expression_statement": _expression_statement,
    "function_definition": _definition,
    "class_definition": _definition,
    "decorated_definition": _decorated,
    "if_statement": _if,
    "return_statement": _exit,
    "raise_statement": _exit,
    "assert_statement": _assert,
    "try_statement": _try,
    "with_statement": _with,
    "for_statement": _loop,
    "while_statement": _loop,
    "match_statement": _match,
}
