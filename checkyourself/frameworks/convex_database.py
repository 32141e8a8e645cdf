"""The `ctx.db` that Convex hands to a function. It is bound by no rules of its own."""

from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import items_of, object_of, written
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import Native, Rows, Value
from checkyourself.libraries import filters
from checkyourself.libraries.rows import with_keys

_BY_ID = {
    "get": Action.READ,
    "patch": Action.UPDATE,
    "replace": Action.UPDATE,
    "delete": Action.DELETE,
}
_NARROWING = ("withIndex", "withSearchIndex", "filter", "order")
_RESULTS = ("first", "unique", "collect", "take", "paginate")


def database(tables: Value) -> Value:
    """`tables` pairs each id among the function's arguments with the table that it is of."""
    methods = {name: Native(name, _by_id, (tables,)) for name in _BY_ID}
    methods |= {"insert": Native("insert", _insert), "query": Native("query", _query)}
    return object_of((*methods.items(), ("normalizeId", Native("normalizeId", _second))))


def _second(call: Call) -> Value:
    return call.argument(1)


def _by_id(call: Call, tables: Value) -> Value:
    named = call.argument(0).constant if call.arguments[1:] else None
    key, *given = call.arguments[bool(named) :] or (call.argument(0),)
    values = tuple(field for value in given for field in fields_of(value))
    table, keys = named or _table_of(key, tables), (as_field("id", key),)
    return rows_of(call.interp.record(_BY_ID[call.name], table, call.site, keys, values))


def _table_of(key: Value, tables: Value) -> str:
    for one, table in map(items_of, items_of(tables)):
        if one.taints == key.taints:
            return written(table)
    if isinstance(key, Rows):  # A row's own id, or a column such as `planId`.
        is_own = key.column in ("_id", "")
        return key.query.target if is_own else f"{key.column.removesuffix('Id')}s"
    return "users" if key.comes_from(Source.SESSION) else "a table"


def _insert(call: Call) -> Value:
    table = call.argument(0).constant or "a table"
    return rows_of(call.interp.record(Action.INSERT, table, call.site, (), call.fields(1)))


def _query(call: Call) -> Value:
    table = call.argument(0).constant or "a table"
    return _builder(rows_of(call.interp.record(Action.READ, table, call.site)))


def _builder(rows: Rows) -> Value:
    return object_of(tuple((n, Native(n, _refine, (rows,))) for n in (*_NARROWING, *_RESULTS)))


def _refine(call: Call, rows: Rows) -> Value:
    if call.name in _RESULTS:
        return rows
    if call.name == "order" or len(call.arguments) < (1 if call.name == "filter" else 2):
        return _builder(rows)
    keys = filters.of_callback(call, call.arguments[-1]) or [Field("?")]
    return _builder(with_keys(call, rows, keys))
