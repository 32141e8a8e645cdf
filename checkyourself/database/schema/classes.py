"""A model's class, with what it takes from its bases and mixins."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.schema.code import Code, Fields, definitions
from checkyourself.languages.ir import NULL, Node, Op
from checkyourself.project.facts import Project

_MAX_CLASSES = 40


class Attribute(NamedTuple):
    value: Code
    annotation: Code
    # Its decorators, by name.
    marks: dict[str, Code]


class Model(NamedTuple):
    name: str
    # Its class, then the project's own that it inherits from, the nearest first.
    classes: tuple[Code, ...]
    # The bases that are not classes of the project.
    outside: tuple[Code, ...]

    @property
    def path(self) -> str:
        return self.classes[0].path

    @property
    def own(self) -> Fields:
        return members_of(self.classes[0])

    @property
    def decorators(self) -> dict[str, Code]:
        marks = map(self.classes[0].at, self.classes[0].own_class.decorators)
        return {mark.label: mark for mark in marks}

    def attributes(self) -> dict[str, Attribute]:
        found = {}
        for code in reversed(self.classes):
            own = code.own_class
            inner = {name: node for name, node in own.members.items() if node.op is Op.CLASS}
            code = code._replace(variables=inner)
            for name in dict.fromkeys((*own.marks, *own.types, *own.members)):
                value, annotation = (
                    code.at(held.get(name, NULL)) for held in (own.members, own.types)
                )
                nodes = own.marks.get(name, ()) or _decorators(value.node)
                found[name] = Attribute(
                    value, annotation, {m.label: m for m in map(code.at, nodes)}
                )
        return found

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(code.at(base).label for code in self.classes for base in code.own_class.bases)

    def inherits(self, *names: str) -> bool:
        return any(base.label.startswith(names) for base in self.outside)


def models_in(project: Project, path: str) -> Iterator[Model]:
    for name, code in definitions(project, path).items():
        if code.node.op in (Op.CLASS, Op.DECORATED, Op.BLOCK) and code.value.node.op is Op.CLASS:
            yield model_of(name, code.value)


def model_of(name: str, code: Code) -> Model:
    classes: dict[tuple[str, int], Code] = {}
    outside, pending = [], [code]
    while pending and len(classes) < _MAX_CLASSES:
        base = pending.pop()
        value = (base.parts[0] if base.node.op is Op.INDEX else base).made._replace(steps=0)
        if value.node.op is not Op.CLASS:
            outside.append(value)
        elif (value.path, value.node.start) not in classes:
            classes[value.path, value.node.start] = value
            pending += map(value.at, reversed(value.own_class.bases))
    return Model(name, tuple(classes.values()), tuple(outside))


def members_of(code: Code) -> Fields:
    found = Fields(code.at(NULL))
    if code.node.op is Op.CLASS:
        found.update((name, code.at(node)) for name, node in code.own_class.members.items())
    return found


def _decorators(node: Node) -> tuple[Node, ...]:
    return node.parts[1:] if node.op is Op.DECORATED else ()
