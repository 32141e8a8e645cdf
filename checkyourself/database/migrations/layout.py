"""The tables and columns that a run of steps leaves."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from checkyourself.database.histories import History
from checkyourself.database.migrations.reading import steps_by_file
from checkyourself.database.migrations.steps import Do, Field, Step
from checkyourself.database.sql.grammar import Name
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_NOT_NULL = Regex(
    r'(?i)(?:\A|\bcheck\s*\()[\s("]*(\w+)"?\s+is\s+not\s+null[\s)]*(?:not\s+valid)?\Z|\((\w+)__isnull\W+False'
)


class Check(NamedTuple):
    """A constraint that keeps a column from being null."""

    name: str
    # In lower case.
    column: str
    is_valid: bool


@dataclass
class Shape:
    name: Name
    fields: dict[str, Field] = field(default_factory=dict)
    # It may have other columns too: it was made from a query, or outside the migrations.
    is_open: bool = False
    is_view: bool = False
    # The names of its indexes and constraints, where the migrations gave them one.
    indexes: frozenset[str] = frozenset()
    checks: tuple[Check, ...] = ()

    def column(self, name: str) -> Field | None:
        alike = (field for key, field in self.fields.items() if key.lower() == name.lower())
        return self.fields.get(name) or next(alike, None)


class Layout:
    def __init__(self, shapes: Iterable[Shape] = ()) -> None:
        self.shapes: dict[Name, Shape] = {}
        # For each name in lower case and with no schema, the names that it has stood for.
        self._spellings: dict[str, dict[Name, None]] = {}
        # The table that last had each index or constraint.
        self._indexed: dict[str, Shape] = {}
        for shape in shapes:
            self._put(replace(shape, fields=dict(shape.fields)))

    def find(self, name: Name) -> Shape | None:
        """MySQL and SQLite ignore case, so another spelling will do if the exact one is absent."""
        alike = (s for s in self.in_any_schema(name.name) if s.name.schema == name.schema)
        return self.shapes.get(name) or next(alike, None)

    def in_any_schema(self, name: str) -> list[Shape]:
        return [self.shapes[n] for n in self._spellings.get(name.lower(), ()) if n in self.shapes]

    def has(self, table: str, column: str = "") -> bool:
        """Whether a table of this name, in any schema, is there and may have the column."""
        shapes = self.in_any_schema(table)
        return any(not column or shape.is_open or shape.column(column) for shape in shapes)

    def apply(self, step: Step) -> None:
        if step.do in (Do.CREATE_TABLE, Do.CREATE_VIEW):
            if not (step.is_guarded and step.table in self.shapes):
                fields = {field.name: field for field in step.fields}
                is_view = step.do is Do.CREATE_VIEW
                self._put(Shape(step.table, fields, not fields, is_view))
        elif step.do is Do.DROP_SCHEMA:
            for dropped in self.in_schema(step.table.name):
                del self.shapes[dropped.name]
        elif step.do is Do.DROP_INDEX:
            if owner := self.find(step.table) or self._indexed.get(step.to.name):
                owner.indexes -= {step.to.name}
                owner.checks = tuple(c for c in owner.checks if c.name != step.to.name)
        elif shape := self.find(step.table) or self._made_elsewhere(step):
            self._alter(shape, step)

    def in_schema(self, schema: str) -> list[Shape]:
        return [s for s in self.shapes.values() if (s.name.schema or "public") == schema]

    def _put(self, shape: Shape) -> Shape:
        self.shapes[shape.name] = shape
        self._spellings.setdefault(shape.name.name.lower(), {})[shape.name] = None
        self._indexed |= dict.fromkeys(shape.indexes, shape)
        return shape

    def _made_elsewhere(self, step: Step) -> Shape | None:
        if step.do not in (Do.ADD_COLUMN, Do.RENAME_COLUMN, Do.RENAME_TABLE):
            return None
        if step.is_guarded and step.do is not Do.ADD_COLUMN:
            return None
        return self._put(Shape(step.table, is_open=True))

    def _alter(self, shape: Shape, step: Step) -> None:
        old = shape.column(step.column) if step.column else None
        match step.do:
            case Do.DROP_TABLE | Do.DROP_VIEW:
                del self.shapes[shape.name]
            case Do.RENAME_TABLE:
                del self.shapes[shape.name]
                shape.name = step.to
                self._put(shape)
            case Do.ADD_COLUMN:
                shape.fields.setdefault(step.column, step.fields[0])
            case Do.DROP_COLUMN if old:
                del shape.fields[old.name]
            case Do.RENAME_COLUMN if old or not step.is_guarded:
                renamed = shape.fields.pop(old.name) if old else Field(step.column)
                shape.fields[step.to.name] = renamed._replace(name=step.to.name)
            case Do.SET_TYPE if old:
                shape.fields[old.name] = old._replace(type=step.fields[0].type)
            case Do.SET_NOT_NULL if old:
                shape.fields[old.name] = old._replace(is_required=True)
            case Do.SET_DEFAULT if old:
                shape.fields[old.name] = old._replace(default=step.detail)
            case Do.DROP_NOT_NULL if old:
                shape.fields[old.name] = old._replace(is_required=False)
            case Do.INDEX | Do.CONSTRAIN if step.to.name:
                shape.indexes |= {step.to.name}
                self._indexed[step.to.name] = shape
                if step.detail == "check" and (found := _NOT_NULL.search(step.text)):
                    column = (found[1] or found[2]).lower()
                    shape.checks += (Check(step.to.name, column, not step.is_online),)
            case Do.VALIDATE:
                shape.checks = tuple(
                    check._replace(is_valid=check.is_valid or check.name == step.to.name)
                    for check in shape.checks
                )


@fact
def layout_of(project: Project, history: History) -> Layout:
    """What an empty database becomes. Copy it to apply more."""
    layout = Layout()
    for steps in steps_by_file(project, history).values():
        for step in steps:
            layout.apply(step)
    return layout
