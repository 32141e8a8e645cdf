"""Next.js: route handlers, API pages and server actions."""

from collections.abc import Iterable, Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import name_of
from checkyourself.dataflow.sources import ARGUMENT
from checkyourself.dataflow.values import REPLY, REQUEST, Closure, Function, Value
from checkyourself.frameworks import next_middleware
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.exports import HTTP_METHODS, exported, scripts_matching, url_of
from checkyourself.languages.files import shipped
from checkyourself.languages.javascript.expressions import FUNCTIONS
from checkyourself.languages.lowered import module_at
from checkyourself.languages.syntax import ancestors, parse
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_ROUTE = Regex(r"^((?:.*?/)??)app/((?:[^_/][^/]*/)*)route\.\w+$")
_API_PAGE = Regex(r"^((?:.*?/)??)pages/(api/.*)\.(?:[jt]sx?)$")
USE_SERVER = Keywords('"use server"', "'use server'")


def files(project: Project) -> Iterator[str]:
    yield from scripts_matching(project, _ROUTE)
    yield from scripts_matching(project, _API_PAGE)
    yield from shipped(project, project.containing(USE_SERVER, SCRIPT))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _ROUTE.search(path):
        yield from _routes(project, path, found[1], url_of(found[2]), HTTP_METHODS)
    elif found := _API_PAGE.search(path):
        yield from _routes(project, path, found[1], url_of(found[2]), ("default",))
    elif module_at(project, path).directive == "use server":
        yield from _actions(project, path, exported(project, path))
    elif project.contains(path, USE_SERVER):
        yield from _actions(project, path, _inline_actions(project, path))


def _routes(
    project: Project, path: str, root: str, route: str, wanted: tuple[str, ...]
) -> Iterator[Entry]:
    for name, function, site in exported(project, path, *wanted):
        method, second = ("", REPLY) if name == "default" else (name, REQUEST)
        before, cause = next_middleware.layers(project, root, route, method)
        last = Layer(handle, function, site, (REQUEST, second))
        yield Entry("Next.js", method, route, site, (*before, last), cause=cause)


def _inline_actions(project: Project, path: str) -> Iterator[tuple[str, Value, Site]]:
    """Functions that start with the directive. The checks of the page around one do not run."""
    source = parse(project, path)
    for directive in source.nodes_at(USE_SERVER.words) if source else ():
        node = next((n for n in ancestors(directive) if n.type in FUNCTIONS), None)
        if source and node and node.parent:
            named = node.child_by_field_name("name") or node.parent.child_by_field_name("name")
            site = Site(
                path, node.start_byte, node.end_byte, source.text_of(named) if named else "inline"
            )
            yield (
                site.name,
                Function(site.name, Closure(site)),
                site._replace(end=site.start),
            )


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
