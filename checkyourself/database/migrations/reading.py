"""The steps of each migration in a history, whichever tool runs it."""

from collections.abc import Iterator

from checkyourself.database.files import SQL
from checkyourself.database.histories import History
from checkyourself.database.migrations.alembic import alembic_steps
from checkyourself.database.migrations.django import django_steps
from checkyourself.database.migrations.sql import steps_of_script
from checkyourself.database.migrations.steps import Do, Step
from checkyourself.database.operations import forward_statements
from checkyourself.database.tools import forward_sql
from checkyourself.languages.syntax import parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

# How dbmate, goose and sql-migrate are told to run a file outside a transaction.
_NO_TRANSACTION = Regex(r"(?i)transaction:\s*false|\bno[ _-]?transaction\b")
_IN_TRANSACTION = Regex(r"(?im)^--\s*(?:migrate:|\+(?:goose|migrate) +)up\b")


@fact
def steps_by_file(project: Project, history: History) -> dict[str, tuple[Step, ...]]:
    if history.tool == "Django":
        found = django_steps(project, history.files).items()
        return {path: tuple(s._replace(path=path) for s in steps) for path, steps in found}
    return {path: steps_in(project, path, history.tool) for path in history.files}


@fact
def steps_in(project: Project, path: str, tool: str) -> tuple[Step, ...]:
    try:
        return tuple(step._replace(path=path) for step in _steps(project, path, tool))
    except RecursionError:
        return (Step(Do.OPAQUE, text=project.text(path).decode(), path=path, line=1),)


def _steps(project: Project, path: str, tool: str) -> Iterator[Step]:
    if path.lower().endswith(SQL):
        text = forward_sql(project, path)
        is_wrapped = bool(_IN_TRANSACTION.search(text)) and not _NO_TRANSACTION.search(text)
        yield from steps_of_script(text, in_transaction=is_wrapped or tool == "Drizzle")
    elif tool == "Alembic":
        yield from alembic_steps(project, path)
    elif source := parse(project, path):
        for line, sql in forward_statements(source):
            yield from steps_of_script(sql, line)
