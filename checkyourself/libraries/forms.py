"""Python classes that declare what a request may hold: Pydantic models, serializers and forms."""

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.facts import program_fact
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    fields_in,
    instance_of,
    items_of,
    object_of,
    primary,
    wrap,
    written,
)
from checkyourself.dataflow.sources import input_member, request_value, rows_of
from checkyourself.dataflow.state import Program
from checkyourself.dataflow.taint import UNTAINTED, Source, of_column, recast
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Class,
    Data,
    Input,
    Instance,
    Request,
    Rows,
    Session,
    Text,
    Value,
)
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.libraries import tables

_FREE_TEXT = frozenset(
    ("str", "Any", "dict", "Dict", "HttpUrl", "AnyUrl", "AnyHttpUrl", "bytes", "")
)
_TEXT_FIELDS = ("StringField", "TextAreaField", "PasswordField", "EmailField", "HiddenField")
_KEYS = ("ForeignKey", "OneToOneField")
_DUMPS = ("dict", "model_dump", "copy", "model_copy")


def source_of(annotation: Node | None) -> Source:
    """Whether a declared type can hold any text at all."""
    while (
        annotation
        and annotation.op in (Op.INDEX, Op.ARITHMETIC)
        and dotted(annotation.parts[0]) != "Literal"
    ):
        annotation = annotation.parts[1 if annotation.op is Op.INDEX else 0]
    free = annotation is None or (
        annotation.op is not Op.INDEX and dotted(annotation) in _FREE_TEXT
    )
    return Source.INPUT if free else Source.TYPED


@program_fact
def model_body(program: Program, model: Class) -> Value:
    """A request body of a Pydantic model's fields."""
    types = {
        key: kind
        for owner in reversed(classes.own_lineage(program, model))
        for key, kind in classes.definition(program, owner.closure).types.items()
    }
    fields = tuple(
        (key, request_value(f"body.{key}", source_of(kind))) for key, kind in types.items()
    )
    return object_of(fields) if fields else request_value("body", Source.TYPED)


def bind(call: Call, form: Class, knows_caller: bool = False) -> Instance:
    """A serializer or a form, given the request's data, a row, or both."""
    inputs = (one for one in call.arguments if isinstance(primary(one), Input))
    stored = (one for one in call.arguments if one.comes_from(Source.ROW))
    sent = call.option("data") or next(inputs, UNKNOWN)
    row = call.option("instance") or next(stored, NONE)
    names, table = _declared_fields(call.interp.program, form)
    if names and isinstance(body := primary(sent), Input):
        offered = _limited_keys(call, form, knows_caller)
        values = (
            Data(taints=recast(input_member(body, name).taints, Source.DERIVED))
            if name in offered
            else input_member(body, name)
            for name in names
        )
        sent = object_of(tuple(zip(names, values, strict=True)))
    shown = UNTAINTED.union(*(of_column(row.taints, name) for name in names or ["?"]))
    fields = (
        ("validated_data", sent),
        ("cleaned_data", sent),
        ("data", Data(taints=shown)),
        ("errors", UNKNOWN),
        ("instance", row),
        ("table", Text(table)),
    )
    return instance_of(form, fields)


def save_fields(call: Call, table: str, row: Value, names: list[str]) -> Value:
    """What the form does that a view makes for itself of its `fields`."""
    values = tuple(as_field(name, request_value(f"body.{name}")) for name in names)
    action, keys = (Action.UPDATE, row.query.keys) if isinstance(row, Rows) else (Action.INSERT, ())
    return rows_of(call.interp.record(action, table, call.site, keys, values))


def _limited_keys(call: Call, form: Class, knows_caller: bool) -> list[str]:
    """The foreign keys, if the form has code of its own that may offer only the caller's rows."""
    program = call.interp.program
    meta = classes.declared(program, form, "Meta")
    model = classes.declared(program, meta, "model") if isinstance(meta, Class) else None
    members = classes.definition(program, model.closure).members if isinstance(model, Class) else {}
    given = (part for one in call.arguments for part in (one, *dict(fields_in(one)).values()))
    is_told = any(isinstance(primary(one), Request | Session) for one in given)
    is_serializer = any("Serializer" in base for base in classes.library_bases(program, form))
    hooks = ("clean", "get_fields", *(["__init__"] if is_told or is_serializer else []))
    has_hook = knows_caller or any(classes.declared(program, form, hook) for hook in hooks)
    return [
        name
        for name, node in members.items()
        if dotted(node).endswith(_KEYS) and (has_hook or classes.declared(program, form, name))
    ]


def bind_to_request(call: Call, form: Class) -> Instance:
    """Flask-WTF fills a form from the request itself. Each value is its field's `data`."""
    program = call.interp.program
    owners = reversed(classes.own_lineage(program, form))
    members = {
        k: v for o in owners for k, v in classes.definition(program, o.closure).members.items()
    }
    declared = ((k, dotted(v)) for k, v in members.items() if v.op is Op.CALL)
    fields = (
        (name, object_of((("data", request_value(f"body.{name}", _source_in(kind))),), (UNKNOWN,)))
        for name, kind in declared
        if kind.endswith("Field") and "File" not in kind
    )
    return instance_of(form, (*bind(call, form).fields, *fields))


def _source_in(field: str) -> Source:
    """A list of choices holds the value to one of the form's own."""
    if "Select" in field or "Radio" in field:
        return Source.DERIVED
    return Source.INPUT if field.rpartition(".")[2] in _TEXT_FIELDS else Source.TYPED


def _declared_fields(program: Program, form: Class) -> tuple[list[str], str]:
    """The fields that the caller may set, and the model that they are saved to."""
    meta = classes.declared(program, form, "Meta")
    if not isinstance(meta, Class):
        return [], ""

    def listed(name: str) -> list[str]:
        return list(map(written, items_of(classes.declared(program, meta, name))))

    members = classes.definition(program, form.closure).members
    fixed = {*listed("read_only_fields"), *listed("exclude")}
    fixed.update(key for key, node in members.items() if _is_fixed(node))
    fixed.update(
        key.partition("_")[2] for key in members if key.startswith(("validate_", "clean_"))
    )
    model = classes.declared(program, meta, "model") or UNKNOWN
    names = listed("fields") or _editable_columns(program, model)
    return [name for name in names if name not in fixed], tables.table_name(model)


def _editable_columns(program: Program, model: Value) -> list[str]:
    """What `fields = "__all__"` stands for."""
    members = classes.definition(program, model.closure).members if isinstance(model, Class) else {}
    return [
        name
        for name, node in members.items()
        if node.op is Op.CALL and dotted(node).endswith(("Field", "ForeignKey"))
        if "editable" not in _keywords(node)
    ]


def _keywords(node: Node) -> list[str]:
    given = node.parts[-1].parts if node.op is Op.CALL and node.parts[-1].op is Op.OBJECT else ()
    return [keyword.text for keyword in given]


def _is_fixed(node: Node) -> bool:
    return "read_only" in _keywords(node) or any(
        w in dotted(node) for w in ("ReadOnly", "Method", "Choice", "Hidden")
    )


def method(call: Call, holder: Class | Instance) -> Value | None:
    """What the libraries' own base classes supply."""
    if isinstance(holder, Class):
        return wrap("django.as_view", holder, call.arguments) if call.name == "as_view" else None
    if call.name in _DUMPS and holder.fields:
        return object_of(holder.fields, holder.spread)
    table, sent = holder.field("table"), holder.field("validated_data")
    if table is None or sent is None or classes.declared(call.interp.program, holder, call.name):
        return None
    if call.name in ("is_valid", "validate_on_submit"):
        return _validate(call, holder, sent)
    return save(call, holder) if call.name == "save" else None


def _validate(call: Call, form: Instance, sent: Value) -> Value:
    """A serializer's own `validate` may check a password or a token."""
    if classes.declared(call.interp.program, form, "validate"):
        call.apply(classes.member(call.interp, form, "validate"), sent)
        call.interp.alive = True
    return Data(taints=recast(sent.taints, Source.TYPED))


def save(call: Call, form: Instance) -> Value:
    row, sent = primary(form.field("instance") or NONE), form.field("validated_data") or UNKNOWN
    if fields := fields_in(sent):
        sent = object_of(tuple(dict((*fields, *fields_in(call.argument(0)))).items()))
    table = written(form.field("table"))
    if not isinstance(row, Rows) and classes.declared(call.interp.program, form, "create"):
        return call.apply(classes.member(call.interp, form, "create"), sent)
    if not table:
        return UNKNOWN
    action, keys = (Action.UPDATE, row.query.keys) if isinstance(row, Rows) else (Action.INSERT, ())
    values = tuple(field for field in fields_of(sent) if field.name != "*")
    return rows_of(call.interp.record(action, table, call.site, keys, values))
