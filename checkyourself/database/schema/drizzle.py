"""Drizzle's tables and relations."""

from collections.abc import Iterator

from checkyourself.database.replay.session import PLATFORM_SCHEMAS
from checkyourself.database.schema.code import Code, definitions
from checkyourself.database.schema.model import (
    Association,
    Column,
    Definitions,
    Relation,
    Table,
    with_keys,
)
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import function_at
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

_DRIZZLE = Keywords("drizzle-orm", "pgTable", "mysqlTable", "sqliteTable")
_DEFINES = Keywords("Table(", "table(", "withRLS(", "relations(")
_CASING, _SNAKE_CASE = Keywords("casing"), Regex(rb"""\bcasing:\s*["']snake_case""")
_BUILDERS = ("pgTable", "mysqlTable", "sqliteTable", "singlestoreTable", "table", "withRLS")
_DEFAULTS = ("default", "$default", "$onUpdate", "generated")


def drizzle_files(project: Project) -> Iterator[str]:
    return (p for p in project.containing(_DRIZZLE, SCRIPT) if project.contains(p, _DEFINES))


@fact
def drizzle_in(project: Project, path: str) -> Definitions:
    tables, associations = [], list[Association]()
    for name, code in definitions(project, path).items():
        calls = code.chain if code.node.op in (Op.LATER, Op.CALL) else []
        call = next((call for call in calls if _is_table(call)), None)
        if call:
            tables.append(_table(name, call, path))
        elif calls and calls[0].label == "relations":
            associations += _relations(calls[0])
    return Definitions(tuple(tables), tuple(associations))


def _is_table(call: Code) -> bool:
    is_builder = call.label in _BUILDERS or call.parts[0].value.label.endswith("TableCreator")
    return is_builder and len(call.arguments) > 1


def _table(name: str, call: Code, path: str) -> Table:
    fields = call.argument(1).fields.items()
    columns = {key: _column(key, chain) for key, value in fields if (chain := value.chain)}
    unique, primary = [], []
    for chain in filter(None, (item.chain for item in call.argument(2).items)):
        options = chain[0].options
        listed = [column.label for column in options["columns"].items]
        if chain[0].label in ("unique", "uniqueIndex"):
            unique += [[column.label for column in c.arguments] for c in chain if c.label == "on"]
        elif chain[0].label == "primaryKey":
            primary = listed or [column.label for column in chain[0].arguments]
        elif chain[0].label == "foreignKey" and listed[:1] and listed[0] in columns:
            other = next(map(_table_of, options["foreignColumns"].items), "")
            cascades = any(c.label == "onDelete" and c.argument(0).text == "cascade" for c in chain)
            columns[listed[0]] = columns[listed[0]]._replace(references=other, cascades=cascades)
    table = Table(name, _stored_name(call), "Drizzle", path, tuple(columns.values()))
    # `pgSchema("auth").table(...)` describes what the platform has made.
    owner = call.parts[0].parts[0].value if call.parts[0].parts else call
    is_managed = not (owner.label == "pgSchema" and owner.argument(0).text in PLATFORM_SCHEMAS)
    return with_keys(table._replace(is_managed=is_managed), unique, primary)


def _stored_name(call: Code) -> str:
    """`pgTableCreator` takes a function that puts a prefix on it."""
    name, creator = call.argument(0).text, call.parts[0].value
    renamer = creator.argument(0).value if creator.label.endswith("TableCreator") else None
    if not renamer or renamer.node.op is not Op.FUNCTION:
        return name
    function = function_at(call.project, renamer.path, renamer.node.start, renamer.node.end)
    given = {parameter.pattern.text: Node(Op.TEXT, name) for parameter in function.parameters}
    return renamer._replace(variables=given).result.text or name


def _column(name: str, chain: list[Code]) -> Column:
    first, methods = chain[0], {call.label: call for call in chain[1:]}
    enum = first.parts[0].value
    default = next((call for label, call in methods.items() if label.startswith(_DEFAULTS)), None)
    key = methods.get("references")
    return Column(
        name,
        first.argument(0).text or (snake(name) if _uses_snake_case(first.project) else name),
        first.label,
        nullable="notNull" not in methods and not first.label.endswith("serial"),
        default=(default.argument(0).shown or default.label) if default else None,
        primary="primaryKey" in methods,
        unique="unique" in methods,
        values=(enum.argument(1) if enum.label == "pgEnum" else first.options["enum"]).texts,
        is_list="array" in methods,
        references=_table_of(key.argument(0).result) if key else "",
        cascades=bool(key and key.options["onDelete"].text == "cascade"),
    )


def _table_of(column: Code) -> str:
    name = column.parts[0].label if column.node.op is Op.MEMBER else ""
    return "auth.users" if name == "authUsers" and column.parts[0].package else name


def _relations(call: Code) -> Iterator[Association]:
    """Where the database has no foreign keys, these are all that say so."""
    for name, value in call.argument(1).fields.items():
        other = value.argument(0).label
        key = next((column.label for column in value.options["fields"].items), "")
        column = Column(key, "", references=other) if key else None
        relation = Relation(name, other, value.label == "many", key)
        yield Association(call.argument(0).label, relation, column)


@fact
def _uses_snake_case(project: Project) -> bool:
    return any(_SNAKE_CASE.search(project.text(p)) for p in project.containing(_CASING, SCRIPT))
