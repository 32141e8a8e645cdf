"""The names of tables, and the columns that a query asks for."""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Field
from checkyourself.dataflow.shapes import (
    arguments_of,
    fields_in,
    items_of,
    name_of,
    primary,
    written,
)
from checkyourself.dataflow.taint import REST
from checkyourself.dataflow.values import HOLE, Class, External, Rows, Text, Value, Values
from checkyourself.vocabulary.secrets import is_secret_name
from checkyourself.vocabulary.words import snake


def selected(arguments: Values) -> tuple[Field, ...]:
    """The columns that are asked for. Empty if all are."""
    given = primary(arguments[0]) if arguments else Text("*")
    listed = given.text.split(",") if isinstance(given, Text) else list(dict(fields_in(given)))
    if left_out := _left_out(given):
        return all_but(left_out)
    names = [name.strip() for name in listed[:40]] or ["?"]
    return () if "*" in names else tuple(Field(snake(name) or "?") for name in names)


def _left_out(given: Value) -> list[str]:
    """Mongoose's "-password", Drizzle's `{ password: false }` and Sequelize's `exclude`."""
    if isinstance(given, Text):
        return [name[1:] for name in given.text.split() if name.startswith("-")]
    if excluded := given.field("exclude"):
        return [item.constant or "?" for item in items_of(primary(excluded))] or ["?"]
    fields = fields_in(given)
    return [name for name, _ in fields] * all(
        written(value) in ("false", "0") for _, value in fields
    )


def all_but(names: Iterable[str]) -> tuple[Field, ...]:
    """Which columns are left is known only if it is just secrets and versions that are not."""
    is_rest = all(is_secret_name(name) or name == "__v" for name in names)
    return (Field(REST if is_rest else "?"),)


def table_name(value: Value) -> str:
    """The name of a table, from a string, a model or a Drizzle definition."""
    value = primary(value)
    if isinstance(value, External) and ".func." in value.name:  # `func.count(Note.id)`
        columns = (one for one in value.arguments if isinstance(one, External))
        return next(map(table_name, columns), "a table")
    if isinstance(value, External) and value.arguments and value.arguments[0].constant:
        return value.arguments[0].constant
    if isinstance(value, External) and value.name.startswith("model."):
        return value.name.split(".")[1]
    if isinstance(value, Rows):
        return value.query.target
    if isinstance(value, Text):
        segments = value.text.strip("/").split("/")
        name = segments[(len(segments) - 1) // 2 * 2]
        return name.partition(" as ")[0].replace(HOLE, "").replace(".", "_") or "a table"
    named = isinstance(value, Class | External)
    return name_of(value).rpartition(".")[2].lstrip("?") if named else "a table"


def alias_of(table: Value) -> str | None:
    """How findings' ids spell a table, where that is not its name. See `Effect.known_as`."""
    table = primary(table)
    if isinstance(table, External) and ".func." in table.name:
        return "func" if table.name.endswith(".count") else table.name.rpartition(".")[2]
    if isinstance(table, Text) and " as " in table.text:
        return table.text
    options = (primary(one).field("known as") for one in arguments_of(table))
    return next((written(one) for one in options if one), None)
