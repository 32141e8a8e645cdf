"""The IR: one tree for all languages. Functions, classes and long values are lowered on demand."""

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import NamedTuple


class Op(IntEnum):
    """Each comment gives a node's `text`, then its `parts`."""

    NAME = auto()  # the name
    TEXT = auto()  # a string's content
    LITERAL = auto()  # "true", "false", "null" or a number
    PATTERN = auto()  # a regular expression
    TEMPLATE = auto()  # ; the pieces
    MEMBER = auto()  # the attribute; the object
    SAFE_MEMBER = auto()  # as MEMBER, for `?.`
    INDEX = auto()  # ; the object, the key
    CALL = auto()  # "new", "tag", "await" or nothing; the callee, the arguments
    OBJECT = auto()  # "keywords" for a call's keyword arguments; FIELD and SPREAD nodes
    FIELD = auto()  # the key, in brackets if it is computed; the value, a computed key
    SPREAD = auto()  # ; the value
    LIST = auto()  # "each" if one item stands for all; the items
    NOT = auto()  # ; the operand
    AND = auto()  # ; both operands
    OR = auto()  # ; both operands
    CHOICE = auto()  # ; the condition, both values
    COMPARE = auto()  # "==", "in", "instanceof" or an order such as "<="; both operands
    ARITHMETIC = auto()  # the operator; both operands
    ELEMENT = auto()  # a JSX element's tag; the component, an OBJECT of its props, its children
    UNREADABLE = auto()  # ; what could be read of code with a syntax error
    OTHER = auto()  # a variable that may be set again, "global" or "-"; what it is made from
    IMPORT = auto()  # the module as written
    FUNCTION = auto()  # its name. The span finds the rest.
    CLASS = auto()  # its name. The span finds the rest.
    LATER = auto()  # An expression that the span finds.
    DECORATED = auto()  # ; the definition, its decorators from the top down
    DEFAULT = auto()  # ; a pattern, its default
    DECLARE = auto()  # "let" if it may be set again; the pattern, the value
    ASSIGN = auto()  # ; the pattern, the value
    BLOCK = auto()  # ; the statements. As an expression, it has the value of the last.
    IF = auto()  # ; the condition, both branches
    LOOP = auto()  # ; the pattern, the sequence, the body, which holds any test
    SWITCH = auto()  # ; a body that LEAVE ends
    LEAVE = auto()  # `break` or `continue`
    RETURN = auto()  # "yield" if the function goes on; the value
    THROW = auto()  # ; the error
    TRY = auto()  # ; the body, the final block, CATCH nodes
    CATCH = auto()  # the type caught; the pattern, the body


class Node(NamedTuple):
    op: Op
    text: str = ""
    parts: tuple["Node", ...] = ()
    # Byte offsets. Both are 0 for `null`, and for a node that stands for no text of its own.
    start: int = 0
    end: int = 0


NULL = Node(Op.LITERAL, "null")
ANYTHING = Node(Op.OTHER)
NOTHING = Node(Op.BLOCK)


class Parameter(NamedTuple):
    pattern: Node
    default: Node | None = None
    annotation: Node | None = None
    decorators: tuple[Node, ...] = ()
    # "*" takes the remaining arguments, and "**" the remaining keywords.
    rest: str = ""


class Function(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Node
    is_async: bool = False


class Class(NamedTuple):
    bases: tuple[Node, ...]
    members: Mapping[str, Node]
    # The declared types of its fields.
    types: Mapping[str, Node]
    decorators: tuple[Node, ...] = ()
    # All that its body holds, with a DECLARE for each member.
    body: tuple[Node, ...] = ()
    # The decorators of its fields.
    marks: Mapping[str, tuple[Node, ...]] = {}
    # Python's keyword arguments, as in `class User(SQLModel, table=True)`.
    keywords: Mapping[str, Node] = {}


class Module(NamedTuple):
    # Imported names, each with its module and its name there ("" for the module itself).
    imports: Mapping[str, tuple[str, str]]
    names: Mapping[str, Node]
    exports: Mapping[str, Node]
    # The modules whose every export this one takes on.
    stars: tuple[str, ...]
    body: tuple[Node, ...]
    directive: str = ""
    # The declarations of functions and classes that are no part of the body.
    hoisted: tuple[Node, ...] = ()


def name(text: str) -> Node:
    return Node(Op.NAME, text)


def member(of: Node, attribute: str) -> Node:
    return Node(Op.MEMBER, attribute, (of,))


def awaited(node: Node) -> Node:
    """A promise stands for its result, so `await` only marks that one was waited for."""
    if node.op is Op.CALL and not node.text:
        return node._replace(text="await")
    return Node(Op.BLOCK, "await", (node,), node.start, node.end) if node.op is Op.NAME else node


def negated(node: Node) -> Node:
    return Node(Op.NOT, "", (node,), node.start, node.end)


def block(*statements: Node) -> Node:
    return Node(Op.BLOCK, "", tuple(part for part in statements if part is not NOTHING))


def while_true(test: Node, body: Node) -> Node:
    """The body of a loop that tests before each round."""
    return Node(Op.IF, "", (test, body, Node(Op.LEAVE)))


def imported(module: str, export: str) -> Node:
    node = Node(Op.IMPORT, module)
    return member(node, export) if export else node


def dotted(node: Node) -> str:
    """The name that an expression starts from and the attributes that follow: "a.b.c"."""
    if node.op is Op.CALL:
        return dotted(node.parts[0])
    if node.op in (Op.MEMBER, Op.SAFE_MEMBER):
        return f"{dotted(node.parts[0])}.{node.text}"
    return node.text if node.op in (Op.NAME, Op.FUNCTION, Op.CLASS) else ""


def bindings(pattern: Node, value: Node) -> list[tuple[str, Node]]:
    """The names that a pattern binds, each with an expression for its value."""
    if pattern.op is Op.NAME:
        return [(pattern.text, value)]
    if pattern.op is Op.DEFAULT:
        return bindings(pattern.parts[0], Node(Op.OR, "", (value, pattern.parts[1])))
    if pattern.op is Op.OBJECT:
        fields = (part for part in pattern.parts if part.op is Op.FIELD)
        return [pair for f in fields for pair in bindings(f.parts[0], member(value, f.text))]
    if pattern.op is Op.LIST:
        return [pair for part in pattern.parts for pair in bindings(part, ANYTHING)]
    return []
