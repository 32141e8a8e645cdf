"""Short answers about a table's columns, by any of its names."""

from checkyourself.database.schema.model import Table, table_key
from checkyourself.database.schema.sql import sql_tables
from checkyourself.database.schema.tables import schema_of
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary.secrets import names_password
from checkyourself.vocabulary.words import snake

__all__ = ["all_columns", "columns_of", "may_be_unique", "table_key", "unique_names"]


@fact
def columns_of(project: Project, table: str) -> tuple[str, ...]:
    """Its fields as code spells them, less any password that is hidden. Empty if it is unknown."""
    found = schema_of(project).table(table)
    if found is None:
        return ()
    shown = (c for c in found.columns if not (c.hidden and names_password(c.name)))
    names = (column.name.rpartition(".")[2] for column in shown)
    return tuple(dict.fromkeys((*names, *(r.name for r in found.relations if r.column))))


def all_columns(project: Project) -> dict[str, tuple[str, ...]]:
    return {table_key(t.name): columns_of(project, t.id) for t in schema_of(project).tables}


def may_be_unique(project: Project, table: str, column: str) -> bool:
    """False only if the table's definition is known, and no constraint names the column."""
    return not columns_of(project, table) or snake(column) in unique_names(project)


@fact
def unique_names(project: Project) -> frozenset[str]:
    """The columns that are unique, alone or with others, in a model or only in a migration."""
    tables: tuple[Table, ...] = (
        *schema_of(project).tables,
        *sql_tables(project, False),
        *sql_tables(project, True),
    )
    keyed = (column for table in tables for column in table.columns if table.is_in_a_key(column))
    return frozenset(snake(name) for column in keyed for name in (column.name, column.stored_as))
