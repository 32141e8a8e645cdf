"""The models that stand for the tables of a history."""

import re

from checkyourself.database.histories import History, histories
from checkyourself.database.migrations.layout import layout_of
from checkyourself.database.schema.model import Table, nearness
from checkyourself.database.schema.tables import schema_of
from checkyourself.database.sql.grammar import Name
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import name_of

# The tool that writes each ORM's migrations.
TOOLS = {
    **{name: name for name in ("Prisma", "Drizzle", "Django")},
    **dict.fromkeys(("SQLAlchemy", "SQLModel"), "Alembic"),
}


@fact
def live_models(project: Project) -> tuple[Table, ...]:
    """Prisma refuses a model that is defined twice, so one of the files is a draft or a variant."""
    models = [t for t in schema_of(project).tables if t.source in TOOLS and t.path and t.stored_as]
    folders = [history.folder for history in histories(project) if history.tool == "Prisma"]
    rivals: dict[tuple[str, str], list[tuple[int, bool, str]]] = {}
    for model in (model for model in models if model.source == "Prisma"):
        near, folder = max(((nearness(f, model.path), f) for f in folders), default=(0, ""))
        rank = near, name_of(model.path) == "schema.prisma", model.path
        rivals.setdefault((folder, model.name), []).append(rank)
    unused = {rank[2] for ranks in rivals.values() for rank in ranks if rank[:2] < max(ranks)[:2]}
    return tuple(model for model in models if model.path not in unused)


def models_of(project: Project, history: History, table: Name) -> list[Table]:
    """Of several schemas with this table, the nearest, unless a nearer history has it too."""
    models = [model for model in live_models(project) if model.stored_as == table.name]
    nearest = max((nearness(model.path, history.folder) for model in models), default=0)
    others = [
        other
        for other in (histories(project) if models else ())
        if other.folder != history.folder and layout_of(project, other).has(table.name)
    ]
    return [
        model
        for model in models
        if nearness(model.path, history.folder) == nearest
        and all(_claim(other, model) < _claim(history, model) for other in others)
        and (model.is_managed or model.source != "Prisma")
    ]


def _claim(history: History, model: Table) -> tuple[bool, int]:
    return history.tool == TOOLS[model.source], nearness(model.path, history.folder)


def stored_fields(project: Project, model: Table) -> dict[str, str]:
    """The fields that its own table holds, by their columns. A parent's table holds the rest."""
    parents = [
        table
        for table in (schema_of(project).tables if model.parents else ())
        if table.name in model.parents and table.stored_as != model.stored_as
    ]
    inherited = {name for table in parents for name in table.fields}
    fields = {column.stored_as: column.name for column in model.columns if not column.is_ignored}
    fields |= {r.name: r.name for r in model.relations if r.is_implicit}
    return {column: name for column, name in fields.items() if column and name not in inherited}


def place_of(project: Project, model: Table, field: str = "") -> Location:
    """The line that declares the field or, where that is inherited, the model."""
    text, name = project.text(model.path).decode(), re.escape(model.name)
    start = re.search(
        rf"(?m)^[ \t]*(?:export\s+)?(?:(?:model|view|class|const)\s+)?{name}\s*[{{(:=]", text
    )
    offset = start.start() if start else 0
    end = re.compile(r"(?m)^(?:class|model|export|def)\b").search(text, start.end() if start else 0)
    declared = re.compile(rf"(?m)(?:^|[{{,])[ \t]*{re.escape(field)}(?=[ \t]*[:=]|[ \t]+[A-Z])")
    found = declared.search(text, offset, end.start() if end else len(text)) if field else None
    return Location.of_line(model.path, text.count("\n", 0, found.end() if found else offset) + 1)
