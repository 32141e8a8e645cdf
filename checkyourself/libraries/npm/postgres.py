"""PostgreSQL, by tagged templates."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import postgres from 'postgres'\nconst sql = postgres(url)",
    Model(
        "default **.{unsafe,begin,tx}",
        sql.run,
        "sql`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
)
