"""Whether a file ships to the browser, found by walking its importers back to an entry."""

import re
from collections.abc import Iterator

from checkyourself.access.browser.importers import Edge, importers_of
from checkyourself.access.browser.server_parts import directive_of, is_server_only, is_server_part
from checkyourself.frameworks.pages import Side, entry_side
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.specifiers import without_comments
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import COMPONENT, suffix_of

# A file, and whether it has to run in the browser or only be part of a page.
_Step = tuple[str, bool]


@fact
def ships_to_browser(project: Project, path: str) -> bool:
    """Whether any of the file's code is sent to visitors. Code that nothing loads is not."""
    return _reaches_entry(project, (path, True))


def runs_in_browser(project: Project, path: str, offset: int) -> bool:
    """Like `ships_to_browser`, for one place: a page's loader stays on the server."""
    return ships_to_browser(project, path) and not is_server_part(project, path, offset)


@fact
def is_in_interface(project: Project, path: str) -> bool:
    """Whether a page uses the file, in the browser or while it is rendered on the server."""
    return _reaches_entry(project, (path, False))


def _reaches_entry(project: Project, first: _Step) -> bool:
    pending, seen = [first], {first}
    while pending:
        path, in_browser = pending.pop()
        if not is_shipped(project, path) or (in_browser and is_server_only(project, path)):
            continue
        in_browser = in_browser and directive_of(project, path) != "client"
        side = entry_side(project, path)
        if side is Side.BROWSER or (side and not in_browser):
            return True
        steps = [step for step in _steps_back(project, path, in_browser) if step not in seen]
        seen.update(steps)
        pending += steps
    return False


@fact
def _steps_back(project: Project, path: str, in_browser: bool) -> tuple[_Step, ...]:
    return tuple(dict.fromkeys(_importing_steps(project, path, in_browser)))


def _importing_steps(project: Project, path: str, in_browser: bool) -> Iterator[_Step]:
    for edge in importers_of(project, path):
        if not in_browser:
            if _uses(project, path, edge):
                yield edge.importer, False
        elif suffix_of(edge.importer) == ".astro":
            if _astro_sends(project, edge):
                yield edge.importer, False
        elif any(
            not is_server_part(project, edge.importer, at) for at in _uses(project, path, edge)
        ):
            yield edge.importer, True


def _uses(project: Project, path: str, edge: Edge) -> list[int]:
    """Where the importer uses a value of the file. Compilers drop an import with no such use."""
    importer, statement = edge
    # A template may spell a component's name in another way.
    if not statement.names or suffix_of(importer) in COMPONENT:
        return [statement.start]
    target, code = project.text(path), _code_of(project, importer)
    return [
        at
        for exported, local in statement.names
        if not _is_type(target, exported.encode())
        for at in _places_of(code, local.encode())
        if not statement.start <= at < statement.end
    ]


@fact
def _code_of(project: Project, path: str) -> bytes:
    return without_comments(project.text(path))


def _is_type(module: bytes, name: bytes) -> bool:
    def declares(*keywords: bytes) -> bool:
        return any(_places_of(module, b"%s %s" % (keyword, name)) for keyword in keywords)

    return declares(b"export type", b"export interface") and not declares(b"const", b"function")


def _places_of(code: bytes, name: bytes) -> list[int]:
    places, at = [], code.find(name)
    while at >= 0:
        end = at + len(name)
        if not code[at - 1 : at].isalnum() and not code[end : end + 1].isalnum():
            places.append(at)
        at = code.find(name, end)
    return places


def _astro_sends(project: Project, edge: Edge) -> bool:
    """Astro ships what a script tag imports, and a component with a `client:` directive."""
    importer, statement = edge
    tags = (
        rb"<%s\b[^<]{0,2000}?\sclient:" % re.escape(local.encode()) for _, local in statement.names
    )
    return not is_server_part(project, importer, statement.start) or any(
        re.search(tag, project.text(importer)) for tag in tags
    )
