"""Next.js: route handlers, API pages and server actions."""

from collections.abc import Iterable, Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import choices, name_of
from checkyourself.dataflow.sources import ARGUMENT
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import REPLY, REQUEST, UNKNOWN, Closure, Function, Value
from checkyourself.frameworks import next_middleware
from checkyourself.frameworks.chain import Entry, Layer, handle, serving
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    exported,
    scripts_matching,
    served,
    url_of,
)
from checkyourself.frameworks.search import find
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.libraries import responses
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, folder_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

_ROUTE = Regex(r"^((?:.*?/)??)app/((?:[^_/][^/]*/)*)route\.\w+$")
_API_PAGE = Regex(r"^((?:.*?/)??)pages/(api/.*)\.(?:[jt]sx?)$")
_PAGE = Regex(r"^((?:.*?/)??)app/((?:[^_/][^/]*/)*)page\.[jt]sx?$")
_OLD_PAGE = Regex(r"^((?:.*?/)??)pages/(.*)\.[jt]sx?$")
_SERVER_PROPS = Keywords("getServerSideProps")
_DIRECTIVE = Regex(rb"[\"'](use server)[\"']")
USE_SERVER = Keywords('"use server"', "'use server'")


def files(project: Project) -> Iterator[str]:
    yield from scripts_matching(project, _ROUTE)
    yield from scripts_matching(project, _API_PAGE)
    yield from (path for path in scripts_matching(project, _PAGE) if _is_server_page(project, path))
    yield from (
        p for p in scripts_matching(project, _OLD_PAGE) if project.contains(p, _SERVER_PROPS)
    )
    yield from shipped(project, project.containing(USE_SERVER, SCRIPT))


def _is_server_page(project: Project, path: str) -> bool:
    is_next = "next" in dependencies_in(project, folder_of(path))
    return is_next and module_at(project, path).directive != "use client"


def entries(project: Project, path: str) -> Iterator[Entry]:
    if (found := _PAGE.search(path)) and _is_server_page(project, path):
        yield from _pages(project, path, found[1], url_of(found[2]), "default")
    elif (found := _OLD_PAGE.search(path)) and project.contains(path, _SERVER_PROPS):
        yield from _pages(project, path, found[1], url_of(found[2]), "getServerSideProps")
    if found := _ROUTE.search(path):
        yield from _routes(project, path, found[1], url_of(found[2]), HTTP_METHODS)
    elif found := _API_PAGE.search(path):
        yield from _routes(project, path, found[1], url_of(found[2]), ("default",))
    elif module_at(project, path).directive == "use server" and not _PAGE.search(path):
        yield from _actions(project, path, exported(project, path))
    elif project.contains(path, USE_SERVER):
        yield from _actions(project, path, _inline_actions(project, path))


def _routes(
    project: Project, path: str, root: str, route: str, wanted: tuple[str, ...]
) -> Iterator[Entry]:
    for name, function, site in served(project, path, *wanted):
        method, second = ("", REPLY) if name == "default" else (name, REQUEST)
        before, cause = next_middleware.layers(project, root, route, method)
        last = Layer(serving(function), function, site, (REQUEST, second))
        yield Entry("Next.js", method, route, site, (*before, last), cause=cause)


def before_route(project: Project, path: str) -> tuple[Layer, ...]:
    """The middleware before a file, if it is a route, as one that serves procedures may be."""
    found = _ROUTE.search(path) or _API_PAGE.search(path)
    return next_middleware.layers(project, found[1], url_of(found[2]), "")[0] if found else ()


def _pages(project: Project, path: str, root: str, route: str, name: str) -> Iterator[Entry]:
    """A layout is no layer of a page: a request can ask for the page's part alone."""
    for _, function, site in exported(project, path, name):
        before, cause = next_middleware.layers(project, root, route, "GET")
        last = Layer(_render if name == "default" else handle, function, site, (REQUEST,))
        yield Entry("Next.js page", "GET", route, site, (*before, last), cause=cause)


def _render(interp: Interpreter, layer: Layer) -> Value:
    """A component may show little of what it is given, as a template may."""
    value, returned = interp.call(layer.function, layer.arguments, layer.site), interp.guards
    for shown in choices(value):
        interp.guards = returned.plus(shown.given)
        responses.note_body(interp, shown, layer.site, "page")
    interp.guards = returned
    return UNKNOWN


def _inline_actions(project: Project, path: str) -> Iterator[tuple[str, Value, Site]]:
    """Functions that start with the directive. The checks of the page around one do not run."""
    for directive in find(project, path, _DIRECTIVE):
        for node in directive.inside(Op.FUNCTION)[-1:]:
            position = directive.above.index(node)
            holder = directive.above[position - 1] if position else node
            name = node.text or (holder.parts[0].text if holder.op is Op.DECLARE else "inline")
            site = Site(path, node.start, node.end, name)
            yield name, Function(name, Closure(site)), site._replace(end=site.start)


def _actions(
    project: Project, path: str, found: Iterable[tuple[str, Value, Site]]
) -> Iterator[Entry]:
    for name, function, site in found:
        last = Layer(handle, function, site, (ARGUMENT,) * 8)
        before = next_middleware.for_actions(project, path)
        yield Entry(
            "server action",
            "",
            name_of(function) if name == "default" else name,
            site,
            (*before, last),
        )
