"""What lowering any language needs."""

from tree_sitter import Node as Syntax

from checkyourself.languages.ir import Node, Op
from checkyourself.languages.isolation import UNREADABLE
from checkyourself.project.regex import Regex

_DENIAL = Regex(
    rb"(?i)\b40[13]\b|_40[13]_|unauthori[sz]ed|unauthenticated|forbidden|permission.?denied"
    rb"|not.?auth(?:enticated|ori[sz]ed)|access.denied|(?:missing|no).auth|authorization.header"
    rb"|invalid.(?:token|api.key)|must.be.(?:logged|signed)|authentication.required"
    rb"|invalid.signature|redirect[^\n]{0,60}(?:log.?in|sign.?in)"
)
_BRANCHING = Regex(rb"\bif\b")
_LONGEST_DENIAL = 1200


def text_of(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def spanning(syntax: Syntax, op: Op, text: str = "", parts: tuple[Node, ...] = ()) -> Node:
    return Node(op, text, parts, syntax.start_byte, syntax.end_byte)


def children(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if not child.is_extra] if node else []


def is_async(function: Syntax) -> bool:
    return any(child.type == "async" for child in function.children)


def denying_branch(then: Syntax | None, otherwise: Syntax | None) -> str:
    """Which branch of a condition does nothing but turn the caller away: "then", "else" or ""."""
    for name, branch in (("then", then), ("else", otherwise)):
        if branch and branch.end_byte - branch.start_byte < _LONGEST_DENIAL:
            text = branch.text or b""
            if _DENIAL.search(text) and not _BRANCHING.search(text):
                return name
    return ""


def is_unreadable(statement: Syntax) -> bool:
    """Whether a statement stands in for one that has a syntax error."""
    name = statement.child(0) if statement.type == "expression_statement" else None
    return bool(name and name.type == "identifier" and (name.text or b"").startswith(UNREADABLE))
