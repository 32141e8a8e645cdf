"""Whose uses count: those of the code that production runs, now and from here on."""

from checkyourself.database.files import SQL
from checkyourself.database.histories import is_dated, may_be_migration
from checkyourself.database.tools import migration_at
from checkyourself.languages.files import file_info
from checkyourself.languages.importers import importers_of
from checkyourself.project.conventions import is_routed
from checkyourself.project.facts import Project
from checkyourself.project.purposes import is_named_as_tooling


def is_running(project: Project, path: str) -> bool:
    """A migration of data speaks of the schema of its own day, even where a runner imports it."""
    is_history = is_dated(path) or (
        migration_at(project, path)
        if path.lower().endswith(SQL)
        else may_be_migration(project, path)
    )
    return not is_history and file_info(project, path).is_shipped


def is_script(project: Project, path: str) -> bool:
    """Whether it is named as one that developers run, and only others of that kind import it."""
    reached = [path]
    for each in reached:
        if not is_named_as_tooling(each) or is_routed(project, each):
            return False
        if not file_info(project, each).is_tooling:
            users = (importer for importer, _ in importers_of(project, each))
            reached += {p for p in users if p not in reached and file_info(project, p).is_shipped}
    return True
