"""The operations of one Django migration, as it spells them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.calls import (
    Call,
    calls_in,
    given,
    keywords,
    line_of,
    source_of,
    sql_steps,
    string_of,
)
from checkyourself.database.migrations.django_fields import ModelField, model_field
from checkyourself.database.migrations.steps import Do, Step
from checkyourself.database.schema.classes import members_of
from checkyourself.database.schema.code import Code, definitions
from checkyourself.languages.ir import NULL, Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, name_of

_ON_MODELS = ("CreateModel", "DeleteModel", "RenameModel", "AlterModelTable", "AlterUniqueTogether")
ON_FIELDS = ("AddField", "RemoveField", "AlterField", "RenameField")
ON_INDEXES = (
    *("AddIndex", "AddIndexConcurrently", "RemoveIndexConcurrently"),
    *("AddConstraint", "AddConstraintNotValid", "ValidateConstraint"),
)


class Operation(NamedTuple):
    kind: str
    line: int
    model: str = ""
    # A field's or a constraint's, and the new name of a field, a model or a table.
    name: str = ""
    to: str = ""
    fields: tuple[tuple[str, ModelField], ...] = ()
    text: str = ""
    # What does not depend on the models.
    steps: tuple[Step, ...] = ()
    on_state: bool = True
    on_database: bool = True


class Parsed(NamedTuple):
    operations: tuple[Operation, ...]
    # The names of the app's own migrations that it follows, and of those that it squashes.
    follows: tuple[str, ...]
    replaces: tuple[str, ...]
    is_atomic: bool


@fact
def parsed(project: Project, path: str) -> Parsed:
    found = definitions(project, path).get("Migration") or Code(project, path)
    members = members_of(found.value)
    is_atomic = members["atomic"].flag is not False

    def names(pairs: Code) -> tuple[str, ...]:
        texts = (pair.texts for pair in pairs.items)
        return tuple(pair[1] for pair in texts if len(pair) == 2 and pair[0] == app_of(path))

    try:
        operations = tuple(_operations(members["operations"], is_atomic))
    except RecursionError:
        operations = (Operation("", 1, steps=(Step(Do.OPAQUE, detail=HOLE),)),)
    return Parsed(operations, names(members["dependencies"]), names(members["replaces"]), is_atomic)


def app_of(path: str) -> str:
    return name_of(folder_of(folder_of(path)))


def _operations(listed: Code, is_atomic: bool) -> Iterator[Operation]:
    value = listed.made
    if value.node.op in (Op.ARITHMETIC, Op.SPREAD) or value.node[:2] == (Op.LIST, ""):
        for part in value.parts:
            yield from _operations(part, is_atomic)
    elif value.node.op is Op.CALL:
        line = line_of(value if value.path == listed.path else listed)
        yield from _operation(value, line, is_atomic)
    elif value:
        yield Operation("", line_of(listed), steps=(Step(Do.OPAQUE, detail=HOLE),))


def _operation(call: Code, line: int, is_atomic: bool) -> Iterator[Operation]:
    kind, options = call.label, keywords(call)
    if kind == "SeparateDatabaseAndState":
        for inner in _operations(given(call, 0, "database_operations"), is_atomic):
            yield inner._replace(on_state=False)
    if kind in ("SeparateDatabaseAndState", "RunSQL"):
        state = given(call, 1 + (kind == "RunSQL"), "state_operations")
        yield from (inner._replace(on_database=False) for inner in _operations(state, is_atomic))
    if kind in ("RunSQL", "RunPython"):
        yield Operation(kind, line, steps=tuple(_run(Call(call, line), is_atomic)))
    elif kind in ON_FIELDS:
        model = string_of(given(call, 0, "model_name"))
        name = string_of(given(call, 1, "name") or options["old_name"])
        third = call.argument(2) or options["field"] or options["new_name"]
        yield Operation(kind, line, model, name, third.text, ((name, model_field(name, third)),))
    elif kind in ON_INDEXES:
        made = call.argument(1) or options["index"] or options["constraint"] or options["name"]
        name = made.text or keywords(made.value)["name"].text
        model, text = string_of(given(call, 0, "model_name")), source_of(made.value)
        yield Operation(kind, line, model, name, made.value.label, text=text)
    elif kind in _ON_MODELS:
        yield _on_model(call, line)
    elif not call.package.startswith("django") and not source_of(call).startswith("migrations."):
        yield Operation(kind, line, steps=(Step(Do.OPAQUE, text=source_of(call)),))


def _on_model(call: Code, line: int) -> Operation:
    options = keywords(call)
    found = Operation(call.label, line, string_of(given(call, 0, "name") or options["old_name"]))
    if call.label == "AlterUniqueTogether":
        together = source_of(given(call, 1, "unique_together"))
        return found._replace(to="unique" if "'" in together or '"' in together else "")
    if call.label != "CreateModel":
        return found._replace(to=(call.argument(1) or options["new_name"] or options["table"]).text)
    pairs = [(*pair.items, pair.at(NULL), pair.at(NULL)) for pair in given(call, 1, "fields").items]
    meta = given(call, 2, "options").fields
    return found._replace(
        name="virtual" if meta["proxy"].flag or meta["managed"].flag is False else "",
        to=meta["db_table"].text,
        fields=tuple((name.text, model_field(name.text, made)) for name, made, *_ in pairs),
    )


def _run(at: Call, is_atomic: bool) -> Iterator[Step]:
    if at.code.label == "RunSQL":
        sql = at.given(0, "sql")
        for item in sql.items if sql.value.node.op is Op.LIST else [sql]:
            if item.label != "noop":
                item = item.items[0] if item.value.node.op is Op.LIST and item.items else item
                yield from sql_steps(item, at, is_atomic)
    elif (function := at.given(0, "code")).label != "noop":
        module = definitions(at.code.project, at.code.path)
        helpers = (code for name, code in module.items() if name != "Migration")
        yield Step(Do.WRITE, text=" ".join(map(source_of, (function.value, *helpers))))
        for call in calls_in(function):
            if call.code.label == "execute":
                call = (
                    call if call.code.path == at.code.path else call._replace(line=at.line, depth=1)
                )
                yield from sql_steps(call.code.argument(0), call, is_atomic)
            elif call.code.label in ("add_field", "create_model", "alter_field"):
                yield Step(Do.OPAQUE, detail=HOLE)
            elif call.code.label == "delete":
                yield Step(Do.EMPTY, text=source_of(function.value))
