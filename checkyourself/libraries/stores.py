"""Where a query starts, for each database client and ORM."""

from checkyourself.dataflow.effects import Act, Source
from checkyourself.dataflow.values import (
    UNKNOWN,
    Kind,
    Value,
    as_field,
    compound,
    primary,
    text,
)
from checkyourself.libraries import rows, texts
from checkyourself.libraries.call import Call, Meaning
from checkyourself.vocabulary import words

# What a client for a database is called, or is made by.
_CLIENT = (
    r"(?i:(?:^|[.?/@_]|get|create)(?:db|database|prisma\w*|drizzle|knex|kysely|tx|trx"
    r"|session(?:maker|local)?|sqlalchemy|firestore|(?:py)?mongo\w*|motor|pool|conn(?:ection)?)\b)"
)
_is_service_key = words.Words("service secret admin")
_is_privileged_name = words.Words("admin service")
_asks = words.Words("^(?:is|has|can|check)")
_may_be_supabase = words.Words("supabase client")
_SYNONYMS = {
    "insertInto": "insert",
    "updateTable": "update",
    "deleteFrom": "delete",
    "get_object_or_404": "get_or_404",
}
_FIRESTORE = {"setDoc": "set", "updateDoc": "update", "addDoc": "add", "deleteDoc": "delete"}


def _start(call: Call, table: str, privileged: bool = True) -> Value:
    return rows.result(call.walk.record(Act.READ, table, call.site, privileged=privileged))


def _then(call: Call, query: Value, method: str = "", skip: int = 0) -> Value:
    """Applies this call to a query as its method."""
    refined = call._replace(
        name=method or call.method, receiver=query, arguments=call.arguments[skip:]
    )
    return rows.method(refined) or query


def insert(call: Call, table: str) -> Value:
    return rows.result(call.walk.record(Act.INSERT, table, call.site, (), call.fields()))


def _supabase_client(call: Call) -> Value:
    """With the service key it bypasses row security, unless it carries the caller's token."""
    key = call.option("supabase_key", "supabaseKey") or call.argument(1)
    names = [origin.name for origin in key.origins if origin.source is Source.SETTING]
    forwards = any(
        f.name.lower().endswith("authorization") and f.named(Source.INPUT, Source.SESSION)
        for f in call.fields(2)
    )
    with_cookies = call.method != "createClient" and call.method != "create_client"
    service = any(map(_is_service_key, names)) or (not names and _is_privileged_name(key.text))
    if forwards or (with_cookies and not service):
        return Value(Kind.EXTERNAL, "supabase.caller")
    return Value(Kind.EXTERNAL, "supabase.service" if service else "supabase.anonymous")


def _is_privileged(call: Call) -> bool:
    """A Supabase client is taken to obey row security unless its key or its name says otherwise."""
    client = call.name.rpartition(".")[0]
    return _is_privileged_name(client) or not _may_be_supabase(client)


def _table(call: Call) -> Value | None:
    if ".storage." in call.name:
        return compound(Kind.EXTERNAL, f"{call.name}_bucket", call.arguments)
    query = _start(call, rows.table_name(call.argument(0)), _is_privileged(call))
    return rows.row_secured(query.ref) if call.name.startswith("supabase.caller") else query


def _bucket(call: Call) -> Value:
    bucket = rows.table_name(call.receiver.items[0]) if call.receiver.items else "storage"
    name, content = as_field("name", call.argument(0)), as_field("content", call.argument(1))
    act = Act.DELETE if call.method == "remove" else Act.UPLOAD
    call.walk.record(
        act,
        bucket,
        call.site,
        (name,) * (act is Act.DELETE),
        (name, content, *call.fields(2)),
        _is_privileged(call),
    )
    return UNKNOWN


def _procedure(call: Call) -> Value:
    name, given = call.argument(0).constant or "a function", call.fields(1)
    step = call.walk.record(Act.PROCEDURE, name, call.site, given, (), _is_privileged(call))
    about_caller = call.name.startswith("supabase.caller") and _asks(name)
    return rows.row_secured(step) if about_caller else rows.result(step)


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
        return compound(Kind.OBJECT, "filter", (), ((names[2], call.argument(0)),))
    return _then(call, _start(call, table.removesuffix("Repository").removesuffix("Model")))


def _by_argument(call: Call) -> Value | None:
    """`db.insert(users)`, `db.query(User)`, `select(User)` or `tx.update(ref, values)`."""
    first, method = primary(call.argument(0)), call.method
    if first.kind is Kind.ROW:
        passed_on = method in ("add", "query", "get")
        return first if passed_on else _then(call, first, _SYNONYMS.get(method, method), skip=1)
    if first.kind is Kind.TEXT and method in ("get", "set"):
        return None  # A map or a session, whose keys are not tables.
    if method.startswith("select") and first.kind in (Kind.OBJECT, Kind.LITERAL):
        return _then(call, _start(call, "a table"), "select")
    if first.kind not in (Kind.CLASS, Kind.EXTERNAL, Kind.TEXT) or method == "add":
        return None
    query = _start(call, rows.table_name(first))
    if method not in ("query", "select", "selectFrom"):
        return _then(call, query, _SYNONYMS.get(method, method), skip=1)
    if first.kind is not Kind.EXTERNAL:
        return query
    column = text(first.text.rpartition(".")[2])  # db.query(User.email)
    return _then(call._replace(arguments=(column,)), query, "select")


def _executed(call: Call) -> Value | None:
    first = primary(call.argument(0))
    return first if first.kind is Kind.ROW else None


def _collection(call: Call) -> Value | None:
    path = call.argument(0)
    if primary(path).kind is not Kind.TEXT:
        return None
    query = _start(call, rows.table_name(path))
    return _then(call, query, "doc") if path.origins else query


def _browser_firestore(call: Call) -> Value | None:
    """Firebase's browser SDK obeys the security rules wherever it runs."""
    if call.method in ("doc", "collection"):
        return _start(call, rows.table_name(call.argument(1)), privileged=False)
    query = primary(call.argument(0))
    return (
        _then(call, query, _FIRESTORE.get(call.method, "get"), skip=1)
        if query.kind is Kind.ROW
        else None
    )


def _model(call: Call) -> Value | None:
    name = call.argument(0).constant
    return Value(Kind.EXTERNAL, f"model.{name}") if name else None


def _condition(call: Call) -> Value:
    """Drizzle's `eq(users.id, x)`."""
    column = primary(call.argument(0)).text.rpartition(".")[2]
    return compound(Kind.OBJECT, "filter", (), ((column, call.argument(1)),))


def _increment(call: Call) -> Value:
    amount = call.argument(0)
    return Value(Kind.DATA, "", amount.origins | texts.ADDED)


_READS = "find|findOne|findById|findByPk|findAll|findOneBy|find_one|findOneOrFail|count|aggregate"
_WRITES = "|".join(rows.VERBS)
MEANINGS: tuple[Meaning, ...] = (
    (
        r"supabase.*\.(?:create(?:Server|RouteHandler|ServerAction|ServerComponent|PagesServer"
        r"|Middleware|Browser|ServerSupabase)?Client|create_client)$",
        _supabase_client,
    ),
    (
        r"^\??serverSupabaseServiceRole$|\.serverSupabaseServiceRole$",
        lambda _: Value(Kind.EXTERNAL, "supabase.service"),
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
        lambda call: compound(Kind.LIST, "", call.arguments),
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
