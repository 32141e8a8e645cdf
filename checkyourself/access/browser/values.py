"""Where a value comes from: followed back through variables, state, props, calls and imports."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.bindings import (
    ANY,
    NAMES,
    Binding,
    assigned_to,
    binding_of,
    imported,
    occurrences,
)
from checkyourself.access.browser.callers import uses_of
from checkyourself.access.browser.nodes import (
    CALLS,
    FUNCTIONS,
    arguments_of,
    call_of,
    callee_of,
    descendants,
    field,
    holder_of,
    last_name,
    literal_of,
    operator_of,
    parts_of,
    properties_of,
    text_of,
    unwrapped,
)
from checkyourself.languages.syntax import Source, ancestors
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_MAX_STEPS = 250
_MAX_CALL_DEPTH = 3
_MAX_KEYS = 6
_ENVIRONMENT = Regex(r"(?:import\.meta|process|\(import\.meta as any\))\??\.env")
# Methods whose result is made of their receiver's text or items.
_SAME_VALUE = frozenset(
    "trim trimStart trimEnd toLowerCase toUpperCase toString slice substring substr split join "
    "replace replaceAll concat filter sort reverse flat catch".split()
)
_ONE_ITEM = frozenset(("find", "at", "pop", "shift"))
_PER_ITEM = frozenset("map flatMap forEach filter find findIndex some every".split())
_FIRST_ARGUMENT = frozenset(
    "String atob btoa decodeURIComponent ref reactive signal $state $derived useRef useCallback "
    "memo forwardRef freeze parse marked makeHtml render".split()
)
_CALLBACK_RESULT = frozenset(("useMemo", "computed", "map", "flatMap"))
_NO_RETURN_INSIDE = FUNCTIONS | {"lexical_declaration", "expression_statement", "return_statement"}


class Value(NamedTuple):
    source: Source
    node: Node
    # The properties that are still to be read from the node's value.
    keys: tuple[str, ...] = ()
    # The call that was entered to get here, which gives the parameters their values.
    frame: "Frame | None" = None

    def at(self, node: Node, *keys: str) -> "Value":
        return Value(self.source, unwrapped(node), (*keys, *self.keys), self.frame)

    def only(self, node: Node) -> "Value":
        return Value(self.source, unwrapped(node), (), self.frame)


class Frame(NamedTuple):
    function: Node
    call: Value


Stop = Callable[[Value], bool]


def origins(
    project: Project, start: Value, stop: Stop = lambda _: False, *, callers: bool = True
) -> list[Value]:
    """The expressions that a value is made of and that cannot be followed further.

    Without `callers`, the parameters of the function that holds `start` are such expressions.
    """
    return _Trace(project, stop, callers).origins(start.at(start.node))


def environment_name(value: Value) -> str:
    """The name of the environment variable that an origin reads, or ""."""
    return value.keys[0] if value.keys and _ENVIRONMENT.fullmatch(text_of(value.node)) else ""


class _Trace:
    """One search, with one budget of steps for all that it follows."""

    def __init__(self, project: Project, stop: Stop, callers: bool) -> None:
        self._project = project
        self._stop = stop
        self._callers = callers
        self._budget = _MAX_STEPS

    def origins(self, start: Value) -> list[Value]:
        found, pending, seen = [], [start], set()
        while pending:
            value = pending.pop()
            key = (
                value.source.path,
                value.node.byte_range,
                value.keys,
                value.frame and value.frame.call.node,
            )
            if key in seen:
                continue
            seen.add(key)
            self._budget -= 1
            ends = self._budget < 0 or len(value.keys) > _MAX_KEYS or self._stop(value)
            if steps := [] if ends else list(self._steps(value)):
                self._budget -= len(steps) // 4
                pending += reversed(steps)
            else:
                found.append(value)
        return found

    def _steps(self, value: Value) -> Iterable[Value]:
        node, kind = value.node, value.node.type
        if kind in NAMES:
            return self._named(value)
        if kind in CALLS:
            return self._result(value)
        if kind in ("member_expression", "subscript_expression"):
            return _owner(value)
        if kind in ("object", "array", "class_declaration"):
            return _members(value)
        if kind == "template_string":
            return [value.at(p) for p in node.named_children if p.type == "template_substitution"]
        if kind == "ternary_expression":
            return map(value.at, parts_of(node)[1:])
        if kind == "binary_expression" and operator_of(node) in ("||", "??", "+", "&&"):
            return map(value.at, parts_of(node)[operator_of(node) == "&&" :])
        if kind == "this":
            return [value.at(owner) for owner in _owners_of_this(node)][:1]
        return ()

    def _named(self, value: Value) -> Iterator[Value]:
        source, name = value.source, text_of(value.node)
        binding = binding_of(self._project, source, name, value.node)
        if binding is None:
            if found := imported(self._project, source, name):
                yield Value(found[0], unwrapped(found[1]), value.keys)
            return
        if binding.parameter is not None:
            given = list(self._arguments(value, binding, binding.parameter))
            yield from given
            if given and binding.default:
                yield value.at(binding.default)
            return
        if items := field(binding.owner, "right"):
            yield value.at(items, ANY, *binding.keys)
        elif initial := field(binding.owner, "value"):
            yield from _state(value, binding, unwrapped(initial)) or [
                value.at(initial, *binding.keys)
            ]
        elif field(binding.owner, "body"):
            yield value.at(binding.owner)
        yield from map(value.at, assigned_to(source, name, binding.scope))

    def _arguments(self, value: Value, binding: Binding, position: int) -> Iterator[Value]:
        function, keys = binding.owner, (*binding.keys, *value.keys)
        if value.frame and value.frame.function == function:
            entered = value.frame.call._replace(keys=keys)
            yield from map(entered.at, arguments_of(entered.node)[position : position + 1])
            return
        holder = holder_of(function)
        if holder and holder.type == "arguments" and holder.parent:
            callee = callee_of(holder.parent)
            receiver, method = field(callee, "object"), last_name(callee)
            if receiver and position == 0 and (method in _PER_ITEM or method == "then"):
                yield value.at(receiver, *([] if method == "then" else [ANY]), *binding.keys)
        for source, use in uses_of(self._project, value.source, function) if self._callers else ():
            if call := call_of(use):
                given = arguments_of(call)[position : position + 1]
                yield from (Value(source, argument, keys) for argument in given)
            elif position == 0 and keys and (prop := _attribute(use.parent, keys[0])):
                yield Value(source, prop, keys[1:])

    def _result(self, value: Value) -> Iterator[Value]:
        callee, arguments = callee_of(value.node), arguments_of(value.node)
        name, receiver = last_name(callee), field(callee, "object")
        if receiver and name in _SAME_VALUE:
            yield value.at(receiver)
        elif receiver and name in _ONE_ITEM:
            yield value.at(receiver, ANY)
        elif arguments and name in _FIRST_ARGUMENT:
            yield value._replace(keys=_without(value.keys, "value", "current")).at(arguments[0])
        elif arguments and name == "useContext":
            yield from self._provided(value, arguments[0])
        elif arguments and name in _CALLBACK_RESULT:
            yield from self._returned(
                value._replace(keys=_without(value.keys, ANY, "value")), arguments[0], None
            )
        elif _depth(value) < _MAX_CALL_DEPTH:
            yield from self._returned(value, callee, value)

    def _returned(self, value: Value, callee: Node, call: Value | None) -> Iterator[Value]:
        for source, function, keys, _ in self._apart(value.only(callee)):
            if function.type == "class_declaration" and value.node.type == "new_expression":
                yield Value(source, function, value.keys)
            elif function.type in FUNCTIONS and not keys:
                frame = Frame(function, call) if call else value.frame
                yield from (Value(source, r, value.keys, frame) for r in _returns(function))

    def _provided(self, value: Value, context: Node) -> Iterator[Value]:
        """What the providers in the file that makes a React context give it."""
        for source, made, _, _ in self._apart(value.only(context)):
            name = last_name(field(holder_of(made), "name"))
            for use in occurrences(source, name, source.root):
                if given := _attribute(use.parent and use.parent.parent, "value"):
                    yield Value(source, given, value.keys)

    def _apart(self, value: Value) -> list[Value]:
        """A search within the search, which recursive code cannot nest without end."""
        self._budget -= 3
        return self.origins(value)


def _owner(value: Value) -> Iterator[Value]:
    node = value.node
    owner, index = field(node, "object"), field(node, "index")
    key = (literal_of(index) or ANY) if index else last_name(node)
    if owner and key != "length" and not _ENVIRONMENT.fullmatch(text_of(node)):
        yield value.at(owner, key)


def _owners_of_this(node: Node) -> Iterator[Node]:
    for above in ancestors(node):
        if above.type == "class_declaration":
            yield above
        elif above.type == "method_definition" and above.parent and above.parent.type == "object":
            yield above.parent


def _members(value: Value) -> Iterator[Value]:
    node, keys = value.node, value.keys
    if node.type == "array":
        item = value._replace(
            keys=keys[1:] if keys and (keys[0] == ANY or keys[0].isdigit()) else keys
        )
        yield from ((value if p.type == "spread_element" else item).at(p) for p in parts_of(node))
    elif keys and node.type == "object":
        member = value._replace(keys=keys[1:])
        yield from (member.at(v) for name, v in properties_of(node) if keys[0] in (name, ANY))
        yield from (value.at(part) for part in parts_of(node) if part.type == "spread_element")
    elif keys and (body := field(node, "body")):
        member = value._replace(keys=keys[1:])
        yield from (member.at(v) for name, v in properties_of(body) if name == keys[0])
        yield from map(member.at, assigned_to(value.source, keys[0], body))


def _state(value: Value, binding: Binding, initial: Node) -> list[Value]:
    """The first value of a React state variable, and all that its setter is given."""
    if (
        binding.keys != ("0",)
        or initial.type not in CALLS
        or last_name(callee_of(initial)) != "useState"
    ):
        return []
    given = arguments_of(initial)[:1]
    for setter in parts_of(field(binding.owner, "name"))[1:2]:
        for use in occurrences(value.source, text_of(setter), binding.scope):
            given += _given_to(use)
    results = (_returns(node) if node.type in FUNCTIONS else [node] for node in given)
    return [value.at(node) for nodes in results for node in nodes]


def _given_to(function: Node) -> list[Node]:
    """The arguments where a name is called, or the promise in `promise.then(name)`."""
    if call := call_of(function):
        return arguments_of(call)
    holder = holder_of(function)
    outer = holder.parent if holder and holder.type == "arguments" else None
    callee = callee_of(outer) if outer else None
    promise = field(callee, "object") if last_name(callee) == "then" else None
    return [promise] if promise else []


def _returns(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [unwrapped(body)] if body else []
    statements = (n for n in descendants(body, _NO_RETURN_INSIDE) if n.type == "return_statement")
    return [unwrapped(result) for statement in statements for result in parts_of(statement)]


def _attribute(element: Node | None, name: str) -> Node | None:
    attributes = (parts_of(part) for part in parts_of(element) if part.type == "jsx_attribute")
    return next((unwrapped(parts[-1]) for parts in attributes if text_of(parts[0]) == name), None)


def _without(keys: tuple[str, ...], *leading: str) -> tuple[str, ...]:
    return keys[1:] if keys and keys[0] in leading else keys


def _depth(value: Value) -> int:
    return 1 + _depth(value.frame.call) if value.frame else 0
