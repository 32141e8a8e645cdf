"""SQLite."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import sqlite3 as driver",
    Model(
        "**.{execute,executemany,executescript}",
        sql.run,
        "driver.connect(path).execute('select * from notes where id = ?', (input.id,))",
        "read notes id=input",
    ),
)
