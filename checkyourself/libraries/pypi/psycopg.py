"""PostgreSQL."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import psycopg as driver",
    Model(
        "**.{execute,executemany}",
        sql.run,
        "driver.connect(url).cursor().execute('select * from notes where id = %s', (input.id,))",
        "read notes id=input",
    ),
)
