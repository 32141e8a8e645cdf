"""PostgreSQL at Vercel."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import { sql } from '@vercel/postgres'",
    Model(
        "**.{sql,query}",
        sql.run,
        "sql`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
)
