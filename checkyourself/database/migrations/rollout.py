"""Runs a change's steps on the base's tables, and remembers what each one met."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.layout import Layout, Shape
from checkyourself.database.migrations.steps import REMOVING, Do, Field, Step
from checkyourself.database.replay.session import WORD
from checkyourself.database.sql.grammar import Name


class Met(NamedTuple):
    """A step, and what it was done to."""

    step: Step
    turn: int
    # The base's names for its table and its column. None for one that the change makes.
    table: Name | None
    column: str | None
    # The table as it stood, or None if no migration made it.
    shape: Shape | None

    @property
    def field(self) -> Field | None:
        return self.shape.column(self.step.column) if self.shape else None


class Rollout:
    def __init__(self, before: Layout, steps: Iterable[Step], beside: Iterable[Step] = ()) -> None:
        """The steps `beside` are the change's other migrations, which may run at any point."""
        self._beside = [step for step in beside if step.do is Do.WRITE]
        self.before, self.after = before, Layout(before.shapes.values())
        self.met: list[Met] = []
        # For each name that has changed hands, the base's name for what has it now.
        self._tables: dict[Name, Name | None] = {}
        self._columns: dict[tuple[Name, str], str | None] = {}
        self._gone: set[Name] = set()
        self._is_unsure = False
        for step in steps:
            for each in self._one_by_one(step):
                self._run(each)
        self._emptying = self.doing(Do.EMPTY)

    def doing(self, *verbs: Do) -> list[Met]:
        return [met for met in self.met if met.step.do in verbs]

    def name_now(self, table: Name) -> Name:
        return next((now for now, was in self._tables.items() if was == table), table)

    def is_old(self, table: Name, column: str = "") -> bool:
        """Whether what has this name in the end is something of the base's, with its data."""
        was = self._tables.get(table, table)
        return was is not None and self._columns.get((was, column), column) is not None

    def writes_before(self, met: Met, since: int = 0) -> list[set[str]]:
        """The words, in lower case, of each earlier step that may have copied or filled data."""
        steps = (*self._beside, *(earlier.step for earlier in self.met[since : met.turn]))
        return [
            set(WORD.findall(f"{step.text} {step.detail}".lower()))
            for step in steps
            if step.do in (Do.WRITE, Do.OPAQUE) or (step.do is Do.SET_TYPE and step.detail)
        ]

    def is_emptied(self, met: Met) -> bool:
        names = {met.step.table.name.lower(), met.step.spelled[0].lower()}
        return any(
            earlier.table == met.table
            if earlier.step.table.name
            else not names.isdisjoint(WORD.findall(earlier.step.text.lower()))
            for earlier in self._emptying
            if earlier.turn < met.turn
        )

    def doubt_about(self, *names: str, since: int = 0) -> Step | None:
        """A step that could not be read, and that may have made a table or a column so named."""
        for met in self.met[since:]:
            words = set(WORD.findall(f"{met.step.text} {met.step.detail}".lower()))
            is_named = HOLE in " ".join(words) or not words.isdisjoint(map(str.lower, names))
            if met.step.do is Do.OPAQUE and is_named:
                return met.step
        return None

    def _one_by_one(self, step: Step) -> list[Step]:
        if step.do is not Do.DROP_SCHEMA:
            return [step]
        return [
            step._replace(do=Do.DROP_VIEW if shape.is_view else Do.DROP_TABLE, table=shape.name)
            for shape in self.after.in_schema(step.table.name)
        ]

    def _run(self, step: Step) -> None:
        shape = self.after.find(step.table)
        if _is_skipped(step, shape) or (shape is None and step.table in self._gone and step.column):
            return
        name = shape.name if shape else step.table
        found = shape.column(step.column) if shape and step.column else None
        spelled = found.name if found else step.column
        is_new = step.do in (Do.CREATE_TABLE, Do.CREATE_VIEW) or name in self._gone
        # A step that could not be read may have made a table that is not known.
        is_new = is_new or (shape is None and self._is_unsure and step.do not in REMOVING)
        self._is_unsure |= step.do is Do.OPAQUE
        table = None if is_new else self._tables.get(name, name)
        column = self._columns.get((table, spelled), spelled) if table else None
        column = None if step.do is Do.ADD_COLUMN else column
        copy = replace(shape, fields=dict(shape.fields)) if shape else None
        self.met.append(Met(step, len(self.met), table, column, copy))
        match step.do:
            case Do.CREATE_TABLE | Do.CREATE_VIEW:
                self._tables[step.table] = None
                self._gone.discard(step.table)
            case Do.DROP_TABLE | Do.DROP_VIEW | Do.RENAME_TABLE:
                self._tables[name] = None
                self._gone.add(name)
                if step.do is Do.RENAME_TABLE:
                    self._tables[step.to] = table
                    self._gone.discard(step.to)
            case Do.ADD_COLUMN | Do.DROP_COLUMN | Do.RENAME_COLUMN if table:
                self._columns[table, spelled] = None
                if step.do is Do.RENAME_COLUMN:
                    self._columns[table, step.to.name] = column
        self.after.apply(step)


def _is_skipped(step: Step, shape: Shape | None) -> bool:
    """Whether its guard is known to keep it from running."""
    if not step.is_guarded or shape is None:
        return False
    if step.do in (Do.INDEX, Do.CONSTRAIN):
        return step.to.name in shape.indexes
    if step.do in (Do.DROP_COLUMN, Do.RENAME_COLUMN):
        return not shape.is_open and shape.column(step.column) is None
    return step.do is Do.CREATE_TABLE or (
        step.do is Do.ADD_COLUMN and shape.column(step.column) is not None
    )
