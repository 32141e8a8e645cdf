"""The steps of an Alembic migration's `upgrade`."""

from collections.abc import Iterator

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.calls import (
    Call,
    calls_in,
    given,
    keywords,
    source_of,
    sql_steps,
    string_of,
)
from checkyourself.database.migrations.steps import (
    Do,
    Field,
    Step,
    opaque_if_unnamed,
    sized_type,
    table_named,
)
from checkyourself.database.schema.code import Code, definitions
from checkyourself.database.sql.grammar import Name
from checkyourself.languages.ir import Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_UPGRADE = Regex(r"upgrade(?:_\w+)?")
# For each operation, the position of its table. The methods of a batch leave that argument out.
_TABLE_AT = {
    **dict.fromkeys(("create_table", "drop_table", "rename_table"), 0),
    **dict.fromkeys(("add_column", "drop_column", "alter_column"), 0),
    **dict.fromkeys(("create_index", "drop_index", "create_foreign_key", "create_primary_key"), 1),
    **dict.fromkeys(("create_unique_constraint", "create_check_constraint"), 1),
    **dict.fromkeys(("create_exclude_constraint", "drop_constraint"), 1),
}
_TABLE_KEYWORDS = ("table_name", "source_table", "old_table_name")
_WRITES = ("bulk_insert", "insert", "update", "add", "add_all", "commit", "merge", "flush")
_BUILDERS = ("select", "insert", "update", "delete")
_RUNS_SQL = ("execute", "exec_driver_sql")
_TYPES = {
    **dict.fromkeys(("String", "Unicode", "AutoString"), "varchar"),
    "UnicodeText": "text",
    "BigInteger": "bigint",
    "SmallInteger": "smallint",
    "DateTime": "timestamp",
    "LargeBinary": "bytea",
    "DOUBLE_PRECISION": "float",
}


@fact
def alembic_steps(project: Project, path: str) -> tuple[Step, ...]:
    functions = definitions(project, path)
    names = ["upgrade"] if "upgrade" in functions else []
    # With several databases, `upgrade` picks one of these by its engine's name.
    if b"globals()" in project.text(path):
        names = list(filter(_UPGRADE.fullmatch, functions))
    steps: list[Step] = []
    has_committed = False
    for call in (call for name in names for call in calls_in(functions[name])):
        is_inside = not has_committed and all(w.label != "autocommit_block" for w in call.within)
        if call.code.label in _RUNS_SQL:
            sql = call.code.argument(0) or keywords(call.code)["sqltext"]
            has_committed |= string_of(sql).strip(" ;").lower() in ("commit", "end")
            steps += _executed(sql, call, is_inside)
            continue
        for step in _operation(call):
            is_guarded = step.is_guarded or call.is_guarded
            steps.append(
                step._replace(line=call.line, is_guarded=is_guarded, in_transaction=is_inside)
            )
    return tuple(steps)


def _executed(sql: Code, call: Call, in_transaction: bool) -> Iterator[Step]:
    """A statement that SQLAlchemy's builders make reads or writes rows."""
    if string_of(sql) == HOLE and any(call.label in _BUILDERS for call in sql.chain):
        yield _write(call)
        if any(part.label == "delete" for part in sql.chain):
            yield _write(call)._replace(do=Do.EMPTY)
    else:
        yield from sql_steps(sql, call, in_transaction)


def _write(call: Call) -> Step:
    """Code that moves data names its tables and columns anywhere outside the operations."""
    module = definitions(call.code.project, call.code.path)
    tables = (code for name, code in module.items() if not name.endswith(("upgrade", "downgrade")))
    local = (call.code.at(node) for node in call.code.variables.values() if node.end)
    text = " ".join(map(source_of, (call.code, *tables, *local)))
    return Step(Do.WRITE, text=text, line=call.line)


def _operation(call: Call) -> Iterator[Step]:
    code, name = call.code, call.code.label
    if name in _WRITES:
        yield _write(call)
    elif name in ("create", "create_all") and "Enum" not in source_of(code.parts[0].value):
        if name == "create_all" or "table" in source_of(code).lower():
            yield Step(Do.OPAQUE, text=source_of(code), detail=HOLE)
    elif name in _TABLE_AT:
        table, arguments = _table_of(call)
        yield from map(opaque_if_unnamed, _on_table(name, table, arguments, keywords(code)))


def _table_of(call: Call) -> tuple[Name, list[Code]]:
    """The table, and the positional arguments without it."""
    code, arguments = call.code, call.code.arguments
    receiver = code.parts[0].parts[0].value if code.parts[0].parts else code
    if receiver.label == "batch_alter_table":
        code, table = receiver, given(receiver, 0, "table_name")
    elif len(arguments) > (position := _TABLE_AT[code.label]):
        table = arguments.pop(position)
    else:
        table = next(filter(None, map(keywords(code).get, _TABLE_KEYWORDS)), code.argument(9))
    schema = keywords(code)["schema"] or keywords(code)["source_schema"]
    return table_named(Name(schema.text, string_of(table))), arguments


def _on_table(
    name: str, table: Name, arguments: list[Code], options: dict[str, Code]
) -> Iterator[Step]:
    def first(keyword: str) -> Code:
        return arguments[0] if arguments else options[keyword]

    guarded = bool(options["if_exists"].flag or options["if_not_exists"].flag)
    step = Step(Do.OTHER, table, is_guarded=guarded)
    match name:
        case "create_table":
            parts = [part.made for argument in arguments for part in _unpacked(argument)]
            fields = tuple(_field(part) for part in parts if part.label == "Column")
            is_whole = all(p.label.endswith(("Column", "Constraint", "Index")) for p in parts)
            is_whole = is_whole and all(HOLE not in field.name for field in fields)
            yield step._replace(do=Do.CREATE_TABLE, fields=fields if is_whole else ())
        case "drop_table":
            yield step._replace(do=Do.DROP_TABLE)
        case "rename_table":
            new = Name(table.schema, string_of(first("new_table_name")))
            yield step._replace(do=Do.RENAME_TABLE, to=new)
        case "add_column":
            yield from _added(step, first("column").made)
        case "drop_column":
            yield step._replace(do=Do.DROP_COLUMN, column=string_of(first("column_name")))
        case "alter_column":
            yield from _altered(step._replace(column=string_of(first("column_name"))), options)
        case "create_index" | "drop_index":
            online = bool(options["postgresql_concurrently"].flag)
            index = Name("", string_of(first("index_name")).replace(HOLE, ""))
            step = step._replace(to=index, detail="unique" if options["unique"].flag else "")
            do = Do.INDEX if name == "create_index" else Do.DROP_INDEX
            yield step._replace(do=do, is_online=online)
        case "drop_constraint":
            yield step._replace(do=Do.DROP_INDEX, to=Name("", string_of(first("constraint_name"))))
        case _:
            kind = name.removeprefix("create_").removesuffix("_constraint").replace("_", " ")
            online = bool(options["postgresql_not_valid"].flag)
            constraint = Name("", string_of(first("constraint_name")).replace(HOLE, ""))
            condition = string_of((*arguments[1:], options["condition"])[0])
            step = step._replace(do=Do.CONSTRAIN, to=constraint, detail=kind, is_online=online)
            yield step._replace(text=condition if kind == "check" else "")


def _unpacked(argument: Code) -> list[Code]:
    listed = argument.parts[0].made if argument.node.op is Op.SPREAD else argument
    return listed.parts if listed.node[:2] == (Op.LIST, "") else [argument]


def _added(step: Step, column: Code) -> Iterator[Step]:
    field, options = _field(column), keywords(column)
    step = step._replace(column=field.name)
    yield step._replace(do=Do.ADD_COLUMN, fields=(field,))
    if options["index"].flag:
        yield step._replace(do=Do.INDEX)
    elif options["unique"].flag:
        yield step._replace(do=Do.CONSTRAIN, detail="unique")
    if any(argument.made.label == "ForeignKey" for argument in column.arguments):
        yield step._replace(do=Do.CONSTRAIN, detail="foreign key")


def _altered(step: Step, options: dict[str, Code]) -> Iterator[Step]:
    if options["type_"]:
        new = Field(step.column, _type(options["type_"]))
        old = Field(step.column, _type(options["existing_type"]))
        using = string_of(options["postgresql_using"]) if options["postgresql_using"] else ""
        yield step._replace(do=Do.SET_TYPE, fields=(new, old), detail=using)
    if options["server_default"]:
        yield step._replace(do=Do.SET_DEFAULT, detail=source_of(options["server_default"]))
    if (is_nullable := options["nullable"].flag) is not None:
        yield step._replace(do=Do.DROP_NOT_NULL if is_nullable else Do.SET_NOT_NULL)
    if (
        options["new_column_name"]
        and (name := string_of(options["new_column_name"])) != step.column
    ):
        yield step._replace(do=Do.RENAME_COLUMN, to=Name("", name))


def _field(column: Code) -> Field:
    """`default` is applied by SQLAlchemy to new rows. Only `server_default` fills the old ones."""
    if column.label != "Column":
        return Field(HOLE)
    options, labels = keywords(column), [argument.made.label for argument in column.arguments]
    default = source_of(options["server_default"].value) if options["server_default"] else ""
    if "Identity" in labels or options["autoincrement"].flag:
        default = "identity"
    elif "Computed" in labels:
        default = "stored"
    name, kind = string_of(given(column, 0, "name")), _type(given(column, 1, "type_"))
    return Field(name, kind, options["nullable"].flag is False, default)


def _type(code: Code) -> str:
    kind, options = code.value, keywords(code.value)
    if not kind.label:
        return ""
    if kind.label.lower() == "enum":
        return options["name"].text.lower()
    name = _TYPES.get(kind.label, kind.label)
    sizes = (*kind.arguments, options["length"], options["precision"], options["scale"])
    size = ",".join(s.value.node.text for s in sizes if s.value.node.text.isdigit())
    return sized_type(name + "tz" * bool(options["timezone"].flag) + (f"({size})" if size else ""))
