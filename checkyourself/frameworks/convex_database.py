"""The `ctx.db` that Convex hands to a function. It is bound by no rules of its own."""

from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, items_of, object_of, written
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import Fields, Native, Rows, Value

_BY_ID = {
    "get": Action.READ,
    "patch": Action.UPDATE,
    "replace": Action.UPDATE,
    "delete": Action.DELETE,
}
_NARROWING = ("withIndex", "withSearchIndex", "filter", "order")
_RESULTS = ("first", "unique", "collect", "take", "paginate")
_TESTS = ("eq", "gt", "gte", "lt", "lte", "search")
_JOINS = ("and", "or", "neq", "not", "field")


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
    tested = call.apply(call.arguments[-1], _conditions(())).field("tested")
    keys = [as_field(name, value) for name, value in fields_in(tested)] if tested else [Field("?")]
    query = rows.query._replace(keys=(*rows.query.keys, *keys))
    call.interp.revise(query)
    return _builder(rows_of(query))


def _conditions(tested: Fields) -> Value:
    """The `q` of `q.eq("userId", id)`, with the columns that have been tested so far."""
    held = object_of(tested)
    methods = ((name, Native(name, _test, (held,))) for name in (*_TESTS, *_JOINS))
    return object_of((*methods, ("tested", held)))


def _test(call: Call, held: Value) -> Value:
    if call.name == "field":
        return call.argument(0)
    added: Fields = ()
    if call.name in _TESTS:
        column, value = sorted(map(call.argument, (0, 1)), key=lambda one: one.constant is None)
        added = ((written(column) or "?", value),)
    elif call.name == "and":
        added = tuple(field for one in call.arguments for field in fields_in(one.field("tested")))
    return _conditions((*fields_in(held), *added))
