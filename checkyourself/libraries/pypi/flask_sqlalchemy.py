"""Flask-SQLAlchemy, whose client offers all of SQLAlchemy."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import stores
from checkyourself.libraries.pypi import sqlalchemy

LIBRARY = Library(
    "from flask_sqlalchemy import SQLAlchemy\nsa = SQLAlchemy()\nclass Note(sa.Model): "
    "pass\nnotes = sa.Table('notes')\ndb = sa.session",
    *sqlalchemy.LIBRARY.models,
    Model(
        "SQLAlchemy.get_or_404",
        stores.by_argument,
        "sa.get_or_404(Note, input.id)",
        "read Note id=input",
    ),
    Model(
        "SQLAlchemy.{first_or_404,one_or_404,paginate}",
        stores.executed,
        "sa.first_or_404(sa.select(Note))",
        "gives:Rows",
    ),
)
