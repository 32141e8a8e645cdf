"""The steps of a Django app's migrations. They speak of models, so each needs those before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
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
from checkyourself.database.migrations.django_fields import MANY, ModelField, model_field
from checkyourself.database.migrations.steps import Do, Field, Step
from checkyourself.database.schema.classes import members_of
from checkyourself.database.schema.code import Code, definitions
from checkyourself.database.sql.grammar import Name
from checkyourself.languages.ir import NULL, Op
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, name_of

_ON_MODELS = ("CreateModel", "DeleteModel", "RenameModel", "AlterModelTable", "AlterUniqueTogether")
_ON_FIELDS = ("AddField", "RemoveField", "AlterField", "RenameField")
_ON_INDEXES = (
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


@dataclass
class _Model:
    table: str
    has_own_name: bool = False
    # A proxy, or one whose table Django does not manage.
    is_virtual: bool = False
    fields: dict[str, ModelField] = field(default_factory=dict)


@fact
def parsed(project: Project, path: str) -> Parsed:
    found = definitions(project, path).get("Migration") or Code(project, path)
    members = members_of(found.value)
    is_atomic = members["atomic"].flag is not False

    def names(pairs: Code) -> tuple[str, ...]:
        texts = (pair.texts for pair in pairs.items)
        return tuple(pair[1] for pair in texts if len(pair) == 2 and pair[0] == app_of(path))

    operations = tuple(_operations(members["operations"], is_atomic))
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
    elif kind in _ON_FIELDS:
        model = string_of(given(call, 0, "model_name"))
        name = string_of(given(call, 1, "name") or options["old_name"])
        third = call.argument(2) or options["field"] or options["new_name"]
        yield Operation(kind, line, model, name, third.text, ((name, model_field(name, third)),))
    elif kind in _ON_INDEXES:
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


@fact
def django_steps(project: Project, paths: tuple[str, ...]) -> dict[str, tuple[Step, ...]]:
    """A squashed migration does not run while those that it replaces are there."""
    models: dict[str, _Model] = {}
    names = {name_of(path).removesuffix(".py") for path in paths}
    found: dict[str, tuple[Step, ...]] = {}
    for path in paths:
        migration, steps = parsed(project, path), list[Step]()
        for operation in migration.operations if names.isdisjoint(migration.replaces) else ():
            steps += (step._replace(line=step.line or operation.line) for step in operation.steps)
            for step in _applied(operation, models, app_of(path)) if operation.model else ():
                steps.append(step._replace(line=operation.line, in_transaction=migration.is_atomic))
        found[path] = tuple(steps)
    return found


def _applied(operation: Operation, models: dict[str, _Model], app: str) -> list[Step]:
    key = operation.model.lower()
    if HOLE in f"{operation.model} {operation.name}":
        return [Step(Do.OPAQUE, text=f"{operation.model} {operation.name}")]
    old = models.get(key) or _Model(f"{app}_{key}")
    model = _Model(old.table, old.has_own_name, old.is_virtual, dict(old.fields))
    if operation.kind in _ON_FIELDS:
        steps = list(_on_field(operation, model))
    else:
        steps = list(_on_table(operation, model, app))
    if operation.on_state:
        models.pop(key, None)
        if operation.kind != "DeleteModel":
            models[operation.to.lower() if operation.kind == "RenameModel" else key] = model
    return steps if operation.on_database and not model.is_virtual else []


def _on_table(operation: Operation, model: _Model, app: str) -> Iterator[Step]:
    kind, to = operation.kind, operation.to
    if kind == "CreateModel":
        model.table, model.has_own_name = to or f"{app}_{operation.model.lower()}", bool(to)
        model.is_virtual, model.fields = bool(operation.name), dict(operation.fields)
    step = Step(Do.OTHER, Name("", model.table), written=(operation.model, ""))
    if kind == "CreateModel":
        fields = tuple(made.column for made in model.fields.values())
        yield step._replace(do=Do.CREATE_TABLE, fields=fields)
    elif kind == "DeleteModel":
        yield step._replace(do=Do.DROP_TABLE)
    elif kind == "AlterModelTable" or (kind == "RenameModel" and not model.has_own_name):
        model.has_own_name = kind == "AlterModelTable" and bool(to)
        usual = f"{app}_{(to if kind == 'RenameModel' else operation.model).lower()}"
        model.table = to if model.has_own_name else usual
        if model.table != step.table.name:
            yield step._replace(do=Do.RENAME_TABLE, to=Name("", model.table))
    elif kind == "AlterUniqueTogether" and to:
        yield step._replace(do=Do.CONSTRAIN, detail="unique")
    elif kind in _ON_INDEXES:
        step = step._replace(to=Name("", operation.name), text=operation.text)
        step = step._replace(is_online=kind.endswith(("Concurrently", "NotValid")))
        if "Index" in kind:
            yield step._replace(do=Do.INDEX if kind.startswith("Add") else Do.DROP_INDEX)
        elif kind == "ValidateConstraint":
            yield step._replace(do=Do.VALIDATE)
        else:
            detail = {"UniqueConstraint": "unique", "ExclusionConstraint": "exclude"}.get(to)
            yield step._replace(do=Do.CONSTRAIN, detail=detail or "check")


def _on_field(operation: Operation, model: _Model) -> Iterator[Step]:
    name, new = operation.fields[0]
    old = model.fields.pop(name, None)
    stored = old.column.name if old else name
    step = Step(Do.OTHER, Name("", model.table), stored, written=(operation.model, name))
    if operation.kind == "RemoveField":
        yield step._replace(do=Do.DROP_COLUMN)
        return
    if operation.kind == "RenameField":
        new = old or ModelField(Field(name))
        if stored == name + "_id" * new.is_key:
            renamed = new.column._replace(name=operation.to + "_id" * new.is_key)
            new = new._replace(column=renamed)
        name = operation.to
    model.fields[name] = new
    if operation.kind == "AddField":
        step, old = step._replace(column=new.column.name), ModelField(new.column, new.is_key)
        yield step._replace(do=Do.ADD_COLUMN, fields=(new.column,))
    if old and new.column.type != MANY:
        yield from _differences(step, old, new)
    elif old and old.column.name != new.column.name:
        yield step._replace(do=Do.RENAME_COLUMN, to=Name("", new.column.name))


def _differences(step: Step, old: ModelField, new: ModelField) -> Iterator[Step]:
    before, after = old.column, new.column
    if before.name != after.name:
        yield step._replace(do=Do.RENAME_COLUMN, to=Name("", after.name))
        step = step._replace(column=after.name)
    if before.type != after.type and before.type and after.type and not (old.is_key or new.is_key):
        yield step._replace(do=Do.SET_TYPE, fields=(after, before))
    if after.is_required and not before.is_required:
        if new.has_default:
            yield step._replace(do=Do.WRITE, text=f"{step.table} {step.column}")
        yield step._replace(do=Do.SET_NOT_NULL)
    elif before.is_required and not after.is_required:
        yield step._replace(do=Do.DROP_NOT_NULL)
    if new.is_unique and not old.is_unique:
        yield step._replace(do=Do.CONSTRAIN, detail="unique")
    elif new.is_indexed and not new.is_unique and (old.is_unique or not old.is_indexed):
        yield step._replace(do=Do.INDEX, detail="field")
