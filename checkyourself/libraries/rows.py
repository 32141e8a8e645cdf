"""A query and its result are one value, which each further call refines."""

from collections.abc import Sequence

from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import ROW_SECURED, UNGUARDED
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    data,
    fields_in,
    filter_of,
    is_keywords,
    items_of,
    name_of,
    primary,
)
from checkyourself.dataflow.sources import STORED_SESSION, right_named, rows_of
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import PASSING, SOME, Source, Taint, of_column
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    Rows,
    Session,
    Value,
    replace,
)
from checkyourself.languages.lowered import language_of
from checkyourself.libraries import clauses, filters, relations, tables, writes
from checkyourself.vocabulary.secrets import is_token_column

# The calls on a table that read from it.
LOOK_UPS = (
    "find findOne findById findByPk findAll findOneBy findBy find_one findOneOrFail count countBy "
    "findOneByOrFail findAndCount findAndCountAll aggregate groupBy createQueryBuilder"
).split()
_FILTERS = frozenset(
    (
        *filters.COMPARISONS,
        *LOOK_UPS,
        *"doc document child get aget get_or_404 findUnique findFirst findMany".split(),
        *"findUniqueOrThrow findFirstOrThrow countDocuments count_documents".split(),
    )
) - {"createQueryBuilder", "on", "search"}
_RELATING = frozenset(
    (*LOOK_UPS, "select", "populate", *(name for name in _FILTERS if name.startswith("find")))
)
_JOINS = frozenset(
    "join innerJoin leftJoin rightJoin fullJoin outerjoin innerJoinAndSelect leftJoinAndSelect "
    "leftOuterJoin".split()
)
# These give a prepared statement its values.
_BINDS = frozenset(
    "get all run bind iterate execute params bindparams setParameter setParameters".split()
)
_MUST_EXIST = frozenset(
    "get_or_404 first_or_404 findUniqueOrThrow findFirstOrThrow findOneOrFail one "
    "findOneByOrFail getOneOrFail executeTakeFirstOrThrow scalar_one".split()
)
_SERIALISERS = frozenset("to_dict toJSON serialize as_dict to_json values values_list only".split())
SAVES = frozenset(("save", "asave", "commit", "flush", "bulk_update"))
_TOTALS = frozenset(
    "count countDocuments estimatedDocumentCount aggregate groupBy exists distinct sum".split()
)
# The text of a key whose column has been named, and whose value is still to come.
_NAMED = HOLE * 2
# The key of Django's `none()`.
NO_ROWS = Field("none")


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
    effect = Effect(*query[:4], values, query.privileged, *here, unsaved=True)
    interp.add(effect._replace(known_as=query.known_as, store=query.store))


def _own_row(user: Session, site: Site) -> Effect | None:
    """Flask's `current_user` and Django's `request.user` are rows, unlike the session itself."""
    if user.name == "session" or language_of(site.path).ecosystem != "pypi":
        return None
    return Effect(Action.READ, user.name or "user", site, (as_field("id", user),))


def method(call: Call, row: Rows) -> Value | None:
    name, query, first = call.name, row.query, call.argument(0)
    if row.column and name not in (*writes.VERBS, "filter", "exclude", "get"):
        return None
    if isinstance(first, CALLABLE) and "here" not in name:
        return None
    if name in _BINDS and call.arguments and any(map(clauses.is_waiting, query.fields)):
        return _bound(call, row)
    if (name == "values" and query.action in (Action.INSERT, Action.UPDATE)) or (
        name == "set" and query.action is Action.UPDATE and not query.values
    ):
        return revised(call, row, query._replace(values=call.fields()))
    if name == "onConflictDoUpdate" and query.action is Action.INSERT:
        return writes.on_conflict(call, row)
    if name in writes.VERBS:
        return writes.write(call, row)
    if name == "get" and first.constant is not None:
        return member(row, first.constant)
    if name in ("from", "into", "collection", "select_from") and call.arguments:
        query = query._replace(target=tables.table_name(first), known_as=tables.alias_of(first))
        is_drizzle = name_of(primary(first)) == relations.DRIZZLE_TABLE
        return revised(call, row, query._replace(last_keys=() if is_drizzle else None))
    if name in _RELATING and query.action is Action.READ and (more := relations.of_call(call)):
        row = revised(call, row, query := query._replace(related=(*query.related, *more)))
    if name in ("select", "returning", "with_entities") and query.action is Action.READ:
        return revised(call, row, query._replace(values=tables.selected(call.arguments)))
    if name == "select" and call.arguments and query.action in (Action.UPDATE, Action.DELETE):
        return replace(row, taints=writes.only(row, tables.selected(call.arguments)))
    row = _column(row, SOME) if name in _SERIALISERS else _narrowed(call, row)
    if name in _TOTALS and not (name == "groupBy" and query.values):
        row = _column(row, "count")
    if name in _MUST_EXIST or (name in ("get", "aget") and is_keywords(first)):
        call.enforce(row.if_true)
    return None if name in ("includes", "has") or "password" in name.lower() else row


def _narrowed(call: Call, row: Rows) -> Rows:
    name, query, first = call.name, row.query, call.argument(0)
    if not call.arguments:
        return with_keys(call, row, [NO_ROWS]) if name == "none" else row
    if _is_lost(call):
        return revised(call, row, query._replace(lost_keys=tuple(filters.of_call(call))))
    if name in _JOINS:
        return with_keys(call, row, filters.of_join(call))
    if name in ("aggregate", "groupBy") and not call.option("where"):
        stages = (primary(stage).field("$match") for stage in items_of(primary(first)))
        return with_keys(call, row, filters.keys_of(filter_of(filter(None, stages))))
    if name in _FILTERS:
        return _filtered(call, row)
    # A query's own method, such as `visible_to(user)`, may be given the caller.
    for_caller = query.action is Action.READ and first.comes_from(Source.SESSION)
    if is_token_column(name) or for_caller:
        return with_keys(call, row, [as_field(name, first)])
    return row


def _is_lost(call: Call) -> bool:
    """Django and SQLAlchemy give a new query, so a filter whose result is dropped does nothing."""
    is_dropped = call.ecosystem == "pypi" and call.interp.dropped == call.site[:3]
    return is_dropped and call.name in ("filter", "filter_by", "where", "exclude", "join")


def _filtered(call: Call, row: Rows) -> Rows:
    query, first, is_alone = row.query, call.argument(0), len(call.arguments) == 1
    if is_alone and query.keys[-1:] and query.keys[-1] == Field(query.keys[-1].name, text=_NAMED):
        # Mongoose's `where("owner").equals(user)`.
        added = filters.within(
            filters.connective_of(call.name), [as_field(query.keys[-1].name, first)]
        )
        return revised(call, row, query._replace(keys=(*query.keys[:-1], *added)))
    if is_alone and call.name == "where" and first.constant and not filters.is_sql(call):
        return with_keys(call, row, [Field(first.constant, text=_NAMED)])
    if call.name.startswith("or") and "Where" in call.name:
        row = replace(row, is_disjunctive=True)
    if call.name == "where" and query.last_keys is not None:
        return _replaced(call, row, query.last_keys)
    # TypeORM's `where` starts again.
    restarts = call.name == "where" and call.ecosystem == "npm" and filters.is_sql(call)
    keys = (*(() if restarts else query.keys), *filters.of_call(call))
    columns = call.option("select", "columns", "attributes")
    keys = tuple(dict.fromkeys(filters.within("or" * row.is_disjunctive, keys)))
    values = (
        tables.selected((columns,)) if columns and query.action is Action.READ else query.values
    )
    if (omitted := call.option("omit")) and not columns and query.action is Action.READ:
        values = tables.all_but(dict(fields_in(primary(omitted))))
    return revised(call, row, query._replace(keys=keys, values=values))


def _replaced(call: Call, row: Rows, before: tuple[Field, ...]) -> Rows:
    """Drizzle keeps only the last `where`, and the conditions of the joins."""
    query, given = row.query, tuple(filters.of_call(call))
    keys = dict.fromkeys((*(key for key in query.keys if key not in before), *given))
    lost = (*query.lost_keys, *(key for key in before if key not in given))
    return revised(call, row, query._replace(keys=tuple(keys), last_keys=given, lost_keys=lost))


def _bound(call: Call, row: Rows) -> Rows:
    given, query = call.arguments, row.query
    if call.name == "setParameter":
        given = (filters.condition_on(call.argument(0).constant or "", call.argument(1)),)
    keys = clauses.bound((key for key in query.keys if key != Field("id")), given)
    return revised(call, row, query._replace(keys=keys, values=clauses.bound(query.values, given)))


def with_keys(call: Call, row: Rows, keys: Sequence[Field]) -> Rows:
    query = row.query._replace(keys=tuple(dict.fromkeys((*row.query.keys, *keys))))
    return revised(call, row, query) if keys else row


def _as_verified(key: Field) -> Field:
    """The database verifies the token that an unverified session came with."""
    stored = {taint for taint in key.taints if taint.name.startswith(STORED_SESSION)}
    verified = (Taint(Source.SESSION, taint.last) for taint in stored)
    return key._replace(taints=(key.taints - stored).union(verified), raw=False) if stored else key


def revised(call: Call, row: Rows, query: Effect) -> Rows:
    if not query.privileged:
        query = query._replace(keys=tuple(map(_as_verified, query.keys)))
    call.interp.revise(row.query, query)
    found = rows_of(query, row.if_true.meet(ROW_SECURED))
    return replace(found, is_disjunctive=True) if row.is_disjunctive else found
