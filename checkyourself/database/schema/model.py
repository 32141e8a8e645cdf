"""Tables as code sees them and as the database stores them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from checkyourself.vocabulary.words import snake


class Column(NamedTuple):
    # As code spells it. A field of a nested document is "address.city".
    name: str
    stored_as: str
    # In the words of whatever defines it.
    type: str = ""
    nullable: bool = True
    # A constant's text, or the name of what computes it. None if there is no default.
    default: str | None = None
    primary: bool = False
    unique: bool = False
    # The model leaves it out of results unless it is asked for.
    hidden: bool = False
    # All that it may hold, where that is listed.
    values: tuple[str, ...] = ()
    is_list: bool = False
    # The `id` of the table that it is a key to.
    references: str = ""
    # No constraint says so: it is named after that table.
    is_implied: bool = False
    # Its row is deleted with the row that it refers to.
    cascades: bool = False
    # The model declares it, and no query names it.
    is_ignored: bool = False


class Relation(NamedTuple):
    """A field through which code reaches the rows of another table."""

    name: str
    table: str
    is_list: bool = False
    # This table's column that holds the key, if it has one.
    column: str = ""
    # The ORM keeps the pairs in a table that no model defines.
    is_implicit: bool = False


class Table(NamedTuple):
    # The model, class or variable, and the table or collection.
    name: str
    stored_as: str
    # "SQL", or the ORM.
    source: str
    path: str
    columns: tuple[Column, ...] = ()
    relations: tuple[Relation, ...] = ()
    # The sets of columns that are unique together. One that is unique only where a condition
    # holds is listed twice.
    keys: tuple[tuple[str, ...], ...] = ()
    # Other names that code uses for it.
    aliases: tuple[str, ...] = ()
    # An authentication library keeps its users here.
    signs_in: bool = False
    # Its name, with its path if another table has that name too.
    id: str = ""
    # The names of the classes that its model builds on, or of the metadata that lists it.
    parents: tuple[str, ...] = ()
    # False for a view, and for a table that the ORM is told to leave alone.
    is_managed: bool = True
    # Prisma's tables of pairs, each with the field that needs it.
    joins: tuple[tuple[str, str], ...] = ()

    def column(self, name: str) -> Column | None:
        """By its name in code or in the database, or by that of the relation that it holds."""
        name = next((r.column for r in self.relations if r.name == name and r.column), name)
        return next((c for c in self.columns if name in (c.name, c.stored_as)), None)

    @property
    def fields(self) -> list[str]:
        """The names that it declares. A key that only a relation names is not among them."""
        return [c.name for c in self.columns if c.stored_as] + [r.name for r in self.relations]

    def is_in_a_key(self, column: Column) -> bool:
        return column.unique or any(column.name in key for key in self.keys)


class Association(NamedTuple):
    """A relation that is declared apart from its table, and the column that it adds or marks."""

    table: str
    relation: Relation | None
    column: Column | None = None


class Definitions(NamedTuple):
    """What one file defines. Tables are referred to as the file spells them."""

    tables: tuple[Table, ...] = ()
    associations: tuple[Association, ...] = ()


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]

    def table(self, name: str, near: str = "") -> Table | None:
        """By its id or any of its names, or else by one that differs only in case or number.

        Of several, the one defined nearest to the file `near`.
        """
        found = self._named.get(name) or self._named.get(f" {table_key(name)}", [])
        return max(found, key=lambda table: nearness(table.path, near), default=None)

    @cached_property
    def _named(self) -> dict[str, list[Table]]:
        named: dict[str, list[Table]] = {}
        for table in self.tables:
            names = (table.name, table.stored_as, *table.aliases)
            for name in {table.id, *names, *(f" {table_key(name)}" for name in names)}:
                named.setdefault(name, []).append(table)
        return named


def nearness(path: str, other: str) -> int:
    names = zip(path.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], names)))


def table_key(table: str) -> str:
    """One name for a table, its model, and their singular and plural."""
    name = snake(table) or table.lower()
    name = f"{name[:-3]}y" if name.endswith("ies") else name.removesuffix("s")
    return (
        name[:-1].removesuffix("s") if name.endswith(("sse", "xe", "che", "she", "tuse")) else name
    )


def plural(name: str) -> str:
    """As Mongoose and Sequelize make it, for regular nouns."""
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    if name.endswith(("ss", "x", "ch", "sh")):
        return f"{name}es"
    return name if name.endswith("s") else f"{name}s"


def with_keys(table: Table, unique: Iterable[Iterable[str]], primary: Iterable[str] = ()) -> Table:
    """Adds constraints. Several primary columns are one key, and none of them is unique alone."""

    def named(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(column.name if (column := table.column(name)) else name for name in names)

    main = named(primary) or tuple(column.name for column in table.columns if column.primary)
    keys = dict.fromkeys([*table.keys, *map(named, unique), main])
    columns = (
        c._replace(
            primary=c.name in main,
            unique=(c.name,) in keys or (c.unique and c.name not in main),
            nullable=c.nullable and c.name not in main,
        )
        for c in table.columns
    )
    return table._replace(columns=tuple(columns), keys=tuple(key for key in keys if len(key) > 1))
