"""TanStack Start's server routes, and the middleware that it runs for the whole app."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, items_of, object_of, primary
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Function,
    Native,
    Object,
    Procedure,
    Value,
)
from checkyourself.frameworks.chain import Entry, Layer, serving, until_next
from checkyourself.frameworks.exports import HTTP_METHODS
from checkyourself.frameworks.search import Found, find, scope_at, search, site_in
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_ROUTES = Keywords("createFileRoute", "createRootRoute", "ServerFileRoute", "APIFileRoute")
_MAKES_ROUTE = Regex(rb"\b(create(?:Server|API)?FileRoute|createRootRoute\w*)[(<]")
_SERVES = Keywords("server:", "ServerFileRoute", "APIFileRoute")
_START = Keywords("createStart(")
_APP_WIDE = Regex(rb"\b(requestMiddleware|functionMiddleware)\b")
_PATHLESS = Regex(r"/(?:_[^/]*|\([^/]*\))|_(?=/|$)")


def files(project: Project) -> Iterator[str]:
    routes = project.containing(_ROUTES, SCRIPT)
    return shipped(project, (path for path in routes if project.contains(path, _SERVES)))


def entries(project: Project, path: str) -> Iterator[Entry]:
    for name, server, site in _servers(project, path):
        before = (*app_wide(project, path), *_inherited(project, path, name))
        for method, handler in _handlers(project, server, site):
            own = _layers(handler.field("middleware"), site)
            function = primary(handler.field("handler") or handler)
            is_here = isinstance(function, Function) and function.closure.site.path == path
            place = function.closure.site if isinstance(function, Function) and is_here else site
            place = place._replace(end=place.start, name=method)
            last = Layer(serving(function), function, place, (REQUEST,))
            route = _PATHLESS.sub("", name).rstrip("/") or "/"
            shown = method if method in HTTP_METHODS else ""
            yield Entry("TanStack Start", shown, route, place, (*before, *own, last))


@fact
def app_wide(project: Project, near: str, for_functions: bool = False) -> tuple[Layer, ...]:
    """What `createStart` lists, in the app that holds a file."""
    wanted = ("requestMiddleware", "functionMiddleware")[: 1 + for_functions]
    return tuple(
        layer
        for name in wanted
        for found in search(project, _START, SCRIPT, _APP_WIDE)
        if found.node.op is Op.FIELD and found.node.text == name
        if near.startswith(found.path.rpartition("/")[0])
        for layer in _layers(scope_at(project, found).evaluate(found.node.parts[0]), found.site)
    )


@fact
def _servers(project: Project, path: str) -> tuple[tuple[str, Value, Site], ...]:
    """Each route's id, and what it declares for the server."""
    return tuple(
        (_id_of(found), server, site)
        for found in find(project, path, _MAKES_ROUTE)
        if found.call
        for server, site in _declared(project, found)
    )


def _id_of(found: Found) -> str:
    given = found.call.parts[1:] if found.call else ()
    return given[0].text if given and given[0].op is Op.TEXT else ""


def _declared(project: Project, found: Found) -> Iterator[tuple[Value, Site]]:
    """Earlier versions take the handlers themselves, after a call of `middleware` or alone."""
    interp = scope_at(project, found)
    middleware: Value = UNKNOWN
    for call in (one for one in reversed(found.inside(Op.CALL)) if one.parts[1:]):
        given = call.parts[1]
        if found.node.text.startswith(("createFile", "createRoot")):
            fields = given.parts if given.op is Op.OBJECT else ()
            for field in (one for one in fields if one.op is Op.FIELD and one.text == "server"):
                yield primary(interp.evaluate(field.parts[0])), site_in(found.path, field)
        elif call.parts[0].text == "middleware":
            middleware = interp.evaluate(given)
        elif call is not found.call:
            declared = ("middleware", middleware), ("handlers", interp.evaluate(given))
            yield object_of(declared), site_in(found.path, given)


def _handlers(project: Project, server: Value, site: Site) -> Iterator[tuple[str, Value]]:
    handlers = primary(server.field("handlers") or UNKNOWN)
    if isinstance(handlers, Function):
        tools = object_of((("createHandlers", Native("createHandlers", _as_given)),))
        handlers = primary(program_of(project).start(site.path).call(handlers, (tools,), site))
    if not isinstance(handlers, Object) and server.field("handlers"):
        yield "", handlers
    wanted = (*HTTP_METHODS, "ANY")
    yield from ((name, primary(one)) for name, one in fields_in(handlers) if name in wanted)


def _as_given(call: Call) -> Value:
    return call.argument(0)


def _inherited(project: Project, path: str, name: str) -> Iterator[Layer]:
    """The middleware of a route, after that of each route that it is nested in."""
    folder = path[: path.rfind("routes/")]
    around = (
        (other, server, site)
        for file in files(project)
        if file.startswith(folder)
        for other, server, site in _servers(project, file)
        if (other == name and file == path) or name.startswith(f"{other}/")
    )
    for _, server, site in sorted(around, key=lambda route: len(route[0])):
        yield from _layers(server.field("middleware"), site)


def _layers(listed: Value | None, site: Site) -> Iterator[Layer]:
    for item in map(primary, items_of(listed)):
        for function in item.layers if isinstance(item, Procedure) else (item,):
            yield Layer(until_next, function, site, (REQUEST,))
