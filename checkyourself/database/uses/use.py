"""What is looked for, and a place that uses it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.layout import Layout
from checkyourself.database.schema.model import Schema, Table
from checkyourself.database.sql.grammar import Name
from checkyourself.languages.bindings import slot_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.languages.shapes import STORES
from checkyourself.model.finding import Location


class Wanted(NamedTuple):
    # As the database stores them.
    table: Name
    column: str
    # The tables that stand around it, which may have a column of the same name.
    layout: Layout


class Mapped(NamedTuple):
    """A model, or one of its fields, as code spelled it while it was there."""

    model: Table
    field: str
    schema: Schema


class Use(NamedTuple):
    location: Location
    # What uses it: "a query", "the model `Post`".
    user: str
    # False where it has the name, and could not be tied to the table.
    is_certain: bool = True


def reads_of(value: Cursor) -> Iterator[Cursor]:
    """Where the file reads the variable that a value is given to."""
    holder = value.holder(*STORES) if value.index == 1 else None
    name = holder.part(0) if holder else None
    if name and name.op is Op.NAME and slot_of(name):
        for use in references(name):
            if use.path != value.path or not use.parent:
                return
            yield use
