"""TypeORM. What its repositories and query builders do is in `rows`."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Class, Value
from checkyourself.libraries import builtins, filters, rows, sql, stores, tables, writes


def _in_repository(call: Call) -> Value | None:
    entity = call.pick("receiver.0")
    if entity is None or call.method not in (*rows.LOOK_UPS, *writes.VERBS):
        return None
    return stores.then(call, stores.start(call, tables.table_name(entity), known_as="get"))


def _by_manager(call: Call) -> Value | None:
    """An entity manager takes the entity first."""
    if not isinstance(call.argument(0), Class) and call.method != "createQueryBuilder":
        return None
    return stores.then(call, stores.start_on(call, call.argument(0)), skip=1)


LIBRARY = Library(
    "import { Brackets, DataSource, In, Not } from 'typeorm'\nclass Note {}\nconst db = "
    "new DataSource({})",
    Model(
        "**.getRepository.*",
        _in_repository,
        "db.getRepository(Note).delete({ id: input.id })",
        "delete Note id=input",
    ),
    Model(
        "**.{find,findOne}{,By} "
        "**.{findOneOrFail,findOneByOrFail,findAndCount,count,countBy} "
        "**.{save,insert,update,delete,softDelete,increment,createQueryBuilder}",
        _by_manager,
        "db.manager.findOneBy(Note, { id: input.id })",
        "read Note id=input",
    ),
    Model(
        "**.query",
        sql.run,
        "db.query('select * from notes where id = $1', [input.id])",
        "read notes id=input",
    ),
    Model("In Equal Like ILike Any Brackets", builtins.unchanged, "In(input.ids)", "gives:input"),
    Model(
        "Not",
        lambda call: filters.condition_on("not", call.argument(0)),
        "db.manager.findBy(Note, { owner: Not(user) })",
        "owner.not=session",
    ),
)
