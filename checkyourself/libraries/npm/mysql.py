"""MySQL."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import mysql from 'mysql'",
    Model(
        "**.query",
        sql.run,
        "mysql.createPool({}).query('select * from notes where id = ?', [input.id])",
        "read notes id=input",
    ),
)
