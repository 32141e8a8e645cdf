"""Drizzle. A table is known by its own definition, in every style of query."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    filter_of,
    name_of,
    object_of,
    primary,
    text,
)
from checkyourself.dataflow.values import CALLABLE, UNKNOWN, External, Value, replace
from checkyourself.libraries import builtins, filters, sql, stores, tables
from checkyourself.libraries.relations import DRIZZLE_TABLE


def _table(call: Call, name: Value | None = None) -> Value:
    columns = call.argument(1)
    is_built = any(isinstance(argument, CALLABLE) for argument in call.arguments)
    if isinstance(columns, CALLABLE):
        columns = call.perhaps(columns, External("drizzle-orm.column"))
    alias = (object_of((("known as", text("a table")),)),) if is_built and not name else ()
    given = (name or call.argument(0), columns, *alias)
    return External(DRIZZLE_TABLE, given, package="drizzle-orm")


def _creator(call: Call) -> Value:
    """The first call is given a function that names tables, and each later one defines a table."""
    if isinstance(call.argument(0), CALLABLE):
        return called(call.name, call.arguments)
    name = call.perhaps(call.pick("receiver.0") or UNKNOWN, call.argument(0))
    return _table(call, name if name.constant else call.argument(0))


def _relational(call: Call) -> Value:
    """`db.query.notes` names a variable of the schema that the client was given."""
    variable, schema = call.name.split(".")[-2], call.pick("receiver.schema")
    table = call.interp.member(schema, variable) if schema else UNKNOWN
    name = tables.table_name(table) if arguments_of(primary(table)) else variable
    return stores.then(call, stores.start(call, name, known_as=variable))


def _compared(call: Call) -> Value:
    """One side of `eq(notes.id, x)` is a column."""
    column, value = call.argument(0), call.argument(1)
    if column.taints and isinstance(value, External) and not value.taints:
        column, value = value, column
    tested = filters.condition_on(name_of(primary(column)).rpartition(".")[2] or "?", value)
    return filter_of((tested,), "not" * call.method.startswith(("ne", "not")))


LIBRARY = Library(
    "import { and, eq, ne, not, or, sql } from 'drizzle-orm'\nimport { drizzle } from "
    "'drizzle-orm/node-postgres'\nimport { alias, pgTable, pgTableCreator } from "
    "'drizzle-orm/pg-core'\nconst notes = pgTable('memos', {}, () => [])\nconst db = "
    "drizzle(url, { schema: { notes } })",
    Model(
        "**.{pgTable,mysqlTable,sqliteTable} **.{pgSchema,mysqlSchema}.table",
        _table,
        "db.delete(notes)",
        "delete memos",
    ),
    Model(
        "**.{pg,mysql,sqlite}TableCreator",
        _creator,
        "db.delete(pgTableCreator((name) => `app_${name}`)('notes', {}))",
        "delete app_notes",
    ),
    Model(
        "table.enableRLS",
        lambda call: (
            replace(call.receiver, name=DRIZZLE_TABLE)
            if isinstance(call.receiver, External)
            else None
        ),
        "db.delete(notes.enableRLS())",
        "delete memos",
    ),
    Model(
        "**.{alias,aliasedTable}",
        builtins.unchanged,
        "db.select().from(alias(notes, 'other'))",
        "read memos",
    ),
    Model(
        "**.sql",
        sql.fragment,
        "db.select().from(notes).where(sql`${notes.owner} = ${user}`)",
        "owner=session",
    ),
    Model(
        "**.{eq,ne,gt,gte,lt,lte,inArray,notInArray,like,ilike,between,arrayContains}",
        _compared,
        "db.select().from(notes).where(eq(notes.owner, user))",
        "owner=session",
    ),
    Model(
        "**.and",
        filters.joined(),
        "db.select().from(notes).where(and(eq(notes.owner, user)))",
        "owner=session",
    ),
    Model(
        "**.or",
        filters.joined("or"),
        "db.select().from(notes).where(or(eq(notes.owner, user)))",
        "or.owner=session",
    ),
    Model(
        "**.not",
        filters.joined("not"),
        "db.select().from(notes).where(not(eq(notes.owner, user)))",
        "not.owner=session",
    ),
    Model(
        "**.query.*.{findFirst,findMany}", _relational, "db.query.notes.findMany()", "read memos"
    ),
    Model(
        "**.{select,selectDistinct,insert,update,delete}",
        stores.by_argument,
        "db.insert(notes).values(input)",
        "insert memos",
    ),
    Model(
        "**.{execute,batch}", stores.executed, "db.execute(db.select().from(notes))", "gives:Rows"
    ),
)
