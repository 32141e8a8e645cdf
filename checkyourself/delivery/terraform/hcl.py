"""HCL's syntax, and the value of an expression."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from checkyourself.delivery.terraform.functions import call
from checkyourself.delivery.terraform.values import (
    Reference,
    Unknown,
    Value,
    as_text,
    field,
    is_true,
)

# Steps and characters for one resource. Locals can double a value with each line.
_BUDGET = 500_000
_ACCESSORS = ("get_attr", "index", "splat")
_ESCAPES = (('\\"', '"'), ("\\n", "\n"), ("\\t", "\t"), ("$${", "${"))
Names = dict[str, Value]


class TooLarge(Exception):
    """A value grows beyond what any real configuration holds."""


class Body(NamedTuple):
    """A block or a file, as written."""

    # The block's type, then its labels.
    labels: tuple[str, ...]
    node: Node
    attributes: dict[str, Node]
    nested: list[Node]

    @property
    def blocks(self) -> Iterator["Body"]:
        return map(read_body, self.nested)


def parse_hcl(text: bytes) -> Node:
    return _parser().parse(text + b"\n").root_node


def read_body(node: Node) -> Body:
    labels, attributes, nested = [], {}, []
    for child in node.named_children:
        if child.type in ("identifier", "string_lit"):
            labels.append(text_of(child).strip('"'))
        for member in child.named_children if child.type == "body" else ():
            if member.type == "block":
                nested.append(member)
            elif member.type == "attribute":
                name, *_, expression = _parts(member)
                attributes[text_of(name)] = expression
    return Body(tuple(labels), node, attributes, nested)


def first_error_line(node: Node) -> int:
    while not node.is_error and (inner := [child for child in node.children if child.has_error]):
        node = inner[0]
    return line_of(node)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def pairs_of(collection: Value) -> list[tuple[Value, Value]]:
    """The keys and values to repeat over. One unknown pair stands for an unknown collection."""
    if isinstance(collection, Unknown | Reference):
        return [(collection, collection)]
    if isinstance(collection, dict):
        return list(collection.items())
    return list(enumerate(collection)) if isinstance(collection, list) else []


class Budget:
    def __init__(self) -> None:
        self._left = _BUDGET

    def renew(self) -> None:
        self._left = _BUDGET

    def spend(self, value: Value) -> Value:
        """Pays for one use of a value, by its size."""
        self._left -= 10 + (len(value) if isinstance(value, str) else 0)
        if self._left < 0:
            raise TooLarge
        if isinstance(value, list | dict):
            for item in (*value, *value.values()) if isinstance(value, dict) else value:
                self.spend(item)
        return value


class Evaluator(NamedTuple):
    # Takes a dotted name such as ["var", "ports"]: its value, and how many parts that used.
    resolve: Callable[[list[Value]], tuple[Value, int]]
    read_file: Callable[[Value], Value]
    budget: Budget

    def value(self, node: Node, names: Names) -> Value:
        """`names` are those that loops have bound, such as `each`."""
        self.budget.spend(None)
        kind = node.type
        if kind in ("string_lit", "quoted_template", "heredoc_template"):
            return self._template(node, names)
        if kind in ("numeric_lit", "bool_lit", "null_lit"):
            text = text_of(node)
            constants = {"true": True, "false": False, "null": None}
            return int(text) if text.isdigit() and len(text) < 20 else constants.get(text, text)
        if kind in ("binary_operation", "unary_operation"):
            return self._operation(node, names)
        if kind in ("for_tuple_expr", "for_object_expr"):
            return self._loop(node, names)
        if kind == "function_call":
            return self._call(node, names)
        if kind == "conditional":
            return self._choice(node, names)
        if kind == "tuple":
            return self._operands(node, names)
        if kind == "object":
            members = (_parts(part) for part in _parts(node) if part.type == "object_elem")
            return {self._key(key, names): self.value(item, names) for key, *_, item in members}
        return self._chain(_parts(node), names)

    def _operands(self, node: Node, names: Names) -> list[Value]:
        return [self.value(part, names) for part in _expressions(node)]

    def _key(self, node: Node, names: Names) -> str:
        text = text_of(node)
        return text if text.replace("-", "_").isidentifier() else as_text(self.value(node, names))

    def _chain(self, parts: list[Node], names: Names) -> Value:
        """A term and the attributes and indexes after it, which the grammar gives as siblings."""
        if not parts:
            return Unknown("an expression")
        keys = [self._accessor(part, names) for part in parts[1:] if part.type in _ACCESSORS]
        if parts[0].type != "variable_expr":
            value = self.value(parts[0], names)
            if not keys:
                return value
        elif (name := text_of(parts[0])) in names:
            value = names[name]
        else:
            value, used = self.resolve([name, *keys])
            keys = keys[used - 1 :]
        for key in keys:
            value = field(value, key)
        return self.budget.spend(value)

    def _accessor(self, node: Node, names: Names) -> Value:
        if node.type == "get_attr":
            return text_of(_parts(node)[-1])
        inner = _parts(node)[0]
        if inner.type == "new_index":
            return self.value(_parts(inner)[0], names)
        return int(text_of(inner)[1:10]) if inner.type == "legacy_index" else Unknown("a splat")

    def _operation(self, node: Node, names: Names) -> Value:
        parts = [part for part in node.children if part.type != "comment"]
        at = next(n for n, part in enumerate(parts) if not part.is_named and part.type not in "()")
        sides = ([part for part in side if part.is_named] for side in (parts[:at], parts[at + 1 :]))
        return call(parts[at].type, [self._chain(side, names) for side in sides if side])

    def _choice(self, node: Node, names: Names) -> Value:
        test, yes, no = _expressions(node)
        verdict = is_true(self.value(test, names))
        if not isinstance(verdict, Unknown):
            return self.value(yes if verdict else no, names)
        either = self.value(yes, names)
        return either if either == self.value(no, names) else verdict

    def _call(self, node: Node, names: Names) -> Value:
        name, *rest = _parts(node)
        arguments = self._operands(rest[-1], names) if rest else []
        if arguments and _parts(rest[-1])[-1].type == "ellipsis":
            arguments[-1:] = [item for _, item in pairs_of(arguments[-1])]
        if text_of(name) in ("file", "templatefile") and arguments:
            return self.budget.spend(self.read_file(arguments[0]))
        return call(text_of(name), arguments)

    def _loop(self, node: Node, names: Names) -> Value:
        parts = {part.type: part for part in _parts(node)}
        *variables, source = _parts(parts["for_intro"])
        collection = self.value(source, names)
        if isinstance(collection, Unknown | Reference):
            return collection
        rows = []
        for key, item in pairs_of(collection):
            inner = names | dict(zip(map(text_of, variables[::-1]), (item, key), strict=False))
            tests = self._operands(parts["for_cond"], inner) if "for_cond" in parts else [True]
            if isinstance(keep := is_true(tests[0]), Unknown):
                return keep
            if keep:
                rows.append(self._operands(node, inner))
        if node.type == "for_tuple_expr":
            return [row[0] for row in rows]
        return {as_text(row[0]): row[1] for row in rows}

    def _template(self, node: Node, names: Names) -> Value:
        parts = node.named_children
        opening, *inside, closing = parts[1:] if node.type == "heredoc_template" else parts
        if any(part.type == "template_directive" for part in inside):
            return Unknown("a template directive")
        if [part.type for part in inside] == ["template_interpolation"]:
            return next(iter(self._operands(inside[0], names)), "")
        raw, start, pieces = node.text or b"", opening.end_byte, []
        for part in (*(p for p in inside if p.type == "template_interpolation"), closing):
            literal = raw[start - node.start_byte : part.start_byte - node.start_byte].decode()
            for escape, meaning in _ESCAPES if node.type != "heredoc_template" else ():
                literal = literal.replace(escape, meaning)
            pieces += [literal, *map(as_text, self._operands(part, names))]
            start = part.end_byte
        return "".join(pieces)


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _expressions(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type == "expression"]


@cache
def _parser() -> Parser:
    import tree_sitter_hcl

    return Parser(Language(tree_sitter_hcl.language()))
