"""Schemas such as Zod's. Parsing keeps the fields that one lists, and fixes their types."""

from checkyourself.dataflow.effects import HELD_TO_TYPE, Action, Field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, holding, items_of, object_of, primary
from checkyourself.dataflow.sources import input_member, request_value
from checkyourself.dataflow.taint import CONTROLLED, Source, recast
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Data,
    Fields,
    Input,
    Object,
    Request,
    Schema,
    Value,
    replace,
)

_TYPED = frozenset(
    "number int boolean date bigint uuid cuid cuid2 enum nativeEnum literal regex refine "
    "valid oneOf alphanum pattern matches guid integer".split()
)
# Its name among what middleware has put on the request.
VALIDATED = "validated body"
_PARSERS = ("parse", "parseAsync", "validateSync", "validateAsync")
_SAFE_PARSERS = ("safeParse", "safeParseAsync", "validate")


def schema_of(accepts: str, fields: Fields = ()) -> Schema:
    return holding(Schema(accepts), fields)


def member(schema: Schema, name: str) -> Value:
    return schema if name == "shape" else schema.field(name) or UNKNOWN


def method(call: Call, schema: Schema) -> Value:
    name, first = call.name, primary(call.argument(0))
    if name in (*_PARSERS, *_SAFE_PARSERS):
        note_validation(call, schema)
    if name in _PARSERS:
        return parsed(schema, call.argument(0))
    if name in _SAFE_PARSERS:
        value = parsed(schema, call.argument(0))
        outcome = Data(taints=recast(value.taints, Source.TYPED))
        fields = ("data", value), ("value", value), ("success", outcome), ("error", outcome)
        return object_of(fields)
    if name in ("extend", "merge"):
        return schema_of(schema.accepts, tuple(dict((*schema.fields, *fields_in(first))).items()))
    if name in ("pick", "omit"):
        kept = (field for field in schema.fields if bool(first.field(field[0])) == (name == "pick"))
        return schema_of(schema.accepts, tuple(kept))
    return schema_of(_type_of(call)) if name in _TYPED and not schema.fields else schema


def note_typed(call: Call, value: Value) -> None:
    """Records that these request values, and all inside them, are held to a type."""
    if sent := frozenset(taint for taint in value.taints if taint.source is Source.INPUT):
        call.interp.record(Action.VALIDATION, HELD_TO_TYPE, call.site, (), (Field("", sent),))


def note_validation(call: Call, schema: Schema | None = None) -> None:
    """Remembers what the body is once it has passed, for middleware that then hands it on."""
    for given in map(primary, call.arguments):
        note_typed(call, request_value("body") if isinstance(given, Request) else given)
        is_inside = isinstance(given, Object)  # As in `{ body: req.body, query: req.query }`.
        body = primary(given.field("body") or UNKNOWN) if is_inside else given
        if isinstance(body, Request) or body == request_value("body"):
            own = schema.field("body") if schema and is_inside else schema
            listed = fields_in(parsed(own, body)) if own and isinstance(body, Input) else ()
            # Of any other field, it cannot be told whether the schema lets it in.
            others = request_value("body", Source.TYPED)
            call.interp.attach(VALIDATED, object_of(listed, (others,)) if listed else others)


def _type_of(call: Call) -> str:
    """An enum keeps its choices, since "admin" among them matters."""
    listed = items_of(primary(call.argument(0))) if call.method == "enum" else ()
    constants = [item.constant for item in listed if item.constant]
    return f"one of {' '.join(constants)}" if constants else "typed"


def parsed(schema: Value, given: Value) -> Value:
    value = primary(given)
    if isinstance(schema, Schema) and schema.fields and isinstance(value, Input | Object):
        found = ((key, part, _field(value, key)) for key, part in schema.fields)
        return object_of(tuple((key, parsed(part, one)) for key, part, one in found if one))
    if not value.comes_from(*CONTROLLED):
        return given
    accepts = schema.accepts if isinstance(schema, Schema) else "object"
    if accepts not in ("text", "object"):
        harmless = accepts.startswith("one of") and "admin" not in accepts.lower()
        return Data(taints=recast(value.taints, Source.DERIVED if harmless else Source.TYPED))
    if isinstance(value, Input) and accepts != "text":
        return replace(value, taints=recast(value.taints, Source.TYPED))
    return given


def _field(value: Value, key: str) -> Value | None:
    if isinstance(value, Input):
        return input_member(value, key)
    spread = value.spread if isinstance(value, Object) else ()
    return value.field(key) or next((_field(primary(one), key) for one in spread), None)


def builder(call: Call) -> Value:
    first = primary(call.argument(0))
    if call.method in ("object", "strictObject"):
        return schema_of("object", fields_in(first))
    if call.method in ("array", "optional", "preprocess") and isinstance(first, Schema):
        return first
    return schema_of(
        _type_of(call)
        if call.method in _TYPED
        else "text"
        if call.method in ("string", "url")
        else "object"
    )


def parsed_by_unknown(call: Call) -> Value | None:
    given = call.argument(0)
    if not given.taints or isinstance(given, CALLABLE):
        return None
    return method(call._replace(name=call.method), schema_of("object"))
