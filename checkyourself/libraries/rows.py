"""A query and its result are one value, which each further call refines."""

from collections.abc import Sequence

from checkyourself.dataflow.effects import (
    CHECKED,
    FROM_CALLER,
    KNOWS_TOKEN,
    SIGNED_IN,
    UNPROVEN,
    Act,
    Field,
    Origin,
    Origins,
    Proofs,
    Site,
    Source,
    Step,
)
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    NONE,
    Kind,
    Value,
    as_field,
    condition,
    data,
    fields_of,
    primary,
)
from checkyourself.libraries import texts
from checkyourself.libraries.call import Call
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import words


def _each(names: str, act: Act) -> dict[str, Act]:
    return dict.fromkeys(names.split(), act)


VERBS = {
    **_each(
        "insert insertOne insertMany insert_one insert_many create createMany add push", Act.INSERT
    ),
    **_each(
        "bulk_create bulkCreate get_or_create findOrCreate create_user create_superuser", Act.INSERT
    ),
    **_each("update updateOne updateMany update_one update_many upsert set increment", Act.UPDATE),
    **_each("update_or_create findByIdAndUpdate findOneAndUpdate find_one_and_update", Act.UPDATE),
    **_each("replaceOne save set_password", Act.UPDATE),
    **_each("delete deleteOne deleteMany delete_one delete_many destroy del remove", Act.DELETE),
    **_each("findByIdAndDelete findByIdAndRemove findOneAndDelete softDelete truncate", Act.DELETE),
}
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
_PASSING = frozenset("data rows docs result results recordset objects query ref".split())
_SERIALISERS = frozenset(
    "to_dict toJSON serialize as_dict to_json values values_list only exclude".split()
)
_PRISMA_OPTIONS = frozenset("where data create update select include skipDuplicates omit".split())
# A row that was found through the session speaks for the caller, as their company or team does.
_OWNED = frozenset((Origin(Source.SESSION, "row"),))
_UNREAD_FILTER = Field("?")
_is_session_key = words.Words("authorization token secret api_?key session sid")
_SAVES = Regex(rb"[sS]ave\(|commit\(|flush\(")
_TOTALS = frozenset(
    "count countDocuments estimatedDocumentCount aggregate groupBy exists distinct sum".split()
)
_increments = words.Words("increment$ ^inc")
_holds_tokens = words.Words("tokens?$ api_?keys?$ ^(?:user_|auth_)?sessions?$ secrets?$")
_is_push_token = words.Words("device push fcm captcha page")


def result(step: Step, if_true: Proofs = UNPROVEN) -> Value:
    """Finding a row proves something if only the right caller could have named it."""
    for key in step.keys:
        if key.named(Source.SESSION):
            if_true |= SIGNED_IN
        elif _is_secret_key(step, key):
            if_true |= KNOWS_TOKEN
    whole = step.act is not Act.READ or not step.values
    columns = [""] if whole else [f".{field.name}" for field in step.values]
    origins = frozenset(Origin(Source.ROW, step.target + name, step.site.start) for name in columns)
    owned = step.act is not Act.INSERT and any(key.named(Source.SESSION) for key in step.keys)
    return Value(Kind.ROW, "", origins | _OWNED if owned else origins, ref=step, if_true=if_true)


def _is_secret_key(step: Step, key: Field) -> bool:
    sent = key.named(*FROM_CALLER)
    credential = any(
        o.name.startswith(("headers", "cookies")) and _is_session_key(o.name) for o in sent
    )
    secret = words.is_token_column(key.name) or (
        key.name == "id"
        and _holds_tokens(step.target)
        and any(_is_session_key(o.last) or o.name.startswith(("cookies", "headers")) for o in sent)
    )
    return bool(sent) and (credential or secret) and not _is_push_token(key.name)


def row_secured(step: Step) -> Value:
    """The database answers a client that carries the caller's token with their rows alone."""
    return result(step, CHECKED)


def column_origins(origins: Origins, name: str) -> Origins:
    if not origins or name in _PASSING:
        return origins
    return frozenset(
        Origin(Source.ROW, f"{o.table}.{name}", o.query) if o.source is Source.ROW else o
        for o in origins
    )


def member(row: Value, name: str) -> Value:
    if name == "error":
        return data(Source.ERROR)._replace(if_false=row.if_true)
    if name == "empty":
        return condition(UNPROVEN, row.if_true, row.origins)
    if name in _PASSING or name == row.ref.target:  # A join gives each table's row by its name.
        return row
    return Value(
        Kind.ROW, name, column_origins(row.origins, name), ref=row.ref, if_true=row.if_true
    )


def assign(walk: Walk, row: Value, name: str, value: Value, site: Site) -> None:
    """`user.credits += 10`, which an ORM saves."""
    query = row.ref if row.kind is Kind.ROW else _own_row(row, site)
    if query is None or not _SAVES.search(
        walk.project.text(site.path), site.start, site.start + 4000
    ):
        return
    values = tuple(fields_of(value)) if name == "*" else (as_field(name, value),)
    if query.act is Act.INSERT:
        walk.record(Act.INSERT, query.target, query.site, (), values, query.privileged)
    else:
        walk.record(Act.UPDATE, query.target, site, query.keys, values, query.privileged)


def _own_row(user: Value, site: Site) -> Step | None:
    """Flask's `current_user` and Django's `request.user` are rows, unlike the session itself."""
    if user.text == "session" or not site.path.endswith(".py"):
        return None
    return Step(Act.READ, user.text or "user", site, (as_field("id", user),))


def method(call: Call) -> Value | None:
    row, name = call.receiver, call.name
    step: Step = row.ref
    if call.argument(0).kind in CALLABLE or (row.text and name not in (*VERBS, "filter", "get")):
        return None
    if (name == "values" and step.act in (Act.INSERT, Act.UPDATE)) or (
        name == "set" and step.act is Act.UPDATE and not step.values
    ):
        return _revised(call, step._replace(values=call.fields()))
    if name in VERBS:
        return _write(call, step)
    if name == "get" and call.argument(0).constant is not None:
        return member(row, call.argument(0).text)
    if name in ("from", "into", "collection", "select_from") and call.arguments:
        return _revised(call, step._replace(target=table_name(call.argument(0))))
    if name in ("select", "returning", "with_entities") and step.act is Act.READ:
        return _revised(call, step._replace(values=selected(call.arguments)))
    if name in _SERIALISERS:
        row = member(row, "?")._replace(text="")
    elif name in _FILTERS and call.arguments:
        columns = call.option("select", "columns", "attributes", "omit")
        values = selected((columns,)) if columns else step.values
        row = _revised(call, step._replace(keys=(*step.keys, *filters(call))[:20], values=values))
    elif call.arguments and (words.is_token_column(name) or _limits_to_caller(call)):
        row = _revised(call, step._replace(keys=(*step.keys, as_field(name, call.argument(0)))))
    if name in _TOTALS:
        row = member(row, "count")._replace(text="")
    if name in _MUST_EXIST or (name == "get" and call.argument(0).text == "keywords"):
        call.walk.prove(row.if_true)
    return None if name in ("includes", "has") or "password" in name.lower() else row


def _limits_to_caller(call: Call) -> bool:
    """A query's own method, such as `visible_to(user)`, that is given the caller."""
    return call.receiver.ref.act is Act.READ and call.argument(0).comes_from(Source.SESSION)


def _revised(call: Call, step: Step) -> Value:
    call.walk.revise(step)
    return result(step, call.receiver.if_true)


def _write(call: Call, query: Step) -> Value:
    if call.name == "save" and not call.arguments:
        return call.receiver  # Its assignments are steps already.
    act, (keys, values) = VERBS[call.name], _keys_and_values(call)
    marked = (
        f._replace(origins=f.origins | texts.ADDED) if _increments(f.name) else f for f in values
    )
    if query.site.start == call.site.start and query in call.walk.steps[-1:]:
        call.walk.steps.pop()  # It only looked like a read until its verb came.
    step = call.walk.record(
        act, query.target, call.site, (*query.keys, *keys), tuple(marked), query.privileged
    )
    return result(step, call.receiver.if_true if act is not Act.INSERT else UNPROVEN)


def _keys_and_values(call: Call) -> tuple[Sequence[Field], Sequence[Field]]:
    """Each ORM has its own way to say which rows to change, and what to put in them."""
    first, where = primary(call.argument(0)), call.option("where")
    if (
        first.kind is Kind.OBJECT
        and first.fields
        and _PRISMA_OPTIONS.issuperset(dict(first.fields))
    ):
        given = filter(None, map(first.field, ("data", "create", "update")))
        return fields_of(where or NONE), [field for value in given for field in fields_of(value)]
    if where:  # Sequelize
        return fields_of(where), fields_of(first) if len(call.arguments) > 1 else ()
    if call.name in _FILTER_THEN_VALUES or (VERBS[call.name] is Act.DELETE and call.arguments):
        return filters(call._replace(arguments=call.arguments[:1])), call.fields(1)
    if call.name == "set_password":
        return (), (as_field("password", first),)
    values = call.fields()
    return [f for f in values if call.name == "upsert" and f.name in ("id", "user_id")], values


def filters(call: Call) -> list[Field]:
    """What picks the rows: `eq("id", x)`, `where({ id: x })` or `findById(x)`."""
    if where := call.option("where"):  # Related rows may be limited to the caller, too.
        related = fields_of(call.option("include", "select", "with") or where, depth=7)
        own = fields_of(where, depth=7) or ([] if where.kind is Kind.OBJECT else [_UNREAD_FILTER])
        return list(dict.fromkeys((*own, *(f for f in related if f.named(Source.SESSION)))))
    column = call.argument(0).constant
    if column is not None and len(call.arguments) > 1:
        return [as_field(column, call.arguments[-1])]
    if call.option("select", "include", "orderBy", "take", "with"):
        return []
    whole = primary(call.argument(0)).kind in (Kind.OBJECT, Kind.LIST)
    return list(call.fields()) if whole else [as_field("id", call.argument(0))]


def selected(arguments: tuple[Value, ...]) -> tuple[Field, ...]:
    """The columns that are asked for. Empty if all are."""
    given = primary(arguments[0]) if arguments else Value(Kind.TEXT, "*")
    listed = given.text.split(",") if given.kind is Kind.TEXT else list(dict(given.fields))
    # Mongoose's "-password" asks for the rest.
    names = ["?" if name.strip().startswith("-") else name.strip() for name in listed[:40]] or ["?"]
    return () if "*" in names else tuple(Field(words.snake(name) or "?") for name in names)


def table_name(value: Value) -> str:
    """The name of a table, from a string, a model or a Drizzle definition."""
    value = primary(value)
    if value.kind is Kind.EXTERNAL and value.items and value.items[0].constant:
        return value.items[0].text
    if value.kind is Kind.EXTERNAL and value.text.startswith("model."):
        return value.text.split(".")[1]
    if value.kind is Kind.ROW:
        return str(value.ref.target)
    if value.kind is Kind.TEXT:
        segments = value.text.strip("/").split("/")
        return (
            segments[(len(segments) - 1) // 2 * 2].replace(HOLE, "").replace(".", "_") or "a table"
        )
    named = value.kind in (Kind.CLASS, Kind.EXTERNAL)
    return value.text.rpartition(".")[2].lstrip("?") if named else "a table"
