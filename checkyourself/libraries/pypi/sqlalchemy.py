"""SQLAlchemy. What its models and queries do is in `rows`."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Value
from checkyourself.libraries import builtins, filters, sql, stores, tables


def _on_table(call: Call) -> Value | None:
    table = call.pick("receiver.0")
    query = table and stores.start(call, tables.table_name(table), known_as="Table")
    return query and (query if call.method == "select" else stores.then(call, query))


def _run(call: Call) -> Value | None:
    return sql.run(call) or stores.executed(call)


LIBRARY = Library(
    "import sqlalchemy as sa\nclass Note(sa.orm.DeclarativeBase): pass\nnotes = "
    "sa.Table('notes')\ndb = sa.orm.Session()",
    Model("**.text", builtins.unchanged, "sa.text(input.text)", "gives:input"),
    Model(
        "**.and_ **.exists.where",
        filters.joined(),
        "sa.select(Note).where(sa.and_(Note.owner == user))",
        "owner=session",
    ),
    Model(
        "**.or_",
        filters.joined("or"),
        "sa.select(Note).where(sa.or_(Note.owner == user))",
        "or.owner=session",
    ),
    Model(
        "**.not_",
        filters.joined("not"),
        "sa.select(Note).where(sa.not_(Note.owner == user))",
        "not.owner=session",
    ),
    Model("**.aliased", builtins.unchanged, "sa.select(sa.orm.aliased(Note))", "read Note"),
    Model(
        "**.Table.c.*.{in_,not_in,is_,like,ilike}",
        lambda call: stores.column_test(call, call.name.split(".")[-2]),
        "sa.select(notes).where(notes.c.id.in_(input.ids))",
        "id=input",
    ),
    Model(
        "**.Table.{select,insert,update,delete}",
        _on_table,
        "notes.delete().where(notes.c.id == input.id)",
        "delete notes id=input",
    ),
    Model(
        "**.{execute,exec_driver_sql,scalar,scalars,stream,stream_scalars}",
        _run,
        "db.execute(sa.select(Note))",
        "gives:Rows",
    ),
    Model(
        "**.{select,insert,update,delete,query,get,add}",
        stores.by_argument,
        "db.get(Note, input.id)",
        "read Note id=input",
    ),
)
