"""SQLAlchemy."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.shapes import list_of
from checkyourself.libraries import builtins, stores

LIBRARY = Library(
    "import sqlalchemy as sa\nclass Note(sa.orm.DeclarativeBase): pass\ndb = sa.orm.Session()",
    Model("**.text", builtins.unchanged, "sa.text(input.text)", "gives:input"),
    Model(
        "**.{and_,or_}",
        lambda call: list_of(call.arguments),
        "sa.select(Note).where(sa.and_(Note.owner == user))",
        "owner=session",
    ),
    Model(
        "**.{execute,scalar,scalars}", stores.executed, "db.execute(sa.select(Note))", "gives:Rows"
    ),
    Model(
        "**.{select,insert,update,delete,query,get,add}",
        stores.by_argument,
        "db.get(Note, input.id)",
        "read Note id=input",
    ),
)
