"""SQLModel, which offers all of SQLAlchemy."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, stores
from checkyourself.libraries.pypi import sqlalchemy

LIBRARY = Library(
    "import sqlmodel as sa\nclass Note(sa.SQLModel): pass\nnotes = sa.Table('notes')\ndb "
    "= sa.Session()",
    *sqlalchemy.LIBRARY.models,
    Model(
        "col",
        builtins.unchanged,
        "sa.select(Note).where(sa.col(Note.id).in_(input.ids))",
        "id=input",
    ),
    Model("**.exec", stores.executed, "db.exec(sa.select(Note))", "gives:Rows"),
)
