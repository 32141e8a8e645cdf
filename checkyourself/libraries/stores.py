"""Where a query starts, for each database client and ORM."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import ROW_SECURED, UNGUARDED
from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    list_of,
    name_of,
    object_of,
    primary,
    text,
    written,
)
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import ADDED, Source
from checkyourself.dataflow.values import (
    UNKNOWN,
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
from checkyourself.vocabulary.words import Words

# What a client for a database is called, or is made by.
_CLIENT = (
    r"(?i:(?:^|[.?/@_]|get|create)(?:db|database|prisma\w*|drizzle|knex|kysely|tx|trx"
    r"|session(?:maker|local)?|sqlalchemy|firestore|(?:py)?mongo\w*|motor|pool|conn(?:ection)?)\b)"
)
_is_service_key = Words("service secret admin")
_is_privileged_name = Words("admin service")
_asks = Words("^(?:is|has|can|check)")
_may_be_supabase = Words("supabase client")
_SYNONYMS = {
    "insertInto": "insert",
    "updateTable": "update",
    "deleteFrom": "delete",
    "get_object_or_404": "get_or_404",
}
_FIRESTORE = {"setDoc": "set", "updateDoc": "update", "addDoc": "add", "deleteDoc": "delete"}


_MODEL_BASE = Regex(r"(?:\.Model|\bBase|[bB]ase(?:Entity)?|Document|SQLModel|Abstract\w*User)$")


def is_model(bases: list[str]) -> bool:
    """Whether a class with these ancestors is an ORM's model."""
    return any(map(_MODEL_BASE.search, bases))


def _start(call: Call, table: str, privileged: bool = True) -> Rows:
    return rows_of(call.interp.record(Action.READ, table, call.site, privileged=privileged))


def _then(call: Call, query: Rows, method: str = "", skip: int = 0) -> Value:
    """Applies this call to a query as its method."""
    refined = call._replace(
        name=method or call.method, receiver=query, arguments=call.arguments[skip:]
    )
    return rows.method(refined, query) or query


def insert(call: Call, table: str) -> Value:
    return rows_of(call.interp.record(Action.INSERT, table, call.site, (), call.fields()))


def _supabase_client(call: Call) -> Value:
    """With the service key it bypasses row security, unless it carries the caller's token."""
    key = call.option("supabase_key", "supabaseKey") or call.argument(1)
    names = [taint.name for taint in key.taints if taint.source is Source.SETTING]
    forwards = any(
        f.name.lower().endswith("authorization") and f.tainted_by(Source.INPUT, Source.SESSION)
        for f in call.fields(2)
    )
    with_cookies = call.method != "createClient" and call.method != "create_client"
    service = any(map(_is_service_key, names)) or (
        not names and _is_privileged_name(name_of(key) or written(key))
    )
    if forwards or (with_cookies and not service):
        return External("supabase.caller")
    return External("supabase.service" if service else "supabase.anonymous")


def _is_privileged(call: Call) -> bool:
    """A Supabase client is taken to obey row security unless its key or its name says otherwise."""
    client = call.name.rpartition(".")[0]
    return _is_privileged_name(client) or not _may_be_supabase(client)


def _table(call: Call) -> Value | None:
    if ".storage." in call.name:
        return called(f"{call.name}_bucket", call.arguments)
    query = _start(call, rows.table_name(call.argument(0)), _is_privileged(call))
    return rows_of(query.query, ROW_SECURED) if call.name.startswith("supabase.caller") else query


def _bucket(call: Call) -> Value:
    bucket = next(map(rows.table_name, arguments_of(call.receiver)), "storage")
    name, content = as_field("name", call.argument(0)), as_field("content", call.argument(1))
    action = Action.DELETE if call.method == "remove" else Action.UPLOAD
    call.interp.record(
        action,
        bucket,
        call.site,
        (name,) * (action is Action.DELETE),
        (name, content, *call.fields(2)),
        _is_privileged(call),
    )
    return UNKNOWN


def _procedure(call: Call) -> Value:
    name, given = call.argument(0).constant or "a function", call.fields(1)
    effect = call.interp.record(Action.PROCEDURE, name, call.site, given, (), _is_privileged(call))
    about_caller = call.name.startswith("supabase.caller") and _asks(name)
    return rows_of(effect, ROW_SECURED if about_caller else UNGUARDED)


def _by_model(call: Call) -> Value | None:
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
    return _then(call, _start(call, table.removesuffix("Repository").removesuffix("Model")))


def _by_argument(call: Call) -> Value | None:
    """`db.insert(users)`, `db.query(User)`, `select(User)` or `tx.update(ref, values)`."""
    first, method = primary(call.argument(0)), call.method
    if isinstance(first, Rows):
        passed_on = method in ("add", "query", "get")
        return first if passed_on else _then(call, first, _SYNONYMS.get(method, method), skip=1)
    if isinstance(first, Text) and method in ("get", "set"):
        return None  # A map or a session, whose keys are not tables.
    if method.startswith("select") and isinstance(first, Object | Literal):
        return _then(call, _start(call, "a table"), "select")
    if not isinstance(first, Class | External | Text) or method == "add":
        return None
    query = _start(call, rows.table_name(first))
    if method not in ("query", "select", "selectFrom"):
        return _then(call, query, _SYNONYMS.get(method, method), skip=1)
    if not isinstance(first, External):
        return query
    column = text(first.name.rpartition(".")[2])  # db.query(User.email)
    return _then(call._replace(arguments=(column,)), query, "select")


def _executed(call: Call) -> Value | None:
    first = primary(call.argument(0))
    return first if isinstance(first, Rows) else None


def _collection(call: Call) -> Value | None:
    path = call.argument(0)
    if not isinstance(primary(path), Text):
        return None
    query = _start(call, rows.table_name(path))
    return _then(call, query, "doc") if path.taints else query


def _browser_firestore(call: Call) -> Value | None:
    """Firebase's browser SDK obeys the security rules wherever it runs."""
    if call.method in ("doc", "collection"):
        return _start(call, rows.table_name(call.argument(1)), privileged=False)
    query = primary(call.argument(0))
    return (
        _then(call, query, _FIRESTORE.get(call.method, "get"), skip=1)
        if isinstance(query, Rows)
        else None
    )


def _model(call: Call) -> Value | None:
    name = call.argument(0).constant
    return External(f"model.{name}") if name else None


def _condition(call: Call) -> Value:
    """Drizzle's `eq(users.id, x)`."""
    column = name_of(primary(call.argument(0))).rpartition(".")[2]
    return object_of(role="filter", fields=((column, call.argument(1)),))


def _increment(call: Call) -> Value:
    amount = call.argument(0)
    return Data(taints=amount.taints | ADDED)


_READS = "find|findOne|findById|findByPk|findAll|findOneBy|find_one|findOneOrFail|count|aggregate"
_WRITES = "|".join(rows.VERBS)
MODELS: tuple[Model, ...] = (
    (
        r"supabase.*\.(?:create(?:Server|RouteHandler|ServerAction|ServerComponent|PagesServer"
        r"|Middleware|Browser|ServerSupabase)?Client|create_client)$",
        _supabase_client,
    ),
    (
        r"^\??serverSupabaseServiceRole$|\.serverSupabaseServiceRole$",
        lambda _: External("supabase.service"),
    ),
    (r"_bucket\.(?:upload|update|remove|createSignedUploadUrl)$", _bucket),
    (r"(?i:supabase|client|admin|\bdb\b|knex).*\.(?:from_?|table)$", _table),
    (r"^knex(?:\.knex)?$", lambda call: _table(call) if call.argument(0).constant else None),
    (r"\.rpc$", _procedure),
    (r"^(?:mongoose|sequelize)\b.*\.(?:model|define)$", _model),
    (
        r"^mongoose\.models\.",
        lambda call: _by_model(call._replace(name=call.name.replace("mongoose.models", "model"))),
    ),
    (
        r"^model\.|^\?[A-Z]\w+\.(?:find(?:One|All|ById|ByPk)\w*|destroy|(?:delete"
        r"|update)(?:One|Many))$",
        _by_model,
    ),
    (r"^drizzle-orm\.(?:eq|inArray|like|ilike)$", _condition),
    (
        r"^drizzle-orm\.(?:and|or)$|^sqlalchemy.*\.(?:and_|or_)$|^django.*\.Q$",
        lambda call: list_of(call.arguments),
    ),
    (r"FieldValue\.increment$|firestore\.[iI]ncrement$", _increment),
    (
        r"^firebase/firestore\.(?:doc|collection|query|getDocs?|(?:set|update|add|delete)Doc)$",
        _browser_firestore,
    ),
    (r"\.(?:collection|collectionGroup)$|(?i:firestore|\bdb|database)\.(?:doc|ref)$", _collection),
    (rf"{_CLIENT}.*\.(?:execute|exec|scalars?|batch)$", _executed),
    (
        rf"{_CLIENT}.*\.(?:select|selectDistinct|selectFrom|insertInto|updateTable|deleteFrom"
        r"|insert|update|delete|query|get|add|set)$"
        r"|^(?:sqlalchemy|sqlmodel)[\w.]*\.(?:select|update|delete|insert)$|\.get_object_or_404$"
        r"|\.(?:batch|tx)\.(?:set|create|update|delete|get)$",
        _by_argument,
    ),
    (
        r"\w\.(?:findUnique|findFirst|findMany|updateMany|deleteMany|createMany)(?:OrThrow)?$"
        r"|\.objects\.\w+$",
        _by_model,
    ),
    (rf"(?:{_CLIENT}.*\.\w+|Repo(?:sitory)?|Model)\.(?:{_READS}|{_WRITES})$", _by_model),
)
