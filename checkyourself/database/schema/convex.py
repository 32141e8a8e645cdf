"""Convex's schema."""

from checkyourself.database.schema.code import Code, Fields, whole_file
from checkyourself.database.schema.model import Column, Definitions, Table, with_keys
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_SCHEMA, _SCHEMA_CALL = Keywords("defineSchema("), Regex(rb"defineSchema")
_AUTH_TABLES = Keywords("...authTables")
_ID = Column("_id", "_id", "id", primary=True)
# What Convex Auth keeps of a user, unless the app defines the table itself.
_USER = tuple(Column(name, name, "string") for name in ("name", "image", "email", "phone"))


def convex_files(project: Project) -> tuple[str, ...]:
    return project.containing(_SCHEMA, SCRIPT)


@fact
def convex_in(project: Project, path: str) -> Definitions:
    has_auth = project.contains(path, _AUTH_TABLES)
    defined = {"users": _USER} if has_auth else {}
    for call, _ in whole_file(project, path).walk(_SCHEMA_CALL):
        if call.node.op is Op.CALL and call.label == "defineSchema":
            for name, table in call.argument(0).fields.items():
                fields = _fields(table.chain[0].argument(0)).items() if table.chain else ()
                defined[name] = tuple(_column(key, validator.made) for key, validator in fields)
    tables = (
        Table(name, name, "Convex", path, (_ID, *columns), signs_in=has_auth and name == "users")
        for name, columns in defined.items()
    )
    return Definitions(tuple(with_keys(table, ()) for table in tables))


def _fields(validator: Code) -> Fields:
    """Those of a plain object, of `v.object`, or of every member of `v.union`."""
    value = validator.made
    found = value.fields
    for inner in value.arguments if value.label in ("object", "union") else ():
        found.update(_fields(inner))
    return found


def _column(name: str, validator: Code) -> Column:
    inner = validator.argument(0).made
    if validator.label in ("optional", "nullable") and inner:
        return _column(name, inner)._replace(nullable=True)
    if validator.label == "array" and inner:
        return _column(name, inner)._replace(is_list=True)
    options = [option.made for option in validator.arguments] if validator.label == "union" else []
    keys = (option.argument(0).text for option in (validator, *options) if option.label == "id")
    return Column(
        name,
        name,
        validator.label,
        nullable=any(option.label == "null" for option in options),
        values=tuple(option.argument(0).text for option in options if option.label == "literal"),
        references=next(keys, ""),
    )
