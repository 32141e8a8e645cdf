"""Schemas such as Zod's. Parsing keeps the fields that one lists, and fixes their types."""

from checkyourself.dataflow.effects import CHOSEN, Source
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Kind,
    Value,
    compound,
    primary,
    recast,
)
from checkyourself.libraries import requests
from checkyourself.libraries.call import Call, Meaning

_TYPED = frozenset(
    "number int boolean date bigint uuid cuid cuid2 enum nativeEnum literal regex refine".split()
)
_PARSERS = ("parse", "parseAsync", "validateSync", "validateAsync")
_SAFE_PARSERS = ("safeParse", "safeParseAsync", "validate")


def _schema(kind: str, fields: tuple[tuple[str, Value], ...] = ()) -> Value:
    return compound(Kind.SCHEMA, kind, (), fields)


def member(schema: Value, name: str) -> Value:
    return schema if name == "shape" else schema.field(name) or UNKNOWN


def method(call: Call) -> Value:
    schema, name, first = call.receiver, call.name, primary(call.argument(0))
    if name in _PARSERS:
        return parsed(schema, call.argument(0))
    if name in _SAFE_PARSERS:
        value = parsed(schema, call.argument(0))
        outcome = Value(Kind.DATA, "", recast(value.origins, Source.TYPED))
        fields = ("data", value), ("value", value), ("success", outcome), ("error", outcome)
        return compound(Kind.OBJECT, "", (), fields)
    if name in ("extend", "merge"):
        return _schema(schema.text, tuple(dict((*schema.fields, *first.fields)).items()))
    if name in ("pick", "omit"):
        kept = (field for field in schema.fields if bool(first.field(field[0])) == (name == "pick"))
        return _schema(schema.text, tuple(kept))
    return _schema(_type_of(call)) if name in _TYPED and not schema.fields else schema


def _type_of(call: Call) -> str:
    """An enum keeps its choices, since "admin" among them matters."""
    listed = primary(call.argument(0))
    constants = (
        [item.text for item in listed.items if item.constant] if call.method == "enum" else []
    )
    return f"one of {' '.join(constants)}" if constants else "typed"


def parsed(schema: Value, given: Value) -> Value:
    value = primary(given)
    if schema.kind is Kind.SCHEMA and schema.fields and value.kind in (Kind.INPUT, Kind.OBJECT):
        fields = tuple(
            (key, parsed(part, found))
            for key, part in schema.fields
            if (found := _field(value, key))
        )
        return compound(Kind.OBJECT, "", (), fields)
    if not value.comes_from(*CHOSEN):
        return given
    if schema.kind is Kind.SCHEMA and schema.text not in ("text", "object"):
        harmless = schema.text.startswith("one of") and "admin" not in schema.text.lower()
        return Value(
            Kind.DATA, "", recast(value.origins, Source.DERIVED if harmless else Source.TYPED)
        )
    if value.kind is Kind.INPUT and schema.text != "text":
        return value._replace(origins=recast(value.origins, Source.TYPED))
    return given


def _field(value: Value, key: str) -> Value | None:
    if value.kind is Kind.INPUT:
        return requests.input_member(value, key)
    return value.field(key) or next((_field(primary(spread), key) for spread in value.items), None)


def _zod(call: Call) -> Value:
    first = primary(call.argument(0))
    if call.method in ("object", "strictObject"):
        return _schema("object", first.fields)
    if call.method in ("array", "optional", "preprocess") and first.kind is Kind.SCHEMA:
        return first
    return _schema(
        _type_of(call)
        if call.method in _TYPED
        else "text"
        if call.method in ("string", "url")
        else "object"
    )


def _from_table(call: Call) -> Value:
    """drizzle-zod accepts every column of a table."""
    table = primary(call.argument(0))
    columns = primary(table.items[1]).fields if len(table.items) > 1 else ()
    typed = (
        ("text" if any(t in c.text for t in (".text", ".varchar")) else "typed") for _, c in columns
    )
    return _schema(
        "object", tuple((key, _schema(kind)) for (key, _), kind in zip(columns, typed, strict=True))
    )


def _unread(call: Call) -> Value | None:
    given = call.argument(0)
    return (
        method(call._replace(name=call.method, receiver=_schema("object")))
        if given.origins and given.kind not in CALLABLE
        else None
    )


MEANINGS: tuple[Meaning, ...] = (
    (r"^(?:zod\S*|joi|yup)\.\w+$", _zod),
    (r"^drizzle-zod\.create(?:Insert|Update)Schema$", _from_table),
    (r"(?i:schema|body|input)\w*\.(?:safeP|p)arse(?:Async)?$", _unread),
)
