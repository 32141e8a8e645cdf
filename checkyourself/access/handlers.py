"""Every request handler of a project, by the file that declares it."""

from collections.abc import Iterator

from checkyourself.access.follow import follow
from checkyourself.access.handler import Handler
from checkyourself.frameworks import django, file_routes, nest, nextjs, routers, serverless, trpc
from checkyourself.project.facts import Project, fact

_ADAPTERS = (nextjs, file_routes, serverless, routers, trpc, nest, django)


@fact
def _adapters_by_file(project: Project) -> dict[str, tuple[int, ...]]:
    found: dict[str, dict[int, None]] = {}
    for number, adapter in enumerate(_ADAPTERS):
        for path in adapter.files(project):
            found.setdefault(path, {})[number] = None
    return {path: tuple(found[path]) for path in sorted(found)}


@fact
def _adapters_of(project: Project, path: str) -> tuple[int, ...]:
    return _adapters_by_file(project).get(path, ())


def entry_files(project: Project) -> tuple[str, ...]:
    """The files that may declare handlers."""
    return tuple(_adapters_by_file(project))


@fact
def handlers_in(project: Project, path: str) -> tuple[Handler, ...]:
    """Raises RecursionError if the code nests too deeply to follow."""
    entries = (
        e
        for number in _adapters_of(project, path)
        for e in _ADAPTERS[number].entries(project, path)
    )
    return tuple(follow(project, entry) for entry in entries)


def all_handlers(project: Project) -> Iterator[Handler]:
    """Those of every file that could be followed."""
    for path in entry_files(project):
        try:
            yield from handlers_in(project, path)
        except RecursionError:
            continue
