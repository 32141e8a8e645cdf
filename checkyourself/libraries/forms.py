"""Python classes that declare what a request may hold: Pydantic models, serializers and forms."""

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Act, Source
from checkyourself.dataflow.state import Closure
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Kind,
    Value,
    compound,
    fields_of,
    primary,
    recast,
    request_value,
)
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.libraries import requests, rows, wrappers
from checkyourself.libraries.call import Call
from checkyourself.project.facts import Project, fact

_FREE_TEXT = frozenset(
    ("str", "Any", "dict", "Dict", "HttpUrl", "AnyUrl", "AnyHttpUrl", "bytes", "")
)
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


@fact
def model_body(project: Project, model: Closure) -> Value:
    """A request body of a Pydantic model's fields."""
    owners = [owner for owner in classes.lineage(project, model) if owner.kind is Kind.CLASS]
    types = {
        k: t
        for owner in reversed(owners)
        for k, t in classes.definition(project, owner.ref).types.items()
    }
    fields = tuple(
        (key, request_value(f"body.{key}", source_of(kind))) for key, kind in types.items()
    )
    return compound(Kind.OBJECT, "", (), fields) if fields else request_value("body", Source.TYPED)


def bind(call: Call, form: Value) -> Value:
    """A serializer or a form, given the request's data, a row, or both."""
    project = call.walk.project
    given = call.option("data") or next(
        (a for a in call.arguments if primary(a).kind is Kind.INPUT), None
    )
    row = call.option("instance") or next(
        (a for a in call.arguments if a.comes_from(Source.ROW)), None
    )
    names, table = _declared_fields(project, form)
    sent = (
        compound(
            Kind.OBJECT, "", (), tuple((n, requests.input_member(primary(given), n)) for n in names)
        )
        if given and names and primary(given).kind is Kind.INPUT
        else given
    )
    sent = sent or UNKNOWN
    shown = (
        Value(
            Kind.DATA,
            "",
            frozenset().union(*(rows.column_origins(row.origins, n) for n in names or ["?"])),
        )
        if row
        else UNKNOWN
    )
    fields = (
        ("validated_data", sent),
        ("cleaned_data", sent),
        ("data", shown),
        ("errors", UNKNOWN),
        ("instance", row or NONE),
        ("table", Value(Kind.TEXT, table)),
    )
    return compound(Kind.INSTANCE, form.text, (), fields, form.ref)


def _declared_fields(project: Project, form: Value) -> tuple[list[str], str]:
    """The fields that the caller may set, and the model that they are saved to."""
    meta = classes.declared(project, form, "Meta")
    if meta is None or meta.kind is not Kind.CLASS:
        return [], ""

    def listed(name: str) -> list[str]:
        return [item.text for item in (classes.declared(project, meta, name) or UNKNOWN).items]

    members = classes.definition(project, form.ref).members
    fixed = {
        *listed("read_only_fields"),
        *(key for key, node in members.items() if _is_fixed(node)),
    }
    fixed |= {
        key.removeprefix("validate_").removeprefix("clean_")
        for key in members
        if key.startswith(("validate_", "clean_"))
    }
    fixed.update(listed("exclude"))
    model = classes.declared(project, meta, "model") or UNKNOWN
    names = listed("fields") or _editable_columns(project, model)
    return [name for name in names if name not in fixed], rows.table_name(model)


def _editable_columns(project: Project, model: Value) -> list[str]:
    """What `fields = "__all__"` stands for."""
    members = classes.definition(project, model.ref).members if model.kind is Kind.CLASS else {}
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


def method(call: Call) -> Value | None:
    """What the libraries' own base classes supply."""
    holder = call.receiver
    if call.name == "as_view" and holder.kind is Kind.CLASS:
        return wrappers.wrap("django.as_view", holder, call.arguments)
    if call.name in _DUMPS and holder.kind is Kind.INSTANCE and holder.fields:
        return compound(Kind.OBJECT, "", holder.items, holder.fields)
    table, sent = holder.field("table"), holder.field("validated_data")
    if table is None or sent is None or classes.declared(call.walk.project, holder, call.name):
        return None
    if call.name in ("is_valid", "validate_on_submit"):
        return _validate(call, sent)
    return save(call, holder) if call.name == "save" else None


def _validate(call: Call, sent: Value) -> Value:
    """A serializer's own `validate` may check a password or a token."""
    if classes.declared(call.walk.project, call.receiver, "validate"):
        call.apply(classes.member(call.walk, call.receiver, "validate"), sent)
        call.walk.alive = True
    return Value(Kind.DATA, "", recast(sent.origins, Source.TYPED))


def save(call: Call, form: Value) -> Value:
    row, sent = primary(form.field("instance") or NONE), form.field("validated_data") or UNKNOWN
    extra = call.argument(0).fields
    sent = (
        compound(Kind.OBJECT, "", (), tuple(dict((*sent.fields, *extra)).items()))
        if sent.fields
        else sent
    )
    table = (form.field("table") or UNKNOWN).text
    if row.kind is not Kind.ROW and classes.declared(call.walk.project, form, "create"):
        return call.apply(classes.member(call.walk, form, "create"), sent)
    if not table:
        return UNKNOWN
    act, keys = (Act.UPDATE, row.ref.keys) if row.kind is Kind.ROW else (Act.INSERT, ())
    values = tuple(field for field in fields_of(sent) if field.name != "*")
    return rows.result(call.walk.record(act, table, call.site, keys, values))
