"""Every request handler of a project, by the file that declares it."""

from collections.abc import Iterator

from checkyourself.access.follow import follow
from checkyourself.access.handler import Handler
from checkyourself.frameworks import catalogue
from checkyourself.project.facts import Project, kept_fact


def entry_files(project: Project) -> tuple[str, ...]:
    """The files that may declare handlers."""
    return catalogue.entry_files(project)


@kept_fact
def handlers_in(project: Project, path: str) -> tuple[Handler, ...]:
    """Raises RecursionError if the code nests too deeply to follow."""
    return tuple(follow(project, entry) for entry in catalogue.entries_in(project, path))


def all_handlers(project: Project) -> Iterator[Handler]:
    """Those of every file that could be followed."""
    for path in entry_files(project):
        try:
            yield from handlers_in(project, path)
        except RecursionError:
            continue
