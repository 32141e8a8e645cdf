"""The rows of other tables that a query brings along, in each ORM's notation."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Related
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, items_of, primary, written
from checkyourself.dataflow.values import NONE, External, List, Object, Text, Value
from checkyourself.libraries import tables
from checkyourself.project.regex import Regex

DRIZZLE_TABLE = "drizzle-orm.table"
_NESTING = ("include", "select", "with")
_EMBEDDED = Regex(r"(?:(\w+)\s*:\s*)?(\w+)(?:!\w+)*\s*\(([^()]*)\)")
_JOINED = Regex(r'(?i)\bjoin\s+"?(\w+)"?(?:\s+(?:as\s+)?(?!on\b)(\w+))?')
_SELECTED = Regex(r'(?i)(?:^|,)\s*(\w+)\."?(\w+|\*)"?(?:\s+as\s+"?(\w+))?')


def of_call(call: Call) -> tuple[Related, ...]:
    first = primary(call.argument(0))
    if call.name == "populate":
        return tuple(_populated(first, call.argument(1)))
    if call.name == "select":
        return tuple(_embedded(first.text) if isinstance(first, Text) else _picked(first))
    return tuple(one for options in call.arguments for one in _included(primary(options), ()))


def of_statement(statement: str, selected: str) -> tuple[Related, ...]:
    """`select p.*, u.email from posts p join users u`."""
    return tuple(
        Related(alias or column, (table,), () if column == "*" else (column,))
        for table, name in _JOINED.findall(statement)
        for owner, column, alias in _SELECTED.findall(selected)
        if owner == (name or table)
    )


def _columns(given: Value | None) -> tuple[str, ...]:
    if given is None or written(given) == "null":
        return ()
    given = primary(given)
    if isinstance(given, List):
        return tuple(item.constant or "?" for item in given.items) or ("?",)
    if isinstance(given, Text) and "-" not in given.text:
        return tuple(given.text.replace(",", " ").split())
    return tuple(field.name for field in tables.selected((given,)))


def _included(options: Value, path: tuple[str, ...]) -> Iterator[Related]:
    for option in _NESTING:
        given = primary(options.field(option) or NONE)
        if isinstance(given, List | External) or given.field("model"):
            yield from _by_model(given) if option == "include" else ()
            continue
        for name, nested in fields_in(given):
            inner, steps = primary(nested), (*path, name)
            # Under `select`, only the schema tells a relation from a column.
            if written(inner) == "true" or isinstance(inner, Object):
                chosen = inner.field("select") or inner.field("columns")
                omitted = inner.field("omit")
                rest = tables.all_but(dict(fields_in(primary(omitted)))) if omitted else ()
                yield Related(steps[0], steps, _columns(chosen) or tuple(f.name for f in rest))
                yield from _included(inner, steps)


def _by_model(included: Value) -> Iterator[Related]:
    """Sequelize names the model, where the others name the relation."""
    for one in map(primary, items_of(included) if isinstance(included, List) else (included,)):
        table = tables.table_name(one.field("model") or one)
        key = (one.field("as") or NONE).constant or table
        yield Related(key, (table,), _columns(one.field("attributes")))


def _populated(given: Value, columns: Value) -> Iterator[Related]:
    for one in map(primary, items_of(given) if isinstance(given, List) else (given,)):
        for name in ((one.field("path") or one).constant or "").split():
            chosen = one.field("select") or columns
            yield Related(name.partition(".")[0], (name,), _columns(chosen))


def _embedded(selected: str) -> Iterator[Related]:
    for alias, table, listed in _EMBEDDED.findall(selected):
        columns = () if "*" in listed else tuple(listed.replace(",", " ").split())
        yield Related(alias or table, (table,), columns)


def _picked(selection: Value, key: str = "") -> Iterator[Related]:
    """Drizzle's `select({ author: { email: users.email } })`."""
    for name, value in fields_in(selection):
        one = primary(value)
        if isinstance(one, External) and one.name.startswith(DRIZZLE_TABLE):
            columns = tuple(one.name.removeprefix(DRIZZLE_TABLE).split(".")[1:2])
            yield Related(key or name, (tables.table_name(one),), columns)
        else:
            yield from _picked(one, key or name)
