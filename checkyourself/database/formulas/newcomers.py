"""What is true of every user who has just signed up."""

from itertools import count

from checkyourself.database.catalog import Catalog
from checkyourself.database.formulas.scope import Renames
from checkyourself.database.formulas.ways import FALSE, ME, TRUE, Row, Term, Test, Way, const, op
from checkyourself.database.signup import rows_made_at_signup
from checkyourself.database.sql.terms import Expr
from checkyourself.vocabulary.people import is_everyone_table

_OWN = {"new.id": ME, "new.email": Term("me", "email")}


def newcomer(catalog: Catalog, renames: Renames) -> Way:
    """The rows that sign-up makes, and a profile, which any user can have."""
    made = rows_made_at_signup(catalog)
    for table in (table for table in catalog.relations if is_everyone_table(table.name)):
        made.setdefault(table, dict.fromkeys(("id", "user_id"), Expr("name", "new.id")))
    tests, rows = set(), set()
    for number, (table, values) in zip(count(1), made.items()):
        rows.add(Row(number, renames.table(table)))
        for name, expr in values.items():
            column = Term("column", renames.column(table, name), (), number)
            if expr.kind == "bool":
                tests.add(Test(column, TRUE if expr.value == "true" else FALSE))
            elif expr.kind in ("string", "number"):
                tests.add(Test(op("=", column, const(expr.value)), TRUE))
            elif expr.kind == "name" and expr.value in _OWN:
                tests.add(Test(op("=", column, _OWN[expr.value]), TRUE))
    return Way(frozenset(tests), frozenset(rows))
