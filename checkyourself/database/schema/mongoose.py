"""Mongoose's schemas, written as objects or as the classes of NestJS and Typegoose."""

from collections.abc import Iterator

from checkyourself.database.schema.classes import Model, models_in
from checkyourself.database.schema.code import Code, Fields, definitions, whole_file
from checkyourself.database.schema.model import Column, Definitions, Table, plural, with_keys
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_secret_column

_MONGOOSE = Keywords("mongoose", "typegoose")
_DEFINES = Keywords("Schema(", "Schema<", "model(", "model<", "@Prop(", "@prop(")
_DECORATED = Keywords("@Prop(", "@prop(")
_USES = Regex(rb"\b(?:model|index|plugin|toJSON)\b")
_PLUGS_IN_SIGN_IN = Keywords("passport-local-mongoose")
_SUFFIX = Regex(r"_?[sS]chema(?:Class)?$")
_ID = Column("_id", "_id", "ObjectId", primary=True)
_MAX_NESTING = 3


def mongoose_files(project: Project) -> Iterator[str]:
    return (p for p in project.containing(_MONGOOSE, SCRIPT) if project.contains(p, _DEFINES))


@fact
def mongoose_in(project: Project, path: str) -> Definitions:
    classes = models_in(project, path) if project.contains(path, _DECORATED) else ()
    tables = [table for model in classes if (table := _from_class(model))]
    calls = (code for code, _ in whole_file(project, path).walk(_USES) if code.node.op is Op.CALL)
    for call in (call for call in calls if call.label == "model" and call.argument(0).text):
        if (schema := call.argument(1).value).label == "Schema":
            tables.append(_table(call.argument(0).text, schema, call.argument(1).label, call))
    if not tables:
        # Another file makes the model, from a schema that this one exports.
        exported = {node.text for node in module_at(project, path).exports.values()}
        for name, code in definitions(project, path).items():
            if name in exported and code.value.label == "Schema" and code.value.arguments:
                tables.append(_table(_SUFFIX.sub("", name), code.value, name, code))
    return Definitions(tuple(tables))


def _table(name: str, schema: Code, variable: str, call: Code) -> Table:
    project, options = schema.project, schema.argument(1).fields
    uses = _uses(schema)
    columns = [_ID, *_columns(schema.argument(0).fields, "", 0)]
    if any(map(_rewrites_json, uses)):
        columns = [
            c._replace(hidden=c.hidden or is_secret_column(c.name.rpartition(".")[2]))
            for c in columns
        ]
    stored_as = call.argument(2).text or options["collection"].text or plural(name.lower())
    signs_in = project.contains(schema.path, _PLUGS_IN_SIGN_IN)
    table = Table(name, stored_as, "Mongoose", schema.path, tuple(columns), signs_in=signs_in)
    return with_keys(table, _unique_indexes(uses, variable))


def _uses(schema: Code) -> list[Code]:
    return [code for code, _ in whole_file(schema.project, schema.path).walk(_USES)]


def _unique_indexes(uses: list[Code], name: str) -> Iterator[Fields]:
    """Those of the schema with this name, or of the one that is made from this class."""
    for call in (code for code in uses if code.node.op is Op.CALL and code.label == "index"):
        names = (n for of in call.parts[0].parts for n in (of.label, of.value.argument(0).label))
        if name in names and call.argument(1).fields["unique"].flag:
            yield call.argument(0).fields


def _rewrites_json(code: Code) -> bool:
    """A `toJSON` method, transform or plugin is there to take secrets out."""
    if code.node.op is Op.ASSIGN:
        return code.parts[0].label == "toJSON"
    if code.node.op is Op.CALL and code.label in ("plugin", "method"):
        return code.argument(0).label == "toJSON"
    return code.node[:2] == (Op.FIELD, "transform")


def _columns(fields: Fields, prefix: str, depth: int, is_list: bool = False) -> Iterator[Column]:
    for key, field in fields.items():
        options = field.fields
        is_nested = bool(options) and (not options["type"] or bool(options["type"].fields))
        kind = (field if is_nested or not options else options["type"]).value
        is_array = kind.node.op is Op.LIST
        item = kind.parts[0].value if is_array and kind.parts else kind
        inner = item.argument(0).fields if item.label == "Schema" else item.fields
        if is_array and inner["type"] and not inner["type"].fields:
            yield _column(prefix + key, inner["type"], inner, True)
        elif inner and depth < _MAX_NESTING:
            yield Column(prefix + key, prefix + key, "Object", is_list=is_list or is_array)
            yield from _columns(inner, f"{prefix}{key}.", depth + 1, is_list or is_array)
        elif key != "_id" or prefix:
            yield _column(prefix + key, item, options, is_list or is_array)


def _column(name: str, kind: Code, options: Fields, is_list: bool) -> Column:
    other, allowed = options["ref"].result, options["enum"]
    return Column(
        name,
        name,
        kind.label,
        nullable=not options["required"].flag,
        default=options["default"].shown,
        unique=bool(options["unique"].flag or options["index"].fields["unique"].flag),
        hidden=options["select"].flag is False or bool(options["private"].flag),
        values=(allowed.argument(0) or allowed.fields["values"] or allowed).texts,
        is_list=is_list,
        # NestJS writes `User.name`.
        references=other.text
        or (other.parts[0] if other.label == "name" and other.parts else other).label,
    )


def _from_class(model: Model) -> Table | None:
    columns = []
    for name, (_, annotation, marks) in model.attributes().items():
        if mark := marks.get("Prop") or marks.get("prop"):
            given = mark.options["type"] or mark.argument(0)
            is_list = given.value.node.op is Op.LIST
            item = given.items[0] if is_list and given.items else given
            options = item.fields if item.fields["ref"] else mark.options
            column = _column(name, options["type"] or annotation, options, is_list)
            columns.append(column._replace(hidden=column.hidden or "Exclude" in marks))
    decorator = model.decorators.get("Schema")
    is_typegoose = any("prop" in attribute.marks for attribute in model.attributes().values())
    if (
        not columns
        or not (decorator or is_typegoose)
        or (decorator and decorator.options["_id"].flag is False)
    ):
        return None
    stored_as = (decorator.options["collection"].text if decorator else "") or plural(
        model.name.lower()
    )
    aliases = (_SUFFIX.sub("", model.name),)
    table = Table(model.name, stored_as, "Mongoose", model.path, (_ID, *columns), aliases=aliases)
    return with_keys(table, _unique_indexes(_uses(model.classes[0]), model.name))
