"""Where a query starts, for each database client and ORM."""

from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import filter_of, name_of, primary, text
from checkyourself.dataflow.sources import rows_of, session
from checkyourself.dataflow.taint import ADDED, CONTROLLED, Source
from checkyourself.dataflow.values import (
    NEGATIVE,
    Class,
    Data,
    External,
    Input,
    Literal,
    Object,
    Rows,
    Session,
    Text,
    Value,
)
from checkyourself.libraries import filters, rows, tables
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import names_password

_SYNONYMS = {
    "insertInto": "insert",
    "updateTable": "update",
    "deleteFrom": "delete",
    "get_object_or_404": "get_or_404",
    "aget_object_or_404": "get_or_404",
    "get_list_or_404": "get_or_404",
}


_OF_MANAGERS = ("filter", "exclude")
_MODEL_BASE = Regex(r"(?:\.Model|\bBase|[bB]ase(?:Entity)?|Document|SQLModel|Abstract\w*User)$")


def is_model(bases: list[str]) -> bool:
    """Whether a class with these ancestors is an ORM's model."""
    return any(map(_MODEL_BASE.search, bases))


def start(call: Call, table: str, privileged: bool = True, known_as: str | None = None) -> Rows:
    here = call.interp.guards, call.interp.trail, call.interp.recovering
    effect = Effect(Action.READ, table, call.site, (), (), privileged, *here, known_as=known_as)
    call.interp.add(effect)
    return rows_of(effect)


def start_on(call: Call, table: Value) -> Rows:
    return start(call, tables.table_name(table), known_as=tables.alias_of(table))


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
    if names[0] == "model" and len(names) == 3 and any(map(_is_password, call.arguments)):
        return None  # `User.login(email, password)` is the schema's own function, and no query.
    if (
        names[0] == "model"
        and len(names) > 3
        and names[2] not in ("objects", "query")
        and call.method not in _OF_MANAGERS
    ):
        return column_test(call, names[2])
    if table == "get_user_model":
        return then(call, start(call, "User", known_as=table))
    return then(call, start(call, table.removesuffix("Repository").removesuffix("Model")))


def _is_password(value: Value) -> bool:
    sent = (taint.last for taint in value.taints if taint.source in CONTROLLED)
    return isinstance(value, Input | Data) and any(map(names_password, sent))


def by_argument(call: Call) -> Value | None:
    """`db.insert(users)`, `db.query(User)`, `select(User)` or `tx.update(ref, values)`."""
    first, method = primary(call.argument(0)), call.method
    if isinstance(first, Rows):
        passed_on = method in ("add", "query", "get")
        return first if passed_on else then(call, first, _SYNONYMS.get(method, method), skip=1)
    if isinstance(first, Text) and method in ("get", "set"):
        return None  # A map or a session, whose keys are not tables.
    if method == "query" and not call.arguments:
        return None
    if method.startswith("select") and isinstance(first, Object | Literal):
        return then(call, start(call, "a table"), "select")
    if not isinstance(first, Class | External | Text) or method == "add":
        return None
    query = start_on(call, first)
    if method not in ("query", "select", "selectFrom", "selectDistinct"):
        return then(call, query, _SYNONYMS.get(method, method), skip=1)
    if not isinstance(first, External):
        return query
    column = text(first.name.rpartition(".")[2])  # db.query(User.email)
    return then(call._replace(arguments=(column,)), query, "select")


def executed(call: Call) -> Value | None:
    first = primary(call.argument(0))
    return first if isinstance(first, Rows) else None


def sent(call: Call) -> Value | None:
    """`client.send(command)`, where making the command was the effect."""
    command = primary(call.argument(0))
    is_unknown = isinstance(command, External) and command.comes_from(Source.OPAQUE)
    return None if is_unknown else command


def collection(call: Call) -> Value | None:
    path = call.argument(0)
    if not isinstance(primary(path), Text):
        return None
    query = start(call, tables.table_name(path))
    return then(call, query, "doc") if path.taints else query


def define(call: Call) -> Value | None:
    name = call.argument(0).constant
    return External(f"model.{name}") if name else None


def column_test(call: Call, column: str) -> Value:
    """`User.id.in_(ids)`, or `Note.team.has(Team.owner == user)`."""
    is_relation = call.method in ("any", "has")
    tested = filters.condition_on(
        column, filter_of(call.arguments) if is_relation else call.argument(0)
    )
    return filter_of((tested,), "not") if "not" in call.method else tested


def related(call: Call, owner: Session) -> Value:
    """`request.user.orders.filter(...)` finds only rows that are the caller's."""
    key = as_field("user", session("user"))
    query = call._replace(name="django").store(Action.READ, owner.name.removesuffix("_set"), (key,))
    return then(call, query) if isinstance(query, Rows) else query


def increment(call: Call) -> Value:
    amount = call.argument(0)
    if name_of(amount) == NEGATIVE:
        return amount
    return Data(taints=amount.taints | ADDED)


def in_batch(call: Call) -> Value | None:
    """`batch.update(ref, values)`, which writes even if the document could not be traced."""
    return by_argument(call) or by_model(call)
