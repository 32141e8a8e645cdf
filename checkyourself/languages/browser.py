"""Whether a file ships to the browser, found by walking its importers back to an entry."""

import re
from collections.abc import Iterator

from checkyourself.languages.edges import Edge
from checkyourself.languages.importers import importers_of, is_loaded
from checkyourself.languages.imports import imports_of, is_used, places_of_use
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.javascript.server_parts import (
    directive_of,
    is_server_only,
    is_server_part,
)
from checkyourself.languages.lowered import is_python
from checkyourself.languages.pages import entry_side
from checkyourself.project.conventions import Side, is_routed
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import TEMPLATE, Role, suffix_of
from checkyourself.project.roles import default_role

# A file, and whether it has to run in the browser or only be part of a page.
_Step = tuple[str, bool]


@fact
def ships_to_browser(project: Project, path: str) -> bool:
    """Whether any of the file's code is sent to visitors. Code that nothing loads is not."""
    return any(_is_entry(project, *step) for step in _steps_from(project, (path, True)))


def runs_in_browser(project: Project, path: str, offset: int) -> bool:
    """Like `ships_to_browser`, for one place: a page's loader stays on the server."""
    return ships_to_browser(project, path) and not is_server_part(project, path, offset)


@fact
def is_in_interface(project: Project, path: str) -> bool:
    """Whether a page uses the file, in the browser or while it is rendered on the server."""
    return any(_is_entry(project, *step) for step in _steps_from(project, (path, False)))


@fact
def is_client_code(project: Project, path: str) -> bool:
    """Like `ships_to_browser`, but a client component counts even before a page shows it."""
    waiting, seen = [path], {path}
    while waiting:
        if is_server_only(project, at := waiting.pop()):
            continue
        if directive_of(project, at) == "client":
            return True
        importers = {edge.importer for edge in importers_of(project, at)} - seen
        seen |= importers
        waiting += sorted(importers)
    return ships_to_browser(project, path)


def _is_entry(project: Project, path: str, in_browser: bool) -> bool:
    side = entry_side(project, path)
    return side is Side.BROWSER or (side is not None and not in_browser)


def _steps_from(project: Project, first: _Step) -> Iterator[_Step]:
    """Depth first, so that a file with hundreds of importers costs only one way to an entry."""
    path = first[0]
    is_shipped = default_role(project, path) is Role.SHIPPED or (
        is_routed if path.endswith(TEMPLATE) else is_loaded
    )(project, path)
    pending, seen = [iter((first,))] if is_shipped and not is_python(path) else [], set[_Step]()
    while pending:
        step = next(pending[-1], None)
        if step is None:
            pending.pop()
        elif step not in seen:
            seen.add(step)
            path, in_browser = step
            if not (in_browser and is_server_only(project, path)):
                in_browser = in_browser and directive_of(project, path) != "client"
                yield path, in_browser
                pending.append(_steps_back(project, path, in_browser))


def _steps_back(project: Project, path: str, in_browser: bool) -> Iterator[_Step]:
    for edge in importers_of(project, path):
        if not in_browser:
            if is_used(project, *edge):
                yield edge.importer, False
        elif suffix_of(edge.importer) == ".astro":
            if _astro_sends(project, edge):
                yield edge.importer, False
        elif _is_bundled(project, edge.importer, imports_of(project, edge.importer).index(edge[1])):
            yield edge.importer, True


@fact
def _is_bundled(project: Project, importer: str, number: int) -> bool:
    places = places_of_use(project, importer, imports_of(project, importer)[number])
    return any(not is_server_part(project, importer, at) for at in places)


def _astro_sends(project: Project, edge: Edge) -> bool:
    """Astro ships what a script tag imports, and a component with a `client:` directive."""
    importer, statement = edge
    tags = (
        rb"<%s\b[^<]{0,2000}?\sclient:" % re.escape(local.encode()) for _, local in statement.names
    )
    return not is_server_part(project, importer, statement.start) or any(
        re.search(tag, without_comments(project.text(importer))) for tag in tags
    )
