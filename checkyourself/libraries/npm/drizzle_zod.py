"""Schemas that are made from Drizzle's tables."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import arguments_of, fields_in, name_of, primary
from checkyourself.dataflow.values import Value
from checkyourself.libraries import schemas


def _from_table(call: Call) -> Value:
    """drizzle-zod accepts every column of a table."""
    given = arguments_of(primary(call.argument(0)))
    columns = fields_in(primary(given[1])) if len(given) > 1 else ()
    return schemas.schema_of(
        "object", tuple((key, schemas.schema_of(_column_type(one))) for key, one in columns)
    )


def _column_type(column: Value) -> str:
    return "text" if any(kind in name_of(column) for kind in (".text", ".varchar")) else "typed"


LIBRARY = Library(
    "import { createInsertSchema } from 'drizzle-zod'",
    Model("create{Insert,Update}Schema", _from_table, "createInsertSchema(notes)", "gives:Schema"),
)
