"""The SQL in a file's strings."""

import re
from collections.abc import Iterator

from checkyourself.database.migrations.steps import table_named
from checkyourself.database.sql.grammar import Name, names_called
from checkyourself.database.uses.sql_text import ties
from checkyourself.database.uses.use import Use, Wanted, reads_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near
from checkyourself.languages.shapes import called_name, key_of
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_STATEMENT = Regex(r"(?is)\bselect\b.*\bfrom\b|\b(?:insert|delete|truncate)\s|\bupdate\b.*\bset\b")
# The calls that hand a string to a database, or mark it as SQL.
_RUNS = Regex(r"(?i)query|exec|sql|\A(?:raw|text|prepare|unsafe|fetch\w*)\Z")
# Those of SQLite's driver and of pg-promise, whose names anything may have.
_MAY_RUN = frozenset("get all run each one oneOrNone many manyOrNone any none".split())
_PLAINLY_SQL = Regex(r"\b(?:FROM|INTO|SET)\b|[=*?$]")
_ESCAPE = Regex(r"""\\(?=["'`])|\\[nt]""")


def raw_uses(project: Project, path: str, wanted: Wanted) -> Iterator[Use]:
    name = re.escape(wanted.table.name)
    hint = Regex(
        rf"""(?i)\b(?:from|join|into|update|truncate)\s[\w\s."'`\\+]{{0,24}}?\b({name})\b""".encode()
    )
    strings = dict.fromkeys(_whole(c) for c in near(project, path, hint) if c.op is Op.TEXT)
    for string in strings:
        sql = _spelled(string)
        if _STATEMENT.search(sql) and (tie := ties(sql, wanted)) is not False:
            yield Use(string.location, "a SQL query", bool(tie) and _is_run(string))


def raw_calls(project: Project, path: str, function: Name) -> Iterator[Use]:
    hint = Regex(rf'(?i)\b({re.escape(function.name)})\\?"?\s*\('.encode())
    for string in dict.fromkeys(_whole(c) for c in near(project, path, hint) if c.op is Op.TEXT):
        if function in map(table_named, names_called(_spelled(string))) and _is_run(string):
            yield Use(string.location, "a SQL query")


def _whole(piece: Cursor) -> Cursor:
    while (outer := piece.parent) and _joins(outer):
        piece = outer
    return piece


def _joins(cursor: Cursor) -> bool:
    return cursor.op is Op.TEMPLATE or cursor.node[:2] == (Op.ARITHMETIC, "+")


def _spelled(string: Cursor) -> str:
    if _joins(string):
        return "".join(map(_spelled, string.parts))
    if string.op is not Op.TEXT:
        return " $1 "
    return _ESCAPE.compiled.sub(lambda found: " " * (len(found[0]) - 1), string.text)


def _is_run(string: Cursor, follows: bool = True) -> bool:
    """Prose may read as SQL too, so it counts only where it goes to a driver."""
    if key_of(string) in ("text", "sql", "query") and (field := string.parent) and field.parent:
        string = field.parent
    call = string.holder(Op.CALL) if string.index else None
    name = called_name(call)
    if call and _RUNS.search(name):
        return True
    if name in _MAY_RUN and _PLAINLY_SQL.search(_spelled(string)):
        return True
    return follows and any(_is_run(use, False) for use in reads_of(string))
