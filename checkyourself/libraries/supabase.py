"""Supabase's clients, in either language."""

from checkyourself.dataflow.effects import BUCKET, Action
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import ROW_SECURED, SIGNED_IN, UNGUARDED
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, called, data, name_of, object_of, written
from checkyourself.dataflow.sources import STORED_SESSION, request_value, rows_of, session
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import UNKNOWN, Data, External, Value
from checkyourself.libraries import stores, tables
from checkyourself.vocabulary.words import Words

_is_service_key = Words("service secret admin")
_is_privileged_name = Words("admin service")
_asks = Words("^(?:is|has|can|check)")
_may_be_supabase = Words("supabase client")


def client(call: Call) -> Value:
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
        return _client(call, "caller")
    return _client(call, "service" if service else "anonymous")


def _client(call: Call, rights: str) -> Value:
    return External(f"{'@' * (call.ecosystem == 'npm')}supabase.{rights}")


def _is_callers(call: Call) -> bool:
    return call.name.startswith(("supabase.caller", "@supabase.caller"))


def _is_privileged(call: Call) -> bool:
    """A Supabase client is taken to obey row security unless its key or its name says otherwise."""
    holder = call.name.rpartition(".")[0]
    return _is_privileged_name(holder) or not _may_be_supabase(holder)


def from_table(call: Call) -> Value | None:
    if ".storage." in call.name:
        return called(call.name, call.arguments)
    query = stores.start(call, tables.table_name(call.argument(0)), _is_privileged(call))
    return rows_of(query.query, ROW_SECURED) if _is_callers(call) else query


def in_bucket(call: Call) -> Value:
    bucket = next(map(tables.table_name, arguments_of(call.receiver)), "storage")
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


def from_bucket(call: Call) -> Value:
    """A file, or a signed address of one."""
    bucket = next(map(tables.table_name, arguments_of(call.receiver)), "storage")
    name = as_field("name", call.argument(0))
    read = call.interp.record(Action.READ, bucket, call.site, (name,), (), _is_privileged(call))
    call.interp.revise(read, read := read._replace(store=BUCKET))
    return Data(taints=rows_of(read).taints)


def procedure(call: Call) -> Value:
    name, given = call.argument(0).constant or "a function", call.fields(1)
    effect = call.interp.record(Action.PROCEDURE, name, call.site, given, (), _is_privileged(call))
    about_caller = _is_callers(call) and _asks(name)
    return rows_of(effect, ROW_SECURED if about_caller else UNGUARDED)


def user(call: Call) -> Value:
    """`{ data: { user }, error }` is an object for a stranger too, and so is its `data`."""
    call.record(Action.GUARD)
    found = object_of((("user", session("user")),))
    return object_of((("data", found), ("error", condition(UNGUARDED, SIGNED_IN))))


def claims(call: Call) -> Value:
    """With no session at all, both `data` and `error` are null."""
    call.record(Action.GUARD)
    failed = condition(UNGUARDED, SIGNED_IN) if call.arguments else data(Source.ERROR)
    return object_of((("data", session("data")), ("error", failed)))


def stored_session(call: Call) -> Value:
    """On a server it is whatever the cookie says. A client with no cookies has only its own."""
    if ".service." in call.name or ".anonymous." in call.name:
        call.record(Action.GUARD)
        stored: Value = session("session")
    else:
        stored = request_value(STORED_SESSION)
    if call.ecosystem == "pypi":
        return stored
    return object_of((("data", object_of((("session", stored),))), ("error", data(Source.ERROR))))
