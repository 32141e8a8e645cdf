"""What a migration does, one step at a time, in the same words for every tool and dialect."""

from enum import Enum, auto
from typing import NamedTuple

from checkyourself.database.catalog import HOLE
from checkyourself.database.sql.grammar import Name, type_from
from checkyourself.model.finding import Location
from checkyourself.project.regex import Regex

_SIZE = Regex(r"\(([\d\s,]+)\)")
NO_TABLE = Name("", "")


class Do(Enum):
    CREATE_TABLE = auto()
    CREATE_VIEW = auto()
    DROP_TABLE = auto()
    DROP_VIEW = auto()
    DROP_SCHEMA = auto()
    RENAME_TABLE = auto()
    ADD_COLUMN = auto()
    DROP_COLUMN = auto()
    RENAME_COLUMN = auto()
    SET_TYPE = auto()
    SET_NOT_NULL = auto()
    DROP_NOT_NULL = auto()
    # `detail` holds it, and is empty to drop it.
    SET_DEFAULT = auto()
    # `detail` says whether it is "unique".
    INDEX = auto()
    # `detail` is "foreign key", "check", "unique", "primary key" or "exclude".
    CONSTRAIN = auto()
    VALIDATE = auto()
    # Or a constraint.
    DROP_INDEX = auto()
    # Copies the table or its indexes, or locks it outright. `detail` names the command.
    REBUILD = auto()
    # Inserts or updates rows, and so may copy or fill a column.
    WRITE = auto()
    # Deletes every row.
    EMPTY = auto()
    # Leaves the tables as they are: a policy, a function, a grant.
    OTHER = auto()
    # May change any table that its text names, and with a hole in the text any at all.
    OPAQUE = auto()


_RENAMES = (Do.RENAME_TABLE, Do.RENAME_COLUMN)
REMOVING = (Do.DROP_TABLE, Do.DROP_VIEW, Do.DROP_COLUMN, *_RENAMES)


class Field(NamedTuple):
    """A column, as a migration defines it."""

    name: str
    # As PostgreSQL spells it, with its size. Empty if that could not be told.
    type: str = ""
    is_required: bool = False
    # What existing rows get: an expression, or a word for what computes it.
    default: str = ""


class Step(NamedTuple):
    do: Do
    table: Name = NO_TABLE
    column: str = ""
    # What is created, added or changed to. For a table, nothing means that it could not be told.
    fields: tuple[Field, ...] = ()
    # The new name of a table, or in `name` that of a column or a constraint.
    to: Name = NO_TABLE
    detail: str = ""
    # Its SQL, or the code that stands for it.
    text: str = ""
    is_sql: bool = False
    # It does nothing if it is not needed, as with IF EXISTS.
    is_guarded: bool = False
    # Whether it runs depends on the data.
    is_conditional: bool = False
    cascades: bool = False
    # CONCURRENTLY, NOT VALID or USING INDEX.
    is_online: bool = False
    # The tool or the script puts it in a transaction.
    in_transaction: bool = False
    # The table and the column as the migration spells them, where that is not how they are stored.
    written: tuple[str, str] | None = None
    path: str = ""
    line: int = 0

    @property
    def location(self) -> Location:
        return Location.of_line(self.path, self.line)

    @property
    def spelled(self) -> tuple[str, str]:
        return self.written or (self.table.name, self.column)


def opaque_if_unnamed(step: Step) -> Step:
    """A step on a table or a column whose name could not be told may be about any."""
    names = f"{step.table} {step.column} {step.to if step.do in _RENAMES else ''}"
    if HOLE not in names:
        return step
    may_make = step.do in (Do.CREATE_TABLE, Do.CREATE_VIEW, Do.ADD_COLUMN, *_RENAMES)
    return Step(Do.OPAQUE if may_make else Do.OTHER, text=step.text or names)


def table_named(name: Name) -> Name:
    """One name for a table, with or without the default schema."""
    return Name("", name.name) if name.schema in ("public", "dbo", "main") else name


def sized_type(written: str) -> str:
    size, words = _SIZE.search(written), " ".join(written.lower().split())
    return type_from(words) + (f"({''.join(size[1].split())})" if size else "")
