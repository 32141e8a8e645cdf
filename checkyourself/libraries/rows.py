"""A query and its result are one value, which each further call refines."""

from collections.abc import Sequence

from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import ROW_SECURED, UNGUARDED
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import data, fields_in, is_keywords, name_of, primary
from checkyourself.dataflow.sources import right_named, rows_of
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import ADDED, PASSING, Source, of_column
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    NONE,
    Class,
    External,
    List,
    Object,
    Rows,
    Session,
    Text,
    Value,
    Values,
    replace,
)
from checkyourself.languages.lowered import language_of
from checkyourself.vocabulary.secrets import is_token_column
from checkyourself.vocabulary.words import Words, snake


def _each(names: str, action: Action) -> dict[str, Action]:
    return dict.fromkeys(names.split(), action)


VERBS = {
    **_each(
        "insert insertOne insertMany insert_one insert_many create createMany add push",
        Action.INSERT,
    ),
    **_each(
        "bulk_create bulkCreate get_or_create findOrCreate create_user create_superuser",
        Action.INSERT,
    ),
    **_each(
        "update updateOne updateMany update_one update_many upsert set increment", Action.UPDATE
    ),
    **_each(
        "update_or_create findByIdAndUpdate findOneAndUpdate find_one_and_update", Action.UPDATE
    ),
    **_each("replaceOne save set_password", Action.UPDATE),
    **_each("delete deleteOne deleteMany delete_one delete_many destroy del remove", Action.DELETE),
    **_each(
        "findByIdAndDelete findByIdAndRemove findOneAndDelete softDelete truncate", Action.DELETE
    ),
}
# The calls on a table that read from it.
LOOK_UPS = (
    "find findOne findById findByPk findAll findOneBy find_one findOneOrFail count aggregate"
).split()
_FILTERS = frozenset(
    "eq lt lte gt gte in in_ match filter filter_by where andWhere ilike like contains or or_ is "
    "doc document child equalTo get get_or_404 find findOne find_one findById findByPk findOneBy "
    "findUnique findFirst findMany findAll findUniqueOrThrow findFirstOrThrow findOneOrFail "
    "exists count countDocuments".split()
)
# These take what picks the rows first, and what to write second.
_FILTER_THEN_VALUES = frozenset(
    "updateOne updateMany update_one update_many findByIdAndUpdate findOneAndUpdate "
    "find_one_and_update replaceOne".split()
)
_MUST_EXIST = frozenset(
    "get_or_404 first_or_404 findUniqueOrThrow findFirstOrThrow findOneOrFail one".split()
)
_SERIALISERS = frozenset(
    "to_dict toJSON serialize as_dict to_json values values_list only exclude".split()
)
_PRISMA_OPTIONS = frozenset("where data create update select include skipDuplicates omit".split())
_UNREAD_FILTER = Field("?")
SAVES = frozenset(("save", "asave", "commit", "flush", "bulk_update"))
_TOTALS = frozenset(
    "count countDocuments estimatedDocumentCount aggregate groupBy exists distinct sum".split()
)
_increments = Words("increment$ ^inc")


def member(row: Rows, name: str) -> Value:
    if name == "error":
        return replace(data(Source.ERROR), if_false=row.if_true)
    if name == "empty":
        return condition(UNGUARDED, row.if_true, row.taints)
    # A join gives each table's row by its name.
    return row if name in PASSING or name == row.query.target else _column(row, name, name)


def _column(row: Rows, name: str, attribute: str = "") -> Rows:
    right = right_named(attribute) if row.comes_from(Source.SESSION) else UNGUARDED
    if_true = row.if_true.plus(right)
    return Rows(row.query, attribute, taints=of_column(row.taints, name), if_true=if_true)


def assign(interp: Interpreter, row: Rows | Session, name: str, value: Value, site: Site) -> None:
    """`user.credits += 10`, which an ORM saves."""
    query = row.query if isinstance(row, Rows) else _own_row(row, site)
    if query is None:
        return
    values = tuple(fields_of(value)) if name == "*" else (as_field(name, value),)
    if query.action is not Action.INSERT:
        query = query._replace(action=Action.UPDATE, site=site)
    here = interp.guards, interp.trail, interp.recovering
    interp.add(Effect(*query[:4], values, query.privileged, *here, unsaved=True))


def _own_row(user: Session, site: Site) -> Effect | None:
    """Flask's `current_user` and Django's `request.user` are rows, unlike the session itself."""
    if user.name == "session" or language_of(site.path).ecosystem != "pypi":
        return None
    return Effect(Action.READ, user.name or "user", site, (as_field("id", user),))


def method(call: Call, row: Rows) -> Value | None:
    name, query, first = call.name, row.query, call.argument(0)
    if isinstance(first, CALLABLE) or (row.column and name not in (*VERBS, "filter", "get")):
        return None
    if (name == "values" and query.action in (Action.INSERT, Action.UPDATE)) or (
        name == "set" and query.action is Action.UPDATE and not query.values
    ):
        return _revised(call, query._replace(values=call.fields()))
    if name in VERBS:
        return _write(call, query)
    if name == "get" and first.constant is not None:
        return member(row, first.constant)
    if name in ("from", "into", "collection", "select_from") and call.arguments:
        return _revised(call, query._replace(target=table_name(first)))
    if name in ("select", "returning", "with_entities") and query.action is Action.READ:
        return _revised(call, query._replace(values=selected(call.arguments)))
    # A query's own method, such as `visible_to(user)`, may be given the caller.
    for_caller = query.action is Action.READ and first.comes_from(Source.SESSION)
    if name in _SERIALISERS:
        row = _column(row, "?")
    elif name in _FILTERS and call.arguments:
        columns = call.option("select", "columns", "attributes", "omit")
        values = selected((columns,)) if columns else query.values
        row = _revised(call, query._replace(keys=(*query.keys, *filters(call))[:20], values=values))
    elif call.arguments and (is_token_column(name) or for_caller):
        row = _revised(call, query._replace(keys=(*query.keys, as_field(name, first))))
    if name in _TOTALS:
        row = _column(row, "count")
    if name in _MUST_EXIST or (name == "get" and is_keywords(first)):
        call.enforce(row.if_true)
    return None if name in ("includes", "has") or "password" in name.lower() else row


def _revised(call: Call, query: Effect) -> Rows:
    call.interp.revise(query)
    return rows_of(query, call.receiver.if_true.meet(ROW_SECURED))


def _write(call: Call, query: Effect) -> Value:
    if call.name == "save" and not call.arguments:
        return call.receiver  # Its assignments are effects already.
    action, (keys, values) = VERBS[call.name], _keys_and_values(call)
    marked = (f._replace(taints=f.taints | ADDED) if _increments(f.name) else f for f in values)
    if query.site.start == call.site.start and query in call.interp.effects[-1:]:
        call.interp.effects.pop()  # It only looked like a read until its verb came.
    effect = call.interp.record(
        action, query.target, call.site, (*query.keys, *keys), tuple(marked), query.privileged
    )
    return rows_of(effect, call.receiver.if_true if action is not Action.INSERT else UNGUARDED)


def _keys_and_values(call: Call) -> tuple[Sequence[Field], Sequence[Field]]:
    """Each ORM has its own way to say which rows to change, and what to put in them."""
    first, where = primary(call.argument(0)), call.option("where")
    if (
        isinstance(first, Object)
        and first.fields
        and _PRISMA_OPTIONS.issuperset(dict(first.fields))
    ):
        given = filter(None, map(first.field, ("data", "create", "update")))
        return fields_of(where or NONE), [field for value in given for field in fields_of(value)]
    if where:  # Sequelize
        return fields_of(where), fields_of(first) if len(call.arguments) > 1 else ()
    if call.name in _FILTER_THEN_VALUES or (VERBS[call.name] is Action.DELETE and call.arguments):
        return filters(call._replace(arguments=call.arguments[:1])), call.fields(1)
    if call.name == "set_password":
        return (), (as_field("password", first),)
    values = call.fields()
    return [f for f in values if call.name == "upsert" and f.name in ("id", "user_id")], values


def filters(call: Call) -> list[Field]:
    """What picks the rows: `eq("id", x)`, `where({ id: x })` or `findById(x)`."""
    if where := call.option("where"):  # Related rows may be limited to the caller, too.
        related = fields_of(call.option("include", "select", "with") or where, depth=7)
        own = fields_of(where, depth=7) or ([] if isinstance(where, Object) else [_UNREAD_FILTER])
        return list(dict.fromkeys((*own, *(f for f in related if f.tainted_by(Source.SESSION)))))
    column = call.argument(0).constant
    if column is not None and len(call.arguments) > 1:
        return [as_field(column, call.arguments[-1])]
    if call.option("select", "include", "orderBy", "take", "with"):
        return []
    whole = isinstance(primary(call.argument(0)), Object | List)
    return list(call.fields()) if whole else [as_field("id", call.argument(0))]


def selected(arguments: Values) -> tuple[Field, ...]:
    """The columns that are asked for. Empty if all are."""
    given = primary(arguments[0]) if arguments else Text("*")
    listed = given.text.split(",") if isinstance(given, Text) else list(dict(fields_in(given)))
    # Mongoose's "-password" asks for the rest.
    names = ["?" if name.strip().startswith("-") else name.strip() for name in listed[:40]] or ["?"]
    return () if "*" in names else tuple(Field(snake(name) or "?") for name in names)


def table_name(value: Value) -> str:
    """The name of a table, from a string, a model or a Drizzle definition."""
    value = primary(value)
    if isinstance(value, External) and value.arguments and value.arguments[0].constant:
        return value.arguments[0].constant
    if isinstance(value, External) and value.name.startswith("model."):
        return value.name.split(".")[1]
    if isinstance(value, Rows):
        return value.query.target
    if isinstance(value, Text):
        segments = value.text.strip("/").split("/")
        name = segments[(len(segments) - 1) // 2 * 2]
        return name.replace(HOLE, "").replace(".", "_") or "a table"
    named = isinstance(value, Class | External)
    return name_of(value).rpartition(".")[2].lstrip("?") if named else "a table"
