"""What picks a query's rows, in any ORM's notation, as fields named for their columns.

A name is a dotted path, such as "team.members.userId". It has "or" in it where the filter is one
of several alternatives, and "not" where it is negated.
"""

from collections.abc import Iterable

from checkyourself.dataflow.effects import Field
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.models import Call, Meaning
from checkyourself.dataflow.shapes import (
    filter_of,
    is_filter,
    items_of,
    object_of,
    primary,
    text,
    written,
)
from checkyourself.dataflow.taint import UNTAINTED, Source
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    NONE,
    External,
    Function,
    List,
    Object,
    Text,
    Value,
    replace,
)
from checkyourself.libraries import clauses
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

# What a callback is given to write its conditions with, as in `where((q) => q.eq("a", 1))`.
BUILDER = "condition builder"
_UNREAD = Field("?")
_DEPTH = 12
_SPELLINGS = {
    **dict.fromkeys(("OR", "$or"), "or"),
    **dict.fromkeys("NOT $not $nor $ne $nin $notIn notIn isNot none".split(), "not"),
    **dict.fromkeys(("AND", "$and", "$match"), ""),
}
# These take a column, perhaps an operator, and a value. Some take whole conditions too.
COMPARISONS = frozenset(
    "eq lt lte gt gte in in_ inArray like ilike contains containedBy overlaps between is is_ match "
    "filter filter_by where andWhere having equalTo equals and exists search "
    "whereIn whereLike whereILike whereBetween whereRaw andWhereRaw whereExists on andOn onVal "
    "or or_ orWhere orWhereIn orWhereRaw orWhereLike orWhereILike orWhereExists orOn "
    "neq ne not not_ nin nor notInArray exclude whereNot whereNotIn andWhereNot".split()
)
_NEGATIONS = frozenset("neq ne not not_ nin nor notInArray exclude".split())
_NEGATING_OPERATORS = ("!=", "<>", "neq", "not in", "not-in", "is not", "not like")
_OPTIONS = ("select", "include", "orderBy", "take", "with", "relations", "order", "limit")
_POSTGREST = Regex(r"([\w.]+?)\.(not\.)?(n?eq|in|is|i?like|[gl]te?|cs|cd)\.(\([^()]*\)|[^,()]*)")


def condition_on(column: str, value: Value) -> Object:
    return object_of(((column, value),), role="filter")


def keys_of(condition: Value) -> list[Field]:
    """The fields of a condition, with one spelling for every ORM's connectives."""
    keys = (field._replace(name=_respelt(field.name)) for field in fields_of(condition, _DEPTH))
    return [key for key in keys if not key.name.endswith(".mode")]


def _respelt(name: str) -> str:
    parts = (_SPELLINGS.get(part, part) for part in name.replace("__", ".").split("."))
    return ".".join(filter(None, parts)) or "*"


def within(connective: str, keys: Iterable[Field]) -> list[Field]:
    """The same keys, inside an OR or a NOT."""
    prefix = f"{connective}." if connective else ""
    return [key._replace(name=prefix + key.name.removeprefix(prefix)) for key in keys]


def connective_of(method: str) -> str:
    if method in _NEGATIONS or "Not" in method:
        return "not"
    return "or" if snake(method).partition("_")[0] == "or" else ""


def of_call(call: Call) -> list[Field]:
    """What a query's method is told: `eq("id", x)`, `where({ id: x })` or `findById(x)`."""
    return within(connective_of(call.name), _of_arguments(call))


def _of_arguments(call: Call) -> list[Field]:
    first = primary(call.argument(0))
    if isinstance(first, Object) and (where := first.field("where")):
        return _of_options(call, where)
    if call.name == "where" and is_filter(made := primary(call.option("filter") or NONE)):
        return keys_of(made)  # Firestore's `where(filter=FieldFilter(...))`.
    if call.name.startswith("findById") and isinstance(first, Object) and first.field("_id"):
        # Mongoose casts the object to an id, and so drops the rest of it.
        return [key for key in keys_of(first) if key.name == "_id"]
    if isinstance(first, CALLABLE):
        return of_callback(call, first)
    if isinstance(first, Text) and (written_out := _of_text(call, first)) is not None:
        return written_out
    if first.constant is not None and len(call.arguments) > 1:
        is_negated = written(call.argument(1)) in _NEGATING_OPERATORS and len(call.arguments) > 2
        return within("not" * is_negated, [as_field(first.constant, call.arguments[-1])])
    if call.ecosystem == "pypi" and any(isinstance(primary(a), Object) for a in call.arguments):
        return keys_of(filter_of(call.arguments))
    if isinstance(first, Object) and first.role != "filter" and any(map(first.field, _OPTIONS)):
        return []
    if isinstance(first, Object | List):
        return of_where(call, call.argument(0))
    return [as_field("id", call.argument(0))]


def _of_options(call: Call, where: Value) -> list[Field]:
    """Related rows may be limited to the caller, too."""
    related = keys_of(call.option("include", "select", "with") or NONE)
    own = of_where(call, where) or ([] if isinstance(where, Object) else [_UNREAD])
    return list(dict.fromkeys((*own, *(f for f in related if f.tainted_by(Source.SESSION)))))


def of_where(call: Call, where: Value) -> list[Field]:
    """A condition may be a function, or a list of alternatives as in TypeORM."""
    one = primary(where)
    if isinstance(one, CALLABLE):
        return of_callback(call, one)
    objects = [item for item in items_of(one) if not is_filter(primary(item))]
    return within("or" * (len(objects) > 1 and call.ecosystem == "npm"), keys_of(where))


def _of_text(call: Call, written_out: Text) -> list[Field] | None:
    """A piece of SQL, or of PostgREST's notation. None for a column's name or an id."""
    if call.name in ("or", "or_") and (found := _POSTGREST.findall(written_out.text)):
        return [
            Field(f"not.{column}" if negated or op == "neq" else column, taints, value)
            for column, negated, op, value in found
            for taints in [written_out.taints if HOLE in value else UNTAINTED]
        ]
    if is_sql(call):
        return clauses.keys_in(written_out, call.arguments[1:])
    return None


def is_sql(call: Call) -> bool:
    return "here" in call.name and " " in written(primary(call.argument(0))).strip()


def of_join(call: Call) -> list[Field]:
    """An inner join's condition filters like any other. An outer join's drops no row."""
    keys: list[Field] = []
    for position, argument in enumerate(map(primary, call.arguments[1:]), 1):
        if isinstance(argument, Text) and " " in argument.text:
            keys += clauses.keys_in(argument, call.arguments[position + 1 :])
        elif is_filter(argument) or isinstance(argument, CALLABLE):
            keys += of_where(call, argument)
    is_outer = call.option("isouter", "full") or not call.name.startswith(("join", "inner"))
    return within("or" * bool(is_outer), (k for k in keys if k.taints or HOLE not in k.text))


def of_callback(call: Call, function: Value, *arguments: Value) -> list[Field]:
    """It may return its condition, or only call the builder, which may be its `this`."""
    interp, builder = call.interp, External(BUILDER)
    if isinstance(function, Function) and call.ecosystem == "npm":
        function = replace(function, receiver=function.receiver or builder)
    before = interp.attached
    interp.attached = tuple(field for field in before if field[0] != BUILDER)
    returned = call.perhaps(function, *(arguments or (builder, builder)))
    written_down, interp.attached = dict(interp.attached).get(BUILDER, NONE), before
    found = (one for one in (written_down, returned) if is_filter(primary(one)))
    return list(dict.fromkeys(keys_of(filter_of(found))))


def build(call: Call) -> Value:
    """A call on the builder, or on a condition that it has made."""
    name, first, interp = call.method, primary(call.argument(0)), call.interp
    if name == "field":  # Convex's name for a column.
        return first
    is_dropped = interp.dropped == call.site[:3] or name == "proceed"
    earlier = [call.receiver] if is_filter(call.receiver) else []
    earlier += [one for key, one in interp.attached if key == BUILDER and is_dropped]
    if isinstance(first, External) and first.name.startswith(BUILDER):  # `eq(notes.id, x)`
        call = call._replace(arguments=(text(first.name.rpartition(".")[2]), *call.arguments[1:]))
    elif first.taints and call.argument(1).constant:  # `q.eq(x, q.field("id"))`
        call = call._replace(arguments=call.arguments[::-1])
    if name not in (*COMPARISONS, BUILDER, "eb", "proceed"):
        return filter_of(earlier) if earlier else External(f"{BUILDER}.{name}")
    if name in ("and", "or", "not", "exists"):
        added = filter_of(call.arguments, connective_of(name))
    else:
        added = as_condition(of_call(call._replace(name=name)))
    if name.startswith("or") and name != "or":
        earlier = [filter_of(earlier, "or")]
    whole = filter_of((*earlier, added))
    if is_dropped:
        interp.attach(BUILDER, whole)
    return whole


def as_condition(keys: Iterable[Field]) -> Object:
    values = ((k.name, Text(k.text or HOLE, raw_start=k.raw, taints=k.taints)) for k in keys)
    return object_of(tuple(values), role="filter")


def column_of(value: Value) -> str | None:
    """The name of a column of a Python ORM's model, also inside a function such as `lower`."""
    if not isinstance(value, External):
        return None
    if value.name.startswith("model.") or ".Table.c." in value.name:
        return value.name.rpartition(".")[2]
    is_function = ".func." in value.name or value.name.endswith((".col", ".cast"))
    return next(filter(None, map(column_of, value.arguments)), None) if is_function else None


def comparison(call: Call) -> Value:
    """An object that stands for a condition, made of a column, an operator and a value."""
    return as_condition(of_call(call))


def joined(connective: str = "") -> Meaning:
    """A function that makes one condition of its arguments."""
    return lambda call: filter_of(call.arguments, connective)
