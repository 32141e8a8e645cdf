"""The base's tables, views and columns that a change's migrations drop or rename."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.layout import Shape
from checkyourself.database.migrations.rollout import Met, Rollout
from checkyourself.database.migrations.steps import REMOVING, Do, Step
from checkyourself.database.sql.grammar import Name


class Removal(NamedTuple):
    # "table", "column", "view", "view column", "function" or "parameter".
    kind: str
    # As the base has them. A function is named in `table`, and its parameter in `column`.
    table: Name
    column: str
    step: Step
    turn: int
    # The name that the head has for a column's table.
    table_now: Name
    # Empty if it is dropped.
    renamed_to: str = ""
    # An earlier step may have copied its data, or an earlier release has.
    is_copied: bool = False
    # Something else has taken its name.
    is_back: bool = False
    # The base's migrations made it. Otherwise only the statement says that it exists.
    is_known: bool = True

    @property
    def label(self) -> str:
        return f"{self.table}.{self.column}" if self.column else str(self.table)

    @property
    def loses_data(self) -> bool:
        return self.kind in ("table", "column") and not self.renamed_to


def removals_in(rollout: Rollout) -> list[Removal]:
    """Each once, by the last step that took it. A dropped table stands for its columns."""
    last: dict[tuple[Name, str], Met] = {}
    for met in rollout.doing(*REMOVING):
        if met.table and met.column is not None:
            last[met.table, met.column] = met
    dropped = {key[0] for key, met in last.items() if met.step.do in (Do.DROP_TABLE, Do.DROP_VIEW)}
    found: list[Removal] = []
    for (table, column), met in last.items():
        if not column:
            found += _of_table(rollout, table, met)
        elif table not in dropped:
            found += _of_column(rollout, table, column, met)
    return found


def _of_table(rollout: Rollout, table: Name, met: Met) -> Iterator[Removal]:
    step, successor = met.step, rollout.after.find(table)
    is_view = step.do is Do.DROP_VIEW or bool(met.shape and met.shape.is_view)
    removal = Removal("view" if is_view else "table", table, "", step, met.turn, table)
    removal = removal._replace(is_back=successor is not None, is_known=met.shape is not None)
    if step.do is Do.RENAME_TABLE:
        if step.to != table:
            yield removal._replace(renamed_to=str(step.to))
        return
    names = {table.name.lower(), step.table.name.lower(), step.spelled[0].lower()}
    copies = [words for words in rollout.writes_before(met) if not names.isdisjoint(words)]
    if copies and successor and met.shape:
        yield from _left_behind(removal, met.shape, successor, set().union(*copies))
    else:
        yield removal._replace(is_copied=bool(copies) or rollout.is_old(table))


def _left_behind(table: Removal, old: Shape, new: Shape, copied: set[str]) -> Iterator[Removal]:
    """SQLite changes a table by copying it to a new one, which then takes its name."""
    for column in old.fields if not new.is_open else ():
        if new.column(column) is None:
            is_copied = column.lower() in copied
            yield table._replace(kind="column", column=column, is_back=False, is_copied=is_copied)


def _of_column(rollout: Rollout, table: Name, column: str, met: Met) -> Iterator[Removal]:
    step, now = met.step, rollout.name_now(table)
    shape, had = rollout.after.find(now), rollout.before.find(table)
    removal = Removal("column", table, column, step, met.turn, now)._replace(
        is_back=bool(shape and shape.column(column)), is_known=bool(had and had.column(column))
    )
    if step.do is Do.DROP_COLUMN:
        names = {column.lower(), step.column.lower(), step.spelled[1].lower()}
        is_copied = any(not names.isdisjoint(words) for words in rollout.writes_before(met))
        yield removal._replace(is_copied=is_copied or rollout.is_old(now, column))
    elif step.to.name != column:
        yield removal._replace(renamed_to=step.to.name)
