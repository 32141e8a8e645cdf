"""Sequelize's models and associations, and the classes of sequelize-typescript."""

from collections.abc import Iterator

from checkyourself.database.schema.classes import Model, models_in
from checkyourself.database.schema.code import Code, Fields, whole_file
from checkyourself.database.schema.model import (
    Association,
    Column,
    Definitions,
    Relation,
    Table,
    plural,
    with_keys,
)
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_secret_column
from checkyourself.vocabulary.words import snake

_SEQUELIZE = Keywords("sequelize", ignore_case=True)
_DEFINES = Keywords(".define(", ".define<", ".init(", ".init<", "@Table")
_DECORATED = Keywords("@Table")
_ASSOCIATES = Keywords(".belongsTo(", ".belongsToMany(", ".hasMany(", ".hasOne(")
_CALLS = Regex(rb"\.(?:define|init|belongsTo|belongsToMany|hasMany|hasOne)[(<]")
_REWRITES_JSON = Keywords("toJSON(", "toJSON =")
_RELATIONS = {"BelongsTo": False, "HasOne": False, "HasMany": True, "BelongsToMany": True}


def sequelize_files(project: Project) -> set[str]:
    models = {p for p in project.containing(_SEQUELIZE, SCRIPT) if project.contains(p, _DEFINES)}
    return models.union(project.containing(_ASSOCIATES, SCRIPT)) if models else models


@fact
def sequelize_in(project: Project, path: str) -> Definitions:
    classes = models_in(project, path) if project.contains(path, _DECORATED) else ()
    models = (model for model in classes if "Table" in model.decorators)
    tables, associations = list(map(_from_class, models)), list[Association]()
    for call, within in whole_file(project, path).walk(_CALLS):
        if call.node.op is not Op.CALL or call.node.parts[0].op is not Op.MEMBER:
            continue
        owner = _model_name(call.parts[0].parts[0], within)
        if call.label == "define" and call.argument(1).fields:
            tables.append(_table(call.argument(0).text, *(call.argument(n).fields for n in (1, 2))))
        elif call.label == "init" and "sequelize" in call.argument(1).fields:
            tables.append(_table(owner, *(call.argument(n).fields for n in (0, 1))))
        elif call.label[:1].upper() + call.label[1:] in _RELATIONS:
            associations += _associations(call, owner, _model_name(call.argument(0), within))
    return Definitions(tuple(t._replace(path=path) for t in tables if t.name), tuple(associations))


def _model_name(code: Code, within: str) -> str:
    value = code.value
    if value.label == "define":
        return value.argument(0).text
    return within if code.label in ("this", "super") else code.label


def _table(name: str, fields: Fields, options: Fields) -> Table:
    columns = [_column(key, field, field.fields, options) for key, field in fields.items()]
    shared: dict[str, list[str]] = {}
    for key, field in fields.items():
        shared.setdefault(field.fields["unique"].text, []).append(key)
    return _finished(name, columns, options, [key for index, key in shared.items() if index])


def _finished(name: str, columns: list[Column], options: Fields, unique: list[list[str]]) -> Table:
    project, path = options.absent.project, options.absent.path
    excluded = options["defaultScope"].fields["attributes"].fields["exclude"].texts
    hides = project.contains(path, _REWRITES_JSON)
    columns = [
        c._replace(hidden=c.name in excluded or (hides and is_secret_column(c.name)))
        for c in columns
    ]
    if not any(column.primary for column in columns):
        columns.insert(0, Column("id", "id", "INTEGER", primary=True))
    model_name = options["modelName"].text or name
    usual = model_name if options["freezeTableName"].flag else plural(model_name)
    stored_as = options["tableName"].text or (
        snake(usual) if options["underscored"].flag else usual
    )
    table = Table(name, stored_as, "Sequelize", path, tuple(columns), aliases=(model_name,))
    indexes = (index.fields for index in options["indexes"].items)
    return with_keys(table, [*unique, *(i["fields"].texts for i in indexes if i["unique"].flag)])


def _column(name: str, field: Code, given: Fields, options: Fields) -> Column:
    kind, other = given["type"] or field, given["references"].fields["model"]
    listed = tuple(filter(None, (value.text for value in kind.arguments))) or kind.argument(0).texts
    return Column(
        name,
        given["field"].text or (snake(name) if options["underscored"].flag else name),
        "EMAIL" if given["validate"].fields["isEmail"] else kind.label,
        nullable=given["allowNull"].flag is not False,
        default=given["defaultValue"].shown,
        primary=bool(given["primaryKey"].flag),
        unique=bool(given["unique"].flag or given["unique"].fields),
        values=given["values"].texts or (listed if kind.label == "ENUM" else ()),
        is_list=kind.label == "ARRAY",
        references=other.text or other.label,
        cascades=given["onDelete"].text.lower() == "cascade",
    )


def _associations(call: Code, owner: str, other: str) -> Iterator[Association]:
    """Each adds a key to one side, named after the other side or its alias."""
    options, kind = call.options, call.label
    alias, key = options["as"].text, options["foreignKey"]
    is_list = kind.endswith("Many")
    field = alias or (plural(other) if is_list else other)
    if kind == "belongsToMany":
        yield Association(owner, Relation(field, other, True))
        through = options["through"].fields["model"] or options["through"]
        name = key.text or key.fields["name"].text or f"{owner}Id"
        yield Association(
            through.text or _model_name(through, ""), None, Column(name, name, references=owner)
        )
        return
    holder, target = (owner, other) if kind == "belongsTo" else (other, owner)
    name = key.text or key.fields["name"].text
    name = name or f"{alias if alias and kind != 'hasMany' else target}Id"
    column = Column(
        name,
        key.fields["field"].text or name,
        nullable=key.fields["allowNull"].flag is not False,
        references=target,
        cascades=options["onDelete"].text.lower() == "cascade",
    )
    yield Association(holder, None, column)
    yield Association(owner, Relation(field, other, is_list, name if holder == owner else ""))


def _from_class(model: Model) -> Table:
    options, columns, relations = model.decorators["Table"].options, [], []
    for name, (_, annotation, marks) in model.attributes().items():
        for kind in marks.keys() & _RELATIONS:
            relations.append(Relation(name, marks[kind].argument(0).result.label, _RELATIONS[kind]))
        if mark := marks.get("Column"):
            column = _column(name, mark.argument(0) or annotation, mark.options, options)
            key, may_be_null = marks.get("ForeignKey"), marks.get("AllowNull")
            column = column._replace(
                primary=column.primary or "PrimaryKey" in marks,
                unique=column.unique or "Unique" in marks,
                nullable=column.nullable
                and not (may_be_null and may_be_null.argument(0).flag is False),
                references=key.argument(0).result.label if key else column.references,
            )
            columns.append(column)
    return _finished(model.name, columns, options, [])._replace(relations=tuple(relations))
