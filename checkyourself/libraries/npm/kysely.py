"""Kysely."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.values import External
from checkyourself.libraries import sql, stores

LIBRARY = Library(
    "import { Kysely, sql } from 'kysely'\nconst db = new Kysely({})",
    Model(
        "**.{selectFrom,insertInto,updateTable,deleteFrom}",
        stores.by_argument,
        "db.deleteFrom('notes').where('id', '=', input.id)",
        "delete notes id=input",
    ),
    Model(
        "**.transaction.**.execute",
        lambda call: call.apply(call.argument(0), External("kysely.Kysely")),
        "db.transaction().execute((trx) => trx.selectFrom('notes'))",
        "gives:Rows",
    ),
    Model(
        "sql",
        sql.fragment,
        "sql`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
)
