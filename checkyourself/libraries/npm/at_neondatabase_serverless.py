"""PostgreSQL at Neon."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import { neon } from '@neondatabase/serverless'",
    Model(
        "neon **.{query,unsafe}",
        sql.run,
        "neon(url)`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
)
