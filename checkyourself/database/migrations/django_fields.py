"""The column that a field of a Django migration stands for."""

from typing import NamedTuple

from checkyourself.database.migrations.calls import keywords, source_of
from checkyourself.database.migrations.steps import Field, sized_type
from checkyourself.database.schema.code import Code

# The type of a field that is a table of pairs, and has no column.
MANY = "many"

_TYPES = {
    **dict.fromkeys(("Auto", "Integer", "PositiveInteger"), "integer"),
    **dict.fromkeys(("BigAuto", "BigInteger", "PositiveBigInteger"), "bigint"),
    **dict.fromkeys(("SmallAuto", "SmallInteger", "PositiveSmallInteger"), "smallint"),
    **dict.fromkeys(("Char", "Email", "URL", "Slug", "File", "Image", "FilePath"), "varchar"),
    **dict.fromkeys(("Boolean", "NullBoolean"), "boolean"),
    **{name: name.lower() for name in ("Text", "Date", "Time", "UUID", "Float", "Decimal")},
    "DateTime": "timestamptz",
    "Duration": "interval",
    "JSON": "jsonb",
    "Binary": "bytea",
    "GenericIPAddress": "inet",
    "ManyToMany": MANY,
}
_LENGTHS = {"Email": "254", "URL": "200", "Slug": "50", "File": "100", "Image": "100"}


class ModelField(NamedTuple):
    # Named as it is stored.
    column: Field
    is_key: bool = False
    is_unique: bool = False
    is_indexed: bool = False
    has_default: bool = False


def model_field(name: str, call: Code) -> ModelField:
    call, options = call.value, keywords(call.value)
    kind = call.label.removesuffix("Field")
    is_many = kind.endswith("ManyToMany")
    is_key = not is_many and (kind.endswith(("ForeignKey", "OneToOne")) or "on_delete" in options)
    stored_as = options["db_column"].text or (f"{name}_id" if is_key else name)
    is_required = not (options["null"].flag or is_many or kind == "NullBoolean")
    if is_key:
        spelled = f"key to {(options['to'].text or options['to'].label).lower()}"
    else:
        spelled = MANY if is_many else _type(kind, options)
    is_indexed = options["db_index"].flag
    return ModelField(
        Field(stored_as, spelled, is_required, _default(kind, options)),
        is_key,
        bool(options["unique"].flag or options["primary_key"].flag) or kind == "OneToOne",
        (is_key or kind == "Slug") if is_indexed is None else is_indexed,
        bool(options["default"] or options["db_default"]),
    )


def _type(kind: str, options: dict[str, Code]) -> str:
    name = _TYPES.get(kind, "")
    if name == "varchar":
        size = options["max_length"].shown or _LENGTHS.get(kind)
    elif name == "decimal":
        size = f"{options['max_digits'].shown},{options['decimal_places'].shown}"
    else:
        size = None
    return sized_type(f"{name}({size})" if size else name)


def _default(kind: str, options: dict[str, Code]) -> str:
    """Django works out one value for all the existing rows, even from a callable."""
    if options["db_default"]:
        return source_of(options["db_default"].value)
    if kind == "Generated" or kind.endswith("Auto"):
        return "identity" if kind.endswith("Auto") else "stored"
    is_stamped = options["auto_now"].flag or options["auto_now_add"].flag
    # A field of another package may be text, or bring its own default.
    is_blank_text = options["blank"].flag and _TYPES.get(kind) in ("varchar", "text", "bytea")
    is_known = kind in (*_TYPES, "ForeignKey", "OneToOne")
    return "constant" if options["default"] or is_stamped or is_blank_text or not is_known else ""


def is_built_in(kind: str) -> bool:
    """Whether a field's class is one of Django's, which are known to need a column."""
    return kind.removesuffix("Field") in (*_TYPES, "ForeignKey", "OneToOne", "Array")
