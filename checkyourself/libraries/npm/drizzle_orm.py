"""Drizzle."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.shapes import list_of
from checkyourself.libraries import sql, stores

LIBRARY = Library(
    "import { and, eq, sql } from 'drizzle-orm'\nimport { drizzle } from "
    "'drizzle-orm/node-postgres'\nimport { pgTable } from 'drizzle-orm/pg-core'\nconst "
    "notes = pgTable('notes', {})\nconst db = drizzle(url)",
    Model("sql", sql.fragment, "sql`credits + ${input.amount}`", "gives:sum"),
    Model(
        "eq inArray like ilike",
        stores.condition_on,
        "db.select().from(notes).where(eq(notes.owner, user))",
        "owner=session",
    ),
    Model(
        "and or",
        lambda call: list_of(call.arguments),
        "db.select().from(notes).where(and(eq(notes.owner, user)))",
        "owner=session",
    ),
    Model(
        "**.{select,selectDistinct,insert,update,delete}",
        stores.by_argument,
        "db.delete(notes)",
        "delete notes",
    ),
)
