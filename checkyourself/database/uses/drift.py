"""The tables and columns that a change's models need, and that no migration makes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.files import sql_folders
from checkyourself.database.histories import histories
from checkyourself.database.migrations.django_fields import is_built_in
from checkyourself.database.migrations.layout import Layout, layout_of
from checkyourself.database.migrations.release import Release, releases
from checkyourself.database.schema.model import Table
from checkyourself.database.schema.tables import may_define_models
from checkyourself.database.uses.models import TOOLS, live_models, place_of, stored_fields
from checkyourself.languages.files import file_info, shipped
from checkyourself.model.finding import Location
from checkyourself.project.change import Change
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import PYTHON, YAML, name_of
from checkyourself.project.purposes import is_named_for_development
from checkyourself.project.regex import Regex

_CREATE_ALL = Keywords("create_all(", "create_all)", "generate_schemas")
_INSTALLED = Keywords("INSTALLED_APPS", "LOCAL_APPS")
_PUSH_WORDS = Keywords("db push", "drizzle-kit push", "db:push", "db-push")
_PUSH = Regex(r"prisma\S* db push|drizzle-kit push|\bdb[:-]push\b")
_MIGRATES = Regex(r"migrate deploy|drizzle-kit migrate")
_DEPLOY_SCRIPT = Regex(r"(?:pre|post|vercel-|heroku-post)?(?:build|start|deploy|release|install)")
# Where more of the tables than this differ from their migrations, those are not what makes them.
_MOST_ADRIFT = 0.25


class Unmade(NamedTuple):
    model: Table
    table: str
    # Empty for the whole table.
    column: str
    location: Location
    # Why something else may make it. Empty if nothing can.
    doubt: str = ""


def unmade_in(change: Change) -> Iterator[Unmade]:
    sides = (change.base, change.head)
    if not any(may_define_models(side, path) for path in change.paths for side in sides):
        return
    if not histories(change.head):
        return
    pending = releases(change)
    # A deployed database keeps what a migration did, even if that is edited or deleted.
    deployed = [release.rollout.after for release in pending]
    removed = {(r.table_now.name, r.column) for release in pending for r in release.removals}
    old = _missing(change.base)
    for (table, column), model in _missing(change.head).items():
        is_old = (table, column) in old or (column and _was_mapped(change.base, table, column))
        if is_old or (table, column) in removed or any(_holds(d, table, column) for d in deployed):
            continue
        # A new table whose columns could not all be read is taken to be the model's.
        is_new = not _was_mapped(change.base, table, "")
        if is_new and any(layout.has(table, column) for layout in deployed):
            continue
        field = stored_fields(change.head, model).get(column) or dict(model.joins).get(table, "")
        if field or _belongs(change.head, model, pending):
            doubt = _doubt(change, model, table, column, pending)
            yield Unmade(model, table, column, place_of(change.head, model, field), doubt)


@fact
def _missing(project: Project) -> dict[tuple[str, str], Table]:
    """By the names of table and column. A column of a table that is missing is not listed."""
    layouts = [layout_of(project, history) for history in histories(project)]
    found: dict[tuple[str, str], Table] = {}
    for model in _models(project):
        table = model.stored_as
        shapes = [shape for layout in layouts for shape in layout.in_any_schema(table)]
        if not shapes:
            found.setdefault((table, ""), model)
        elif not any(shape.is_view for shape in shapes):
            for column in stored_fields(project, model):
                if not any(shape.column(column) for shape in shapes):
                    found.setdefault((table, column), model)
            for join, _ in model.joins:
                if not any(layout.has(join) for layout in layouts):
                    found.setdefault((join, ""), model)
    return found


def _models(project: Project) -> list[Table]:
    return [model for model in live_models(project) if model.is_managed]


def _holds(layout: Layout, table: str, column: str) -> bool:
    return any(not column or shape.column(column) for shape in layout.in_any_schema(table))


def _was_mapped(base: Project, table: str, column: str) -> bool:
    models = (model for model in _models(base) if model.stored_as == table)
    return any(not column or column in stored_fields(base, model) for model in models)


def _belongs(project: Project, model: Table, pending: list[Release]) -> bool:
    """Whether migrations make the tables of the models that a new one stands among."""
    missing = _missing(project)
    made = [
        m for m in _models(project) if m.source == model.source and (m.stored_as, "") not in missing
    ]
    if TOOLS[model.source] == "Alembic":
        made = [other for other in made if not set(other.parents).isdisjoint(model.parents)]
        creators = shipped(project, project.containing(_CREATE_ALL, PYTHON))
        if any(not file_info(project, path).is_tooling for path in creators):
            return False
    elif model.source == "Django":
        made = made if _may_be_installed(project, model) else []
    else:
        root = model.path.rpartition("/")[0].removesuffix("/models").removesuffix("/schema")
        made = [other for other in made if other.path.startswith(root)]
    # Its table's name may be computed in a way that was not followed.
    claimed = {other.stored_as for other in _models(project)}
    new = (
        shape
        for release in pending
        for shape in release.rollout.after.shapes.values()
        if shape.name.name not in claimed and not release.rollout.before.find(shape.name)
    )
    columns = stored_fields(project, model)
    return bool(made) and not any(all(map(shape.column, columns)) for shape in new)


def _may_be_installed(project: Project, model: Table) -> bool:
    """Django makes no table for an app that the settings leave out."""
    app = re.escape(model.path.partition("/models")[0].rpartition("/")[2])
    listed = re.compile(rf"""["'](?!django\.contrib)(?:[\w.]+\.)?{app}(?:\.[\w.]+)?["']""".encode())
    settings = project.containing(_INSTALLED, PYTHON)
    return not settings or any(listed.search(project.text(path)) for path in settings)


def _doubt(change: Change, model: Table, table: str, column: str, pending: list[Release]) -> str:
    head = change.head
    for release in pending:
        if step := release.rollout.doubt_about(column or table):
            return f"{step.location} could not be followed, and may make it"
    word = (column or table).lower().encode()
    loose = (path for folder in sql_folders(head) if not folder.migrations for path in folder.files)
    for path in change.paths.intersection(loose):
        if word in head.text(path).lower():
            return f"{path} names it, but no migration tool runs that file"
    if pusher := _pusher(head) if model.source in ("Prisma", "Drizzle") else "":
        return f"{pusher} pushes the schema without migrations"
    # A change that brings the whole app has only itself to go by.
    side = change.base if any(m.source == model.source for m in _models(change.base)) else head
    tables = {m.stored_as for m in _models(side) if m.source == model.source}
    adrift = tables.intersection(name for name, _ in _missing(side))
    if len(adrift) > _MOST_ADRIFT * len(tables):
        return (
            "the migrations were already behind the models, so the schema may be changed otherwise"
        )
    if column and any(layout_of(head, h).has(table, column) for h in histories(head)):
        return "the table was not made here column by column, so it may have it already"
    field = model.column(column)
    if model.source == "Django" and field and not is_built_in(field.type):
        return f"a `{field.type}` may need no column"
    return ""


@fact
def _pusher(project: Project) -> str:
    """A file that has a deploy push the schema."""
    for package in packages(project):
        for name, command in package.scripts:
            if _DEPLOY_SCRIPT.fullmatch(name) and _PUSH.search(command):
                return package.manifest
    for path in shipped(project, project.containing(_PUSH_WORDS, ())):
        is_recipe = path.endswith((*YAML, ".sh", ".toml", ".replit")) or "Dockerfile" in name_of(
            path
        )
        text = project.text(path).decode() if is_recipe else ""
        is_for_tests = is_named_for_development(path) or _MIGRATES.search(text)
        if _PUSH.search(text) and not is_for_tests:
            return path
    return ""
