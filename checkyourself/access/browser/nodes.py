"""Small questions about the nodes of a syntax tree."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.languages.syntax import ancestors
from checkyourself.project.regex import Regex

FUNCTIONS = frozenset(
    "arrow_function function_expression function_declaration method_definition "
    "function_definition".split()
)
CALLS = frozenset(("call_expression", "new_expression", "call"))
STRINGS = frozenset(("string", "template_string"))
_WRAPPERS = frozenset(
    "parenthesized_expression await_expression as_expression satisfies_expression "
    "non_null_expression jsx_expression template_substitution spread_element".split()
)
_NAMERS = {
    "variable_declarator": "name",
    "pair": "key",
    "public_field_definition": "name",
    "assignment_expression": "left",
}
_BRANCHES = frozenset(("if_statement", "elif_clause", "ternary_expression"))
_WORD = Regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME_OR_NUMBER = Regex(r"\w+")
_DEVELOPMENT = Regex(
    r"(?i)\bdev\b|is_?dev|__dev__|develop|(?:\b|_|is)prod(?:uction)?\b|_env\b|debug|emulator"
    r"|hostname|localhost|(?:\b|_|is|use)(?:local|demo|mock|test)(?:\b|_|mode)"
)
# `email === "demo@example.com"` is about a user, and not about the environment.
_USER_TEST = Regex(
    r"""(?i)(?:email|user|(?<!host)name|pass|login|code|pin)[\w.()]* *[!=]==? *["'][^"']*"""
)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def unwrapped(node: Node) -> Node:
    """The expression inside parentheses, `await`, casts and braces."""
    while node.type in _WRAPPERS and (parts := parts_of(node)):
        node = parts[0]
    return node


def holder_of(node: Node) -> Node | None:
    """The nearest node that does something with this expression."""
    return next((above for above in ancestors(node) if above.type not in _WRAPPERS), None)


def holds(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte < outer.end_byte


def descendants(node: Node, closed: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The named nodes below this one in source order, without entering the `closed` types."""
    pending = node.named_children[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type not in closed:
            pending += node.named_children[::-1]


def callee_of(call: Node) -> Node:
    return unwrapped(field(call, "function") or field(call, "constructor") or call)


def last_name(node: Node | None) -> str:
    """Gives "c" for `a.b.c`, `a["c"]`, `"c"` and `c`."""
    if node is None:
        return ""
    node = unwrapped(node)
    last = field(node, "property") or field(node, "attribute") or field(node, "index") or node
    return text_of(last).strip("\"'`") if last.type == "string" or not last.child_count else ""


def arguments_of(call: Node) -> list[Node]:
    return [unwrapped(argument) for argument in parts_of(field(call, "arguments"))]


def call_of(name: Node) -> Node | None:
    """The call whose function this name is, or ends."""
    parent = name.parent
    if parent and name in (field(parent, "property"), field(parent, "attribute")):
        name = parent
    call = holder_of(name)
    return call if call and call.type in CALLS and callee_of(call) == name else None


def literal_of(node: Node | None) -> str | None:
    """The text of a string that has no substitution."""
    if node is None or node.type not in STRINGS:
        return None
    varies = any(part.type == "template_substitution" for part in node.named_children)
    return None if varies else text_of(node)[1:-1]


def properties_of(node: Node) -> Iterator[tuple[str, Node]]:
    """The names and values that an object literal spells out."""
    for part in node.named_children:
        if part.type == "shorthand_property_identifier":
            yield text_of(part), part
        elif part.type == "method_definition":
            yield last_name(field(part, "name")), part
        elif part.type == "pair" and (value := field(part, "value")):
            yield last_name(field(part, "key")), value


def function_around(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if above.type in FUNCTIONS), None)


def name_of_function(function: Node) -> str:
    """Its own name, or that of the variable, property or attribute that it is given to."""
    if name := field(function, "name"):
        return text_of(name)
    holder = holder_of(function)
    wrapper = holder.parent if holder and holder.type == "arguments" else None
    if wrapper and last_name(callee_of(wrapper)) in (
        "useCallback",
        "memo",
        "forwardRef",
        "handleSubmit",
    ):
        holder = holder_of(wrapper)
    if holder and holder.type == "jsx_attribute":
        return text_of(holder.named_children[0])
    return (
        last_name(field(holder, _NAMERS[holder.type])) if holder and holder.type in _NAMERS else ""
    )


def names_around(node: Node) -> list[str]:
    """The names of the functions that hold a node, nearest first."""
    functions = (above for above in (node, *ancestors(node)) if above.type in FUNCTIONS)
    return list(filter(None, map(name_of_function, functions)))


def conditions_above(node: Node) -> Iterator[Node]:
    """The tests that decide whether a node runs."""
    for above in ancestors(node):
        test = field(above, "condition") if above.type in _BRANCHES else None
        if above.type == "conditional_expression":
            test = parts_of(above)[1]
        elif above.type == "binary_expression" and operator_of(above) == "&&":
            test = field(above, "left")
        if test and not holds(test, node):
            yield test


def depends_on_environment(node: Node) -> bool:
    """Whether a test of development against production stands before a node."""
    return any(
        _DEVELOPMENT.search(_USER_TEST.sub("", text_of(test))) and not _is_left_on(test)
        for test in conditions_above(node)
    )


def _is_left_on(test: Node) -> bool:
    """Whether a test is a switch such as `const DEMO_MODE = true`, and so no test at all."""
    *_, program = ancestors(test)
    return f"const {text_of(unwrapped(test))} = true".encode() in (program.text or b"")


def operator_of(node: Node) -> str:
    return text_of(field(node, "operator"))


def words_in(name: str) -> list[str]:
    """Gives ["admin", "password"] for `adminPassword`, `ADMIN_PASSWORD` and `admin/password`."""
    return [word.lower() for word in _WORD.findall(name)]


def unformatted(code: str) -> str:
    """Code as a finding's subject: its names alone, which no formatter changes."""
    return " ".join(_NAME_OR_NUMBER.findall(code))
