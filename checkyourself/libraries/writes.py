"""The verbs that change rows, and how each ORM says which rows and what to put in them."""

from collections.abc import Sequence

from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import UNGUARDED
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, is_keywords, name_of, primary
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import ADDED, CONTROLLED, Source, Taints
from checkyourself.dataflow.values import NEGATIVE, NONE, Object, Rows, Value, replace
from checkyourself.libraries import filters, tables
from checkyourself.vocabulary.words import Words


def _each(names: str, action: Action) -> dict[str, Action]:
    return dict.fromkeys(names.split(), action)


VERBS = {
    **_each(
        "insert insertOne insertMany insert_one insert_many create createMany add push",
        Action.INSERT,
    ),
    **_each(
        "bulk_create bulkCreate get_or_create findOrCreate create_user create_superuser "
        "createManyAndReturn",
        Action.INSERT,
    ),
    **_each(
        "update updateOne updateMany update_one update_many upsert set increment", Action.UPDATE
    ),
    **_each(
        "update_or_create findByIdAndUpdate findOneAndUpdate find_one_and_update", Action.UPDATE
    ),
    **_each("replaceOne save set_password updateManyAndReturn", Action.UPDATE),
    **_each("delete deleteOne deleteMany delete_one delete_many destroy del remove", Action.DELETE),
    **_each(
        "findByIdAndDelete findByIdAndRemove findOneAndDelete softDelete truncate", Action.DELETE
    ),
}


# These take what picks the rows first, and what to write second.
_FILTER_THEN_VALUES = frozenset(
    "updateOne updateMany update_one update_many findByIdAndUpdate findOneAndUpdate "
    "find_one_and_update replaceOne".split()
)


_PRISMA_OPTIONS = frozenset("where data create update select include skipDuplicates omit".split())


_SAVE_OPTIONS = ("validateBeforeSave", "validateModifiedOnly", "timestamps")
_increments = Words("increment$ ^inc")


def write(call: Call, row: Rows) -> Value:
    query = row.query
    if call.name == "save" and not call.arguments:
        return call.receiver  # Its assignments are effects already.
    interp, action, (keys, values) = call.interp, VERBS[call.name], _keys_and_values(call, query)
    if call.name == "save" and values and all(field.name in _SAVE_OPTIONS for field in values):
        return call.receiver
    marked = (f._replace(taints=f.taints | ADDED) if _adds(f) else f for f in values)
    if query.site.start == call.site.start and query in interp.effects[-1:]:
        interp.effects.pop()  # It only looked like a read until its verb came.
    here = interp.guards, interp.trail, interp.recovering
    keys = (*query.keys, *keys)
    effect = Effect(action, query.target, call.site, keys, tuple(marked), query.privileged, *here)
    interp.add(effect := effect._replace(known_as=query.known_as, store=query.store))
    found = rows_of(effect, call.receiver.if_true if action is not Action.INSERT else UNGUARDED)
    return replace(found, taints=_returned(call, found), is_disjunctive=row.is_disjunctive)


def on_conflict(call: Call, row: Rows) -> Value:
    """Drizzle's upsert overwrites whichever row has the id that the caller sends."""
    query, target = row.query, name_of(primary(call.option("target") or NONE))
    sent = [field for field in query.values if field.name == "id" and field.tainted_by(*CONTROLLED)]
    if sent and target.endswith(".id"):
        limits = filters.keys_of(call.option("setWhere", "where") or NONE)
        values = tuple(fields_of(call.option("set") or NONE))
        update = query._replace(action=Action.UPDATE, keys=(*sent, *limits), values=values)
        call.interp.add(update._replace(site=call.site, store="drizzle-orm"))
    return row


def _returned(call: Call, row: Rows) -> Taints:
    """Prisma's writes give the columns that `select` and `omit` leave, as its reads do."""
    chosen, omitted = call.option("select"), call.option("omit")
    if not _has_prisma_options(primary(call.argument(0))):
        return row.taints
    if chosen:
        columns = tables.selected((chosen,))
    else:
        columns = tables.all_but(dict(fields_in(primary(omitted)))) if omitted else ()
    return only(row, columns)


def only(row: Rows, columns: tuple[Field, ...]) -> Taints:
    """What a write's result holds if it is cut down to these columns."""
    read = rows_of(row.query._replace(action=Action.READ, keys=(), values=columns))
    return read.taints.union(taint for taint in row.taints if taint.source is not Source.ROW)


def _has_prisma_options(given: Value) -> bool:
    names = dict(given.fields) if isinstance(given, Object) else {}
    return bool(names) and _PRISMA_OPTIONS.issuperset(names)


def _adds(field: Field) -> bool:
    return _increments(field.name) and not field.text.startswith(NEGATIVE)


def _keys_and_values(call: Call, query: Effect) -> tuple[Sequence[Field], Sequence[Field]]:
    """Each ORM has its own way to say which rows to change, and what to put in them."""
    first, where = primary(call.argument(0)), call.option("where")
    if _has_prisma_options(first):
        given = filter(None, map(first.field, ("data", "create", "update")))
        return filters.of_where(call, where or NONE), [
            field for value in given for field in fields_of(value)
        ]
    if where:  # Sequelize
        return filters.of_where(call, where), fields_of(first) if len(call.arguments) > 1 else ()
    # TypeORM's `update(criteria, values)`, straight on a table.
    by_criteria = (
        call.name in ("update", "increment") and query.site == call.site and not query.keys
    )
    if (
        call.name in _FILTER_THEN_VALUES
        or (VERBS[call.name] is Action.DELETE and call.arguments)
        or (by_criteria and len(call.arguments) > 1 and not is_keywords(call.argument(1)))
    ):
        return filters.of_call(call._replace(arguments=call.arguments[:1])), call.fields(1)
    if call.name == "set_password":
        return (), (as_field("password", first),)
    # Sequelize's `row.update(values, options)`.
    has_options = call.name == "update" and call.ecosystem == "npm" and isinstance(first, Object)
    values = fields_of(first) if has_options else call.fields()
    keys = [f for f in values if call.name == "upsert" and f.name in ("id", "user_id")]
    # Unless it is told otherwise, Supabase finds the old row by its primary key alone.
    by_id = [key for key in keys if key.name == "id" and key.tainted_by(*CONTROLLED)]
    return by_id if by_id and not call.option("onConflict", "on_conflict") else keys, values
