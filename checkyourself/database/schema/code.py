"""Reads the declarations that ORMs are made of from the IR, through constants and imports."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from checkyourself.languages.ir import NULL, Class, Node, Op
from checkyourself.languages.lowered import class_at, expression_at, function_at, module_at
from checkyourself.languages.modules import (
    Definition,
    Namespace,
    PackageExport,
    Target,
    resolve_export,
    resolve_name,
)
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_MAX_STEPS = 9
_MEMBERS = (Op.MEMBER, Op.SAFE_MEMBER)


class Code(NamedTuple):
    """An expression, with the file and the local variables that give its names their meaning."""

    project: Project
    path: str
    node: Node = NULL
    variables: Mapping[str, Node] = {}
    # How many definitions were followed to get here. They may form a cycle.
    steps: int = 0

    def __bool__(self) -> bool:
        return self.node is not NULL

    def at(self, node: Node) -> "Code":
        return Code(self.project, self.path, node, self.variables, self.steps)

    @property
    def parts(self) -> list["Code"]:
        return [self.at(part) for part in self.node.parts]

    @property
    def value(self) -> "Code":
        """What it stands for, as far as the project's own code says."""
        node = self.node
        if node.op is Op.LATER:
            return self.at(expression_at(self.project, self.path, node.start, node.end)).value
        if node.op in (Op.BLOCK, Op.DECORATED) and node.parts:
            return self.at(node.parts[-1 if node.op is Op.BLOCK else 0]).value
        if self.steps >= _MAX_STEPS:
            return self
        if node.op is Op.NAME and node.text in self.variables:
            return self._replace(node=self.variables[node.text], steps=self.steps + 1).value
        if isinstance(target := self._target(), Definition):
            return Code(self.project, target.path, target.node, {}, self.steps + 1).value
        if node.op in _MEMBERS and not target and (found := self.parts[0]._member(node.text)):
            return found._replace(steps=max(found.steps, self.steps) + 1).value
        return self

    def _member(self, name: str) -> "Code | None":
        owner = self.value
        if owner.node.op is Op.CLASS:
            node = owner.own_class.members.get(name)
            return owner.at(node) if node else None
        return owner.fields.get(name) if owner.node.op is Op.OBJECT else None

    def _target(self) -> Target | None:
        if self.node.op is Op.NAME and self.node.text not in self.variables:
            return resolve_name(self.project, self.path, self.node.text)
        above = self.parts[0]._target() if self.node.op in _MEMBERS else None
        if isinstance(above, PackageExport):
            return PackageExport(above.specifier, self.node.text)
        if isinstance(above, Namespace):
            return resolve_export(self.project, above.path, self.node.text)
        return None

    @property
    def label(self) -> str:
        """Its last name, or that of what it calls, before any renaming by an import."""
        node = self.node
        if node.op in (Op.CALL, Op.INDEX):
            return self.parts[0].label
        target = self._target()
        if isinstance(target, Definition | PackageExport) and target.name not in ("", "default"):
            return target.name
        return node.text if node.op in (Op.NAME, Op.CLASS, Op.TEXT, *_MEMBERS) else ""

    @property
    def package(self) -> str:
        """The module outside the project that it, or what it calls, comes from."""
        target = self.parts[0]._target() if self.node.op is Op.CALL else self._target()
        return target.specifier if isinstance(target, PackageExport) else ""

    @property
    def text(self) -> str:
        """A constant string, or nothing."""
        value = self.value
        if value.node.op is Op.TEMPLATE:
            return "".join(part.text for part in value.parts)
        return value.node.text if value.node.op is Op.TEXT else ""

    @property
    def flag(self) -> bool | None:
        """Mongoose writes `[true, "message"]`."""
        value = self.value
        node = value.node.parts[0] if value.node.op is Op.LIST and value.node.parts else value.node
        return {"true": True, "false": False}.get(node.text) if node.op is Op.LITERAL else None

    @property
    def shown(self) -> str | None:
        """A default, as a constant's text or the name of what computes it."""
        value = self.value
        is_constant = value.node.op in (Op.TEXT, Op.LITERAL)
        return (value.node.text if is_constant else self.label) if value else None

    @property
    def result(self) -> "Code":
        """What a function returns. Any other value is its own result."""
        value = self.value
        if value.node.op is not Op.FUNCTION:
            return self
        body = function_at(self.project, value.path, value.node.start, value.node.end).body
        statements = body.parts if body.op is Op.BLOCK else (body,)
        returned = next((s.parts[0] for s in statements if s.op is Op.RETURN), NULL)
        variables = {**value.variables, **_declared(statements)}
        return value._replace(node=returned, variables=variables, steps=value.steps + 1)

    @property
    def made(self) -> "Code":
        """Its value, through calls of the project's own functions."""
        value = self.value
        if value.node.op is Op.CALL and value.steps < _MAX_STEPS:
            callee = value.parts[0].value
            if callee.node.op is Op.FUNCTION:
                return callee.result.made
        return value

    @property
    def fields(self) -> "Fields":
        value, found = self.result.made, Fields(self.at(NULL))
        for part in value.parts if value.node.op is Op.OBJECT else ():
            if part.node.op is Op.FIELD:
                found[part.node.text] = part.parts[0]
            elif part.node.op is Op.SPREAD and part.steps < _MAX_STEPS:
                found.update(part.parts[0].fields)
        return found

    @property
    def items(self) -> list["Code"]:
        """Those of a list, or the values of an object or an enumeration."""
        value = self.result.value
        if value.node.op is Op.CLASS:
            return [value.at(node) for node in value.own_class.members.values()]
        return value.parts if value.node.op is Op.LIST else list(value.fields.values())

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(filter(None, (item.text for item in self.items)))

    @property
    def arguments(self) -> list["Code"]:
        given = self.parts[1:] if self.node.op is Op.CALL else []
        return [argument for argument in given if argument.node[:2] != (Op.OBJECT, "keywords")]

    def argument(self, position: int) -> "Code":
        return (*self.arguments[position : position + 1], self.at(NULL))[0]

    @property
    def options(self) -> "Fields":
        """A call's keyword arguments, or its last argument that is an object."""
        given = self.parts[:0:-1] if self.node.op is Op.CALL else []
        objects = (argument for argument in given if argument.value.node.op is Op.OBJECT)
        return next(objects, self.at(NULL)).fields

    @property
    def chain(self) -> list["Code"]:
        """The calls of `a(1).b().c(2)`, from the first."""
        value = self.made
        if value.node.op is not Op.CALL:
            return []
        callee = value.parts[0]
        return [*(callee.parts[0].chain if callee.node.op in _MEMBERS else ()), value]

    @property
    def own_class(self) -> Class:
        return class_at(self.project, self.path, self.node.start, self.node.end)

    def walk(self, words: Regex[bytes], within: str = "") -> Iterator[tuple["Code", str]]:
        """Each node, with the class around it. Only code that holds one of the words is lowered."""
        pending = [self.node]
        while pending:
            node = pending.pop()
            yield self.at(node), within
            pending += node.parts[::-1]
            is_deferred = node.op in (Op.LATER, Op.FUNCTION, Op.CLASS)
            if is_deferred and words.search(self.project.text(self.path), node.start, node.end):
                inner = self.at(node)._inside()
                yield from inner.walk(words, node.text if node.op is Op.CLASS else within)

    def _inside(self) -> "Code":
        span = self.project, self.path, self.node.start, self.node.end
        if self.node.op is Op.LATER:
            return self.at(expression_at(*span))
        if self.node.op is Op.CLASS:
            return self.at(Node(Op.BLOCK, "", class_at(*span).body))
        body = function_at(*span).body
        return self._replace(node=body, variables={**self.variables, **_declared(body.parts)})


class Fields(dict[str, Code]):
    """One that is absent is `null`."""

    def __init__(self, absent: Code) -> None:
        super().__init__()
        self.absent = absent

    def __missing__(self, key: str) -> Code:
        return self.absent


def whole_file(project: Project, path: str) -> Code:
    module = module_at(project, path)
    return Code(project, path, Node(Op.BLOCK, "", (*module.hoisted, *module.body)))


def definitions(project: Project, path: str) -> dict[str, Code]:
    return {
        name: Code(project, path, node) for name, node in module_at(project, path).names.items()
    }


def _declared(statements: tuple[Node, ...]) -> dict[str, Node]:
    setting = (s.parts for s in statements if s.op in (Op.DECLARE, Op.ASSIGN))
    return {pattern.text: value for pattern, value, *_ in setting if pattern.op is Op.NAME}
