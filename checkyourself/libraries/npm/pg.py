"""PostgreSQL."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sql

LIBRARY = Library(
    "import { Pool } from 'pg'",
    Model(
        "**.query",
        sql.run,
        "new Pool().query('select * from notes where id = $1', [input.id])",
        "read notes id=input",
    ),
)
