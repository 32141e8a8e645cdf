"""Required columns that the rows of an existing table have no value for."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.rollout import Met, Rollout
from checkyourself.database.migrations.steps import Do, Field, Step
from checkyourself.database.sql.grammar import Name


class Required(NamedTuple):
    table: Name
    column: str
    step: Step
    # Whether it runs could not be told: the table may have the column, or a test may skip it.
    is_doubtful: bool = False


def required_in(rollout: Rollout) -> Iterator[Required]:
    added: dict[tuple[Name, str], Met] = {}
    for met in rollout.met:
        step = met.step
        if met.table is None or rollout.is_emptied(met):
            continue
        if step.do is Do.ADD_COLUMN:
            added[met.table, step.column] = met
            if step.fields[0].is_required and not step.fields[0].default:
                may_have = step.is_guarded and (met.shape is None or met.shape.is_open)
                yield Required(met.table, step.column, step, may_have or step.is_conditional)
        elif step.do is Do.RENAME_COLUMN and (met.table, step.column) in added:
            added[met.table, step.to.name] = added.pop((met.table, step.column))
        elif step.do is Do.SET_NOT_NULL and (first := added.get((met.table, step.column))):
            field = first.step.fields[0]
            if not (field.is_required or field.default or _is_filled(rollout, first, met)):
                may_have = first.step.is_guarded and (met.shape is None or met.shape.is_open)
                yield Required(met.table, step.column, step, may_have or step.is_conditional)
        elif step.do is Do.DROP_TABLE:
            yield from _in_copy(rollout, met.table, met)


def newly_required(rollout: Rollout) -> Iterator[Required]:
    """The columns that an insert could leave out before, and no longer can."""
    steps = rollout.doing(Do.ADD_COLUMN, Do.SET_NOT_NULL, Do.SET_DEFAULT)
    for (table, column), met in {(m.table, m.step.column): m for m in steps}.items():
        old = rollout.before.find(table) if table else None
        new = rollout.after.find(rollout.name_now(table)) if table else None
        before, after = (shape.column(column) if shape else None for shape in (old, new))
        if table and _must_be_set(after) and not _must_be_set(before):
            yield Required(table, column, met.step, met.step.is_conditional)


def _must_be_set(field: Field | None) -> bool:
    return field is not None and field.is_required and not field.default


def _is_filled(rollout: Rollout, added: Met, required: Met) -> bool:
    """A write that names only the table may go through a model, a function or a trigger."""
    steps = (added.step, required.step)
    names = {name.lower() for step in steps for name in (step.column, step.spelled[1])}
    between = (met.step for met in rollout.met[added.turn : required.turn])
    return any(not names.isdisjoint(w) for w in rollout.writes_before(required, added.turn)) or any(
        (step.do in (Do.WRITE, Do.OPAQUE) and not step.is_sql)
        or step.text[:6].lower().startswith(("select", "call"))
        for step in between
    )


def _in_copy(rollout: Rollout, table: Name, dropped: Met) -> Iterator[Required]:
    """SQLite's rows are copied to a new table, which refuses those that lack a column."""
    old, new = dropped.shape, rollout.after.find(table)
    writes = (met.step for met in rollout.doing(Do.WRITE) if met.turn < dropped.turn)
    copy = next((s for s in reversed(list(writes)) if f'"{table.name}"' in s.text), None)
    if old and new and copy and not old.is_open and "*" not in copy.text:
        for field in new.fields.values():
            is_given = old.column(field.name) or field.name.lower() in copy.text.lower()
            if field.is_required and not field.default and not is_given:
                yield Required(table, field.name, copy)
