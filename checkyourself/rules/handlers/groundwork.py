"""Following handlers is most of a scan's work, so the engine shares it out or cuts it down."""

from collections.abc import Hashable

from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.access.reach import behaviour, reached_entries
from checkyourself.database.columns import all_columns, unique_names
from checkyourself.dataflow.relevance import sink_modules
from checkyourself.languages.lowered import syntax_error_in
from checkyourself.project.facts import Project
from checkyourself.project.stack import dependencies
from checkyourself.rules.checks import Groundwork
from checkyourself.rules.handlers.callers import actions_in_use


def _essence(project: Project, path: str) -> Hashable:
    handlers = tuple(map(behaviour, handlers_in(project, path)))
    return handlers, syntax_error_in(project, path) is None


def _context(project: Project) -> object:
    """All that the handler rules read of a project besides its handlers."""
    return (
        dependencies(project),
        all_columns(project),
        unique_names(project),
        actions_in_use(project),
        sink_modules(project),
    )


HANDLERS = Groundwork(
    (handlers_in, syntax_error_in), entry_files, reached_entries, _essence, _context
)
