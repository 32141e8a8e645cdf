"""The models and tables of SQLAlchemy, Flask-SQLAlchemy and SQLModel."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.schema.classes import Attribute, Model, members_of, models_in
from checkyourself.database.schema.code import Code, definitions
from checkyourself.database.schema.model import Column, Definitions, Relation, Table, with_keys
from checkyourself.languages.ir import NULL, Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

_DEFINES = Keywords("Column(", "mapped_column(", "table=True", "table = True", "__tablename__")
_MIGRATION = Keywords("down_revision", "from alembic import op")
_COLUMNS = ("Column", "mapped_column")
_BASES = ("DeclarativeBase", "declarative_base", "generate_base", "Model", "SQLModel")
# The mixins of Flask-Login, Flask-Security and FastAPI Users.
_USER_BASES = ("UserMixin", "FsUserMixin", "SQLAlchemyBaseUserTable")
_FASTAPI_USER = (
    Column("id", "id", primary=True),
    Column("email", "email", "String", nullable=False, unique=True),
    Column("hashed_password", "hashed_password", "String", nullable=False),
    *(
        Column(name, name, "Boolean", False)
        for name in ("is_active", "is_superuser", "is_verified")
    ),
)
_LISTS = ("list", "List", "set", "Set", "WriteOnlyMapped", "DynamicMapped")
_WORD = Regex(r"\w+")


class _Hint(NamedTuple):
    """What an annotation says."""

    type: Code
    is_optional: bool = False
    is_list: bool = False
    # The `mapped_column()` of an `Annotated`.
    column: Code | None = None


def sqlalchemy_files(project: Project) -> Iterator[str]:
    return (p for p in project.containing(_DEFINES, PYTHON) if not project.contains(p, _MIGRATION))


@fact
def sqlalchemy_in(project: Project, path: str) -> Definitions:
    tables = [_from_class(model) for model in models_in(project, path) if _is_table(model)]
    for name, code in definitions(project, path).items():
        if code.node.op is Op.CALL and code.label == "Table":
            tables.append(_from_call(name, code))
    return Definitions(tuple(table for table in tables if table.columns))


def _is_table(model: Model) -> bool:
    own = model.classes[0].own_class
    if model.inherits("SQLModel"):
        return bool(model.classes[0].at(own.keywords.get("table", NULL)).flag)
    if model.own["__abstract__"].flag:
        return False
    if model.own["__tablename__"].text or model.own["__table__"]:
        return True
    is_base = any(model.classes[0].at(base).label == "DeclarativeBase" for base in own.bases)
    marks = (
        code.at(mark).label for code in model.classes[1:] for mark in code.own_class.decorators
    )
    return not is_base and (model.inherits(*_BASES) or "as_declarative" in marks)


def _from_class(model: Model) -> Table:
    if model.own["__table__"]:
        return _from_call(model.name, model.own["__table__"].value)
    is_sqlmodel, attributes = model.inherits("SQLModel"), model.attributes()
    inherited = _FASTAPI_USER if model.inherits("SQLAlchemyBaseUserTable") else ()
    columns, relations = {column.name: column for column in inherited}, []
    for name, attribute in attributes.items():
        call, hint = _declaration(attribute), _hint(attribute.annotation)
        if call.label in ("relationship", "Relationship"):
            other = _type_name(call.argument(0).result) or _type_name(hint.type)
            is_list = hint.is_list or bool(call.options["secondary"])
            relations.append(Relation(name, other, is_list))
        elif _is_column(name, attribute, call, is_sqlmodel):
            columns[name] = _column(name, call or hint.column or call, hint)
    table = Table(
        model.name,
        _stored_name(model, attributes, is_sqlmodel),
        "SQLModel" if is_sqlmodel else "SQLAlchemy",
        model.path,
        tuple(columns.values()),
        tuple(relations),
        signs_in=model.inherits(*_USER_BASES),
        parents=tuple(name for name in model.parents if name != "DeclarativeBase"),
        is_managed="__bind_key__" not in attributes,
    )
    arguments = attributes.get("__table_args__")
    return _constrained(table, arguments.value.items if arguments else [])


def _declaration(attribute: Attribute) -> Code:
    """A mixin gives it in a `declared_attr` method."""
    is_method = attribute.value.value.node.op is Op.FUNCTION
    if is_method and attribute.marks.keys().isdisjoint(("declared_attr", "cascading")):
        return attribute.value.at(NULL)
    call = attribute.value.result.made
    return call.argument(0).made if call.label == "deferred" else call


def _is_column(name: str, attribute: Attribute, call: Code, is_sqlmodel: bool) -> bool:
    annotation = attribute.annotation
    if is_sqlmodel:
        return bool(annotation) and not name.startswith("_") and annotation.label != "ClassVar"
    return call.label in _COLUMNS or (annotation.label == "Mapped" and not call)


def _stored_name(model: Model, attributes: dict[str, Attribute], is_sqlmodel: bool) -> str:
    """A class with no name of its own shares its parent's table, unless a method makes one."""
    given = attributes.get("__tablename__")
    if given and given.value.text:
        return given.value.text
    if given and given.value.result.label == "lower":
        return model.name.lower()
    parents = (code for code in model.classes[1:] if members_of(code)["__mapper_args__"])
    name = model.name if given else next((code.label for code in parents), model.name)
    return name.lower() if is_sqlmodel else snake(name)


def _from_call(name: str, call: Code) -> Table:
    parts = [argument.made for argument in call.arguments]
    columns = (
        _column(p.argument(0).text, p, _Hint(p.at(NULL))) for p in parts if p.label == "Column"
    )
    table = Table(name, call.argument(0).text, "SQLAlchemy", call.path, tuple(columns))
    metadata = call.argument(1)
    owner = metadata.parts[0].label if metadata.node.op is Op.MEMBER else metadata.value.path
    return _constrained(table._replace(parents=(owner,)), parts)


def _column(name: str, call: Code, hint: _Hint) -> Column:
    is_declared = call.label in (*_COLUMNS, "Field")
    inner = call.options["sa_column"].made or call
    options, given = inner.options, inner.arguments if is_declared else []
    key = next((argument.made for argument in given if argument.made.label == "ForeignKey"), None)
    kinds = [
        a for a in given if not a.text and a.made.label != "ForeignKey" and inner.label != "Field"
    ]
    kind, nullable = kinds[0] if kinds else hint.type, options["nullable"].flag
    default = options["default"] or options["server_default"] or options["default_factory"]
    target = key.argument(0) if key else options["foreign_key"]
    enum = kind.argument(0) if "Enum" in kind.label and kind.arguments else hint.type
    is_typed = bool(hint.type) and inner.label != "Column"
    return Column(
        name,
        (inner.argument(0).text if inner.label in _COLUMNS else "") or options["name"].text or name,
        _type_name(kind),
        nullable=(hint.is_optional or not is_typed) if nullable is None else nullable,
        default=(default if is_declared else call).shown,
        primary=bool(options["primary_key"].flag),
        unique=bool(options["unique"].flag),
        hidden=bool(options["deferred"].flag or options["exclude"].flag),
        values=enum.texts if enum.value.node.op is Op.CLASS else (),
        is_list=kind.label == "ARRAY",
        references=_table_of(target),
        cascades=(key or inner).options["ondelete"].text.lower() == "cascade",
    )


def _table_of(column: Code) -> str:
    """From "schema.users.id" or `User.id`."""
    if column.node.op is Op.MEMBER and not column.text:
        return column.parts[0].label
    table = column.text.rpartition(".")[0]
    return table if table == "auth.users" else table.rpartition(".")[2]


def _hint(annotation: Code) -> _Hint:
    code = annotation.value if annotation.value.node.op is Op.INDEX else annotation
    if code.node.op is Op.TEXT:
        words = _WORD.findall(code.text)
        return _Hint(
            code, "None" in words or "Optional" in words, bool(words) and words[0] in _LISTS
        )
    if code.node.op not in (Op.INDEX, Op.ARITHMETIC):
        return _Hint(annotation)
    parts = code.parts[1:] if code.node.op is Op.INDEX else code.parts
    hint = _hint(next(filter(None, parts), code.at(NULL)))
    return hint._replace(
        is_optional=hint.is_optional or code.label == "Optional" or not all(parts),
        is_list=hint.is_list or code.label in _LISTS,
        column=hint.column or next((part for part in parts if part.label in _COLUMNS), None),
    )


def _type_name(code: Code) -> str:
    """A forward reference is a string, such as "list[User] | None"."""
    words = _WORD.findall(code.label)
    return next((word for word in reversed(words) if word != "None"), "")


def _constrained(table: Table, arguments: list[Code]) -> Table:
    unique, primary, keys = [], [], dict[str, Code]()
    for call in (argument.made for argument in arguments):
        names = [argument.label for argument in call.arguments]
        if call.label == "UniqueConstraint":
            unique.append(names)
        elif call.label == "Index" and call.options["unique"].flag:
            # Where a partial index holds, other rows may still repeat the value.
            is_partial = any(option.endswith("_where") for option in call.options)
            unique.append([*names[1:], *(names[1:2] if is_partial else ())])
        elif call.label == "PrimaryKeyConstraint":
            primary = names
        elif call.label == "ForeignKeyConstraint":
            keys |= dict(zip(call.argument(0).texts[:1], call.argument(1).items, strict=False))
    columns = (
        c._replace(references=_table_of(keys[c.stored_as])) if c.stored_as in keys else c
        for c in table.columns
    )
    return with_keys(table._replace(columns=tuple(columns)), unique, primary)
