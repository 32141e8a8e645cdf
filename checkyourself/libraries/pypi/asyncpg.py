"""PostgreSQL."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import asyncpg",
    Model(
        "**.{execute,executemany,fetch,fetchrow,fetchval}",
        sql.run,
        "asyncpg.connect(url).fetch('select * from notes where id = $1', input.id)",
        "read notes id=input",
    ),
)
