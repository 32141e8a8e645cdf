"""The tables that SQL leaves once it has been replayed, in any dialect."""

from collections.abc import Iterator
from typing import Any

from checkyourself.database import catalog as replayed
from checkyourself.database.databases import databases
from checkyourself.database.files import Folder, sql_folders, statements_in
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.replay.run import Script, replay
from checkyourself.database.replay.session import PLATFORM_SCHEMAS
from checkyourself.database.schema.model import Column, Table
from checkyourself.database.sql.changes import AlterRelation, NotUnderstood, Statement
from checkyourself.database.sql.grammar import name_from
from checkyourself.database.sql.script import split_script
from checkyourself.database.sql.statements import read_statement
from checkyourself.database.sql.tables import Constraint, constraint_on, table_of, traits_of
from checkyourself.database.tools import forward_sql
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

SUPABASE_USERS = Table(
    str(ACCOUNTS),
    str(ACCOUNTS),
    "SQL",
    "",
    (
        Column("id", "id", "uuid", nullable=False, primary=True, unique=True),
        *(Column(name, name, "text") for name in ("email", "phone")),
    ),
    signs_in=True,
)

_NAME = r'(?:"[^"]*+"|[\w$.])++'
_CREATE = Regex(rf"(?is)create\s+table\s+(if\s+not\s+exists\s+)?({_NAME})\s*\((.*)")
_ADD = Regex(rf"(?is)alter\s+table\s+({_NAME})\s+add\s+(?:column\s+)?(.*)")
_TOKEN = Regex(r"""'[^']*+'|"[^"]*+"|[(),]""")
_KEY = Regex(
    rf"(?is)(?:constraint\s+{_NAME}\s+)?(?:primary|unique|foreign|(check|key|index|fulltext))\b"
    r"[^(]*+\(([^)]*+)"
)
_COLUMN = Regex(rf"(?s)({_NAME})\s*+(\w*+)(.*)")
_BRACKETED = Regex(r"\[(\w+)\]")


@fact
def sql_tables(project: Project, generated: bool) -> tuple[Table, ...]:
    """Those of hand-written SQL, or else those of the migrations that an ORM wrote."""
    known = () if generated else databases(project)
    done = {path for database in known for path in database.files}
    folders = (f for f in sql_folders(project) if bool(f.generator) is generated)
    others = (_replayed(project, folder) for folder in folders if done.isdisjoint(folder.files))
    catalogs = (*(database.catalog for database in known), *others)
    return tuple(table for catalog in catalogs for table in _tables(catalog))


def _tables(catalog: replayed.Catalog) -> Iterator[Table]:
    for name, table in catalog.relations.items():
        # Prisma keeps a relation of many to many in such a table, which no code names.
        is_own = name.schema not in PLATFORM_SCHEMAS and list(table.columns) != ["A", "B"]
        if table.kind == "table" and table.origin.path and is_own:
            owners = _owner_columns(catalog, table)
            columns = tuple(_column(catalog, c, c.name in owners) for c in table.columns.values())
            aliases = (name.name,)
            yield Table(
                str(name), str(name), "SQL", table.origin.path, columns, (), table.keys, aliases
            )


def _owner_columns(catalog: replayed.Catalog, table: replayed.Relation) -> set[str]:
    """Those that a policy compares with the caller's id, or that it is the default of."""
    conditions = (policy.using or policy.check for policy in table.policies.values())
    ways = (w for text in conditions for w in ways_through(catalog, replayed.SIGNED_IN, text))
    defaults = {c.name for c in table.columns.values() if c.default.startswith("auth.uid")}
    return defaults.union(*(way.owners for way in ways if len(way.owners) == 1))


def _column(catalog: replayed.Catalog, column: replayed.Column, is_owner: bool) -> Column:
    return Column(
        column.name,
        column.name,
        column.type,
        column.nullable,
        column.default.partition("::")[0].strip("'") if column.default else None,
        column.primary,
        column.unique,
        values=catalog.values_of(column),
        is_list=column.type.endswith("[]"),
        references=str(column.references or (ACCOUNTS if is_owner else "")),
        is_implied=is_owner and not column.references,
        cascades=column.cascades,
    )


@fact
def _replayed(project: Project, folder: Folder) -> replayed.Catalog:
    return replay((Script(path, _statements(project, path), True) for path in folder.files), False)


@fact
def _statements(project: Project, path: str) -> tuple[Statement, ...]:
    """What is not PostgreSQL is read for its tables, columns and keys alone."""
    found = statements_in(project, path)
    if all(statement.kind is not NotUnderstood for statement in found):
        return found
    text = _BRACKETED.sub(r'"\1"', forward_sql(project, path).replace("`", '"'))
    read: list[Statement] = []
    for line, sql in split_script(text):
        statements = read_statement(sql, line)
        if any(statement.kind is NotUnderstood for statement in statements):
            statements = [Statement(line, type(change), change) for change in _in_any_dialect(sql)]
        read += statements
    return tuple(read)


def _in_any_dialect(sql: str) -> Iterator[Any]:
    if created := _CREATE.match(sql):
        elements = list(_elements(created[3]))
        columns = [e for e in elements if isinstance(e, replayed.Column)]
        keys = [e for e in elements if not isinstance(e, replayed.Column)]
        yield table_of(name_from(created[2]), bool(created[1]), columns, keys)
    elif added := _ADD.match(sql):
        for element in list(_elements(f"{added[2]})"))[:1]:
            if isinstance(element, replayed.Column):
                yield AlterRelation(name_from(added[1]), True, "add column", element.name, element)
            else:
                yield AlterRelation(name_from(added[1]), True, "constrain", "", element)


def _elements(text: str) -> Iterator[replayed.Column | Constraint]:
    """Those of a list, up to the bracket that closes it."""
    depth, start = 0, 0
    for token in _TOKEN.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0 or (token[0] == "," and not depth):
            element, start = text[start : token.start()].strip(), token.end()
            if key := _KEY.match(element):
                names = tuple(name_from(name.strip()).name for name in key[2].split(","))
                yield constraint_on(() if key[1] else names, element)
            elif column := _COLUMN.match(element):
                name = name_from(column[1]).name
                yield replayed.Column(name, column[2].lower(), **traits_of(column[3]))
        if depth < 0:
            return
