"""Where a query starts, for each database client and ORM."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    name_of,
    object_of,
    primary,
    text,
)
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import ADDED
from checkyourself.dataflow.values import (
    Class,
    Data,
    External,
    Literal,
    Object,
    Rows,
    Text,
    Value,
)
from checkyourself.libraries import rows
from checkyourself.project.regex import Regex

_SYNONYMS = {
    "insertInto": "insert",
    "updateTable": "update",
    "deleteFrom": "delete",
    "get_object_or_404": "get_or_404",
}


_MODEL_BASE = Regex(r"(?:\.Model|\bBase|[bB]ase(?:Entity)?|Document|SQLModel|Abstract\w*User)$")


def is_model(bases: list[str]) -> bool:
    """Whether a class with these ancestors is an ORM's model."""
    return any(map(_MODEL_BASE.search, bases))


def start(call: Call, table: str, privileged: bool = True) -> Rows:
    return rows_of(call.interp.record(Action.READ, table, call.site, privileged=privileged))


def then(call: Call, query: Rows, method: str = "", skip: int = 0) -> Value:
    """Applies this call to a query as its method."""
    refined = call._replace(
        name=method or call.method, receiver=query, arguments=call.arguments[skip:]
    )
    return rows.method(refined, query) or query


def insert(call: Call, table: str) -> Value:
    return rows_of(call.interp.record(Action.INSERT, table, call.site, (), call.fields()))


def by_model(call: Call) -> Value | None:
    """`prisma.user.findMany(...)`, `User.objects.filter(...)`, `db.query.users.findFirst(...)`."""
    names = [name.lstrip("?") for name in call.name.split(".")]
    table = names[1] if names[0] == "model" else names[-3 if names[-2] == "objects" else -2]
    if table in ("session", "db", "tx") and "prisma" not in call.name.lower():
        return None
    if names[0] == "model" and len(names) == 2:
        return insert(call, table)
    if names[0] == "model" and len(names) > 3 and names[2] not in ("objects", "query"):
        # A condition on a column, as in `User.id.in_(ids)`.
        return object_of(role="filter", fields=((names[2], call.argument(0)),))
    return then(call, start(call, table.removesuffix("Repository").removesuffix("Model")))


def by_argument(call: Call) -> Value | None:
    """`db.insert(users)`, `db.query(User)`, `select(User)` or `tx.update(ref, values)`."""
    first, method = primary(call.argument(0)), call.method
    if isinstance(first, Rows):
        passed_on = method in ("add", "query", "get")
        return first if passed_on else then(call, first, _SYNONYMS.get(method, method), skip=1)
    if isinstance(first, Text) and method in ("get", "set"):
        return None  # A map or a session, whose keys are not tables.
    if method.startswith("select") and isinstance(first, Object | Literal):
        return then(call, start(call, "a table"), "select")
    if not isinstance(first, Class | External | Text) or method == "add":
        return None
    query = start(call, rows.table_name(first))
    if method not in ("query", "select", "selectFrom"):
        return then(call, query, _SYNONYMS.get(method, method), skip=1)
    if not isinstance(first, External):
        return query
    column = text(first.name.rpartition(".")[2])  # db.query(User.email)
    return then(call._replace(arguments=(column,)), query, "select")


def executed(call: Call) -> Value | None:
    first = primary(call.argument(0))
    return first if isinstance(first, Rows) else None


def collection(call: Call) -> Value | None:
    path = call.argument(0)
    if not isinstance(primary(path), Text):
        return None
    query = start(call, rows.table_name(path))
    return then(call, query, "doc") if path.taints else query


def define(call: Call) -> Value | None:
    name = call.argument(0).constant
    return External(f"model.{name}") if name else None


def condition_on(call: Call) -> Value:
    """Drizzle's `eq(users.id, x)`."""
    column = name_of(primary(call.argument(0))).rpartition(".")[2]
    return object_of(role="filter", fields=((column, call.argument(1)),))


def increment(call: Call) -> Value:
    amount = call.argument(0)
    return Data(taints=amount.taints | ADDED)


def in_batch(call: Call) -> Value | None:
    """`batch.update(ref, values)`, which writes even if the document could not be traced."""
    return by_argument(call) or by_model(call)
