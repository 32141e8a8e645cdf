"""The tables and columns that a migration drops. Any dialect will do: they all spell it alike."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.files import SQL
from checkyourself.database.operations import forward_statements
from checkyourself.database.replay.session import WORD
from checkyourself.database.sql.grammar import name_from
from checkyourself.database.sql.script import split_script
from checkyourself.database.tools import forward_sql
from checkyourself.languages.syntax import parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.scripts import is_view_table

_DROP = Keywords("drop", "RemoveField", "DeleteModel", "removeColumn", ignore_case=True)
_NAME = r'(?:"[^"]*"|[\w$.])++'
_ABOUT_TABLE = Regex(
    r"(?i)(drop|alter|create)\s+(?:temp\w*\s+)?table\s+(if\s+(?:not\s+)?exists\s+)?(?:only\s+)?"
    rf"({_NAME}(?:\s*,\s*{_NAME})*)"
)
_DROP_COLUMN = Regex(
    r"(?i)(?:^|,)\s*drop\s+(?!(?:constraint|index|key|foreign|primary|check|partition|projection)\s)"
    rf"(?:column\s+)?(if\s+exists\s+)?({_NAME})"
)
_ONE_NAME = Regex(_NAME)
_COPIES = Regex(r"(?is)update\b|with\b|do\b|(?:insert|create\s+table)\b.*\bselect\b")
# To drop a column of SQLite, Prisma copies the rest to a new table. Only its warning names it.
_PRISMA_WARNING = Regex(r"You are about to drop the column `([^`\n]+)` on the `([^`\n]+)` table")


class Dropped(NamedTuple):
    line: int
    table: str
    # Empty for the whole table.
    column: str
    guarded: bool


@fact
def drops_in(project: Project, path: str) -> tuple[Dropped, ...]:
    """Those whose data the migration does not copy first, in tables that it did not just make."""
    if not project.contains(path, _DROP):
        return ()
    copied: set[str] = set()
    made: set[str] = set()
    lost: list[Dropped] = []
    for line, sql in _forward(project, path):
        if _COPIES.match(sql):
            copied.update(WORD.findall(sql.lower()))
        table = _ABOUT_TABLE.match(sql)
        if table and table[1].lower() == "create" and not table[2]:
            made.add(name_from(table[3]).name.lower())
        for drop in (drop for drop in _drops(line, sql) if drop.table.lower() not in made):
            if (drop.column or drop.table).lower() not in copied:
                lost.append(drop)
            elif not drop.column:
                warned = _PRISMA_WARNING.findall(project.text(path).decode())
                lost += (drop._replace(column=c) for c, name in warned if name == drop.table)
    whole = {drop.table.lower() for drop in lost if not drop.column}
    kept = (drop for drop in lost if not is_view_table(drop.table))
    return tuple(drop for drop in kept if not drop.column or drop.table.lower() not in whole)


@fact
def words_defined(project: Project, path: str) -> frozenset[str]:
    """The words, in lower case, of the statements that create and alter tables."""
    statements = (sql.lower() for _, sql in _forward(project, path))
    defining = (sql for sql in statements if sql.startswith(("create table", "alter table")))
    return frozenset(WORD.findall(" ".join(defining)))


def _forward(project: Project, path: str) -> list[tuple[int, str]]:
    if path.lower().endswith(SQL):
        statements = list(split_script(forward_sql(project, path)))
    else:
        source = parse(project, path)
        statements = forward_statements(source) if source else []
    return [(line, _double_quoted(sql)) for line, sql in statements]


def _double_quoted(sql: str) -> str:
    """MySQL quotes names with backticks, and SQL Server with brackets."""
    return sql.replace("`", '"').replace("[", '"').replace("]", '"')


def _drops(line: int, sql: str) -> Iterator[Dropped]:
    found = _ABOUT_TABLE.match(sql)
    if not found:
        return
    verb, guarded = found[1].lower(), bool(found[2])
    tables = [name_from(written).name for written in _ONE_NAME.findall(found[3])]
    if verb == "drop":
        yield from (Dropped(line, table, "", guarded) for table in tables)
    elif verb == "alter":
        for guard, column in _DROP_COLUMN.findall(sql[found.end() :]):
            yield Dropped(line, tables[0], name_from(column).name, guarded or bool(guard))
