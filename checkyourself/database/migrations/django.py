"""The steps of a Django app's migrations. They speak of models, so each needs those before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.django_fields import MANY, ModelField
from checkyourself.database.migrations.django_operations import (
    ON_FIELDS,
    ON_INDEXES,
    Operation,
    app_of,
    parsed,
)
from checkyourself.database.migrations.steps import Do, Field, Step
from checkyourself.database.sql.grammar import Name
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import name_of


@dataclass
class _Model:
    table: str
    has_own_name: bool = False
    # A proxy, or one whose table Django does not manage.
    is_virtual: bool = False
    fields: dict[str, ModelField] = field(default_factory=dict)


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
    if operation.kind in ON_FIELDS:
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
    elif kind in ON_INDEXES:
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
