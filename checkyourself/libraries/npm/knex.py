"""Knex."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Value
from checkyourself.libraries import sql, stores


def _table(call: Call) -> Value | None:
    """The same function makes the client and, given a name, starts a query."""
    return stores.start_on(call, call.argument(0)) if call.argument(0).constant else None


LIBRARY = Library(
    "import knex from 'knex'\nconst db = knex({})",
    Model(
        "default knex **.{tx,transaction,table,from}",
        _table,
        "db('notes').where('id', input.id).del()",
        "delete notes id=input",
    ),
    Model(
        "**.{select,insert}",
        lambda call: stores.then(call, stores.start(call, "a table")),
        "db.insert(input).into('notes')",
        "insert notes",
    ),
    Model(
        "**.raw",
        sql.run,
        "db.raw('select * from notes where id = ?', [input.id])",
        "read notes id=input",
    ),
)
