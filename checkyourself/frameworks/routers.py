"""The entry points of every framework whose routes are registered on a router."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNCONFIRMED, UNGUARDED
from checkyourself.dataflow.shapes import name_of, written
from checkyourself.dataflow.state import Registration
from checkyourself.dataflow.values import REPLY, External
from checkyourself.frameworks import (
    convex,
    express,
    fastapi,
    fastify,
    flask,
    hono,
    koa,
    sockets,
    supabase,
)
from checkyourself.frameworks.chain import Entry, Layer, by_file, is_handler, serving
from checkyourself.frameworks.routing import census, paths
from checkyourself.frameworks.routing.parts import Hook, Mount, is_gateway, is_lost
from checkyourself.frameworks.routing.setup import (
    is_reached,
    places_in,
    registrations,
    registrations_in,
    setup_files,
)
from checkyourself.frameworks.routing.tree import Descent, Node, Placed, nodes_of
from checkyourself.frameworks.search import Found
from checkyourself.languages.files import file_info
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import is_python
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact

_STYLES = {
    "Express": express.STYLE,
    "Hono": hono.STYLE,
    "Koa": koa.STYLE,
    "Fastify": fastify.STYLE,
    "FastAPI": fastapi.STYLE,
    "Flask": flask.STYLE,
    "Socket.IO": sockets.STYLE,
    "WebSocket": sockets.STYLE,
    "Convex": convex.STYLE,
}


class _Served(NamedTuple):
    entries: dict[str, tuple[Entry, ...]]
    # Each library's handler that serves procedures or resolvers, with the layers before it.
    gateways: tuple[tuple[str, tuple[Layer, ...]], ...]


def files(project: Project) -> Iterator[str]:
    yield from setup_files(project)
    yield from _served(project).entries


def entries(project: Project, path: str) -> Iterator[Entry]:
    if path in setup_files(project):
        registrations_in(project, path)  # So that a file which nests too deeply is reported.
    yield from _in_file(project, path)


def unreached(project: Project) -> Iterator[Site]:
    for found in _unreached(project):
        is_route = found.node.text in census.ADDS_ROUTE
        if is_route and not file_info(project, found.path).is_in_interface:
            yield found.site


def registered_paths(project: Project) -> list[tuple[str, str]] | None:
    """Each route's method and path. None if a server, a mount or a route was not followed.

    Middleware is taken to serve all of its path if no route lies there, or if it is a package's
    with a path of its own, such as `/api/auth`.
    """
    runs = registrations(project)
    servers = (one for run in runs for one in run.registrations if one.verb == "serve")
    nodes = nodes_of(program_of(project), runs, _STYLES)
    parts = [part for node in nodes.values() for part in node.parts()]
    if (
        any(isinstance(part, Mount) and part.router is None for part in parts)
        or any(isinstance(part, Hook) and _may_be_a_router(part) for part in parts)
        or not all(supabase.edge_function(server.site.path) for server in servers)
        or any(unreached(project))
    ):
        return None
    routes = [(one.route.method, one.path) for one in _placed(project)]
    scopes = {
        hook.scope.literal
        for hook in parts
        if isinstance(hook, Hook)
        if (isinstance(hook.function, External) and hook.scope.literal.count("/") > 1)
        or not any(hook.scope.literal in path.lower() for _, path in routes)
    }
    return [*routes, *(("", f"{scope}/*") for scope in sorted(scopes))]


def _may_be_a_router(hook: Hook) -> bool:
    loader = name_of(hook.function).partition(".")[0]
    return is_lost(hook.function) or loader in ("import", "require")


@fact
def before_gateway(project: Project, *libraries: str) -> tuple[Layer, ...]:
    """The middleware before a library's handler. If it is served in several ways, any may apply."""
    found = {
        layers
        for name, layers in _served(project).gateways
        if any(library in name.lower() for library in libraries)
    }
    ways = [layers for _, layers in _served(project).gateways if layers in found]
    if len(found) == 1:
        return ways[0]
    return tuple(dict.fromkeys(one._replace(is_certain=False) for way in ways for one in way))


@fact
def _unreached(project: Project) -> tuple[Found, ...]:
    places = places_in(one for run in registrations(project) for one in run.registrations)
    return tuple(
        found
        for path in census.candidate_files(project)
        for found in census.registrations_written(project, path)
        if not is_reached(found, places)
    )


@fact
def _in_file(project: Project, path: str) -> tuple[Entry, ...]:
    return _served(project).entries.get(path, ())


@fact
def _served(project: Project) -> _Served:
    runs = registrations(project)
    found = [_server(one) for run in runs for one in run.registrations if one.verb == "serve"]
    gateways = []
    for one in _placed(project):
        style, handler = _STYLES[one.router.framework], one.route.handler
        *before, last = style.layers(one.hooks, one.route, one.path, one.router)
        if is_gateway(handler):
            gateways.append((name_of(handler), tuple(before)))
        elif is_handler(handler) or is_lost(handler) or isinstance(handler, External):
            last = last if is_handler(handler) else last._replace(run=serving(handler))
            found.append(_entry(one, (*before, last)))
    return _Served(by_file(_distinct(found)), tuple(gateways))


def _placed(project: Project) -> Iterator[Placed]:
    """A router that nothing mounts is not served, unless the mounting could not be followed."""
    nodes = nodes_of(program_of(project), registrations(project), _STYLES)
    mounts = (part for node in nodes.values() for part in node.parts() if isinstance(part, Mount))
    mounted = {mount.router.identity for mount in mounts if mount.router}
    roots = [node for identity, node in nodes.items() if identity not in mounted]
    descents = [(root, Descent(nodes, _STYLES).run(root)) for root in roots]
    losers = [root for root, descent in descents if descent.has_lost_mount]
    has_app = any(node.router.site.name == "app" for node in nodes.values())
    for root, descent in descents:
        if root.router.site.name == "app":
            holders = (one for one in losers if one.router.framework == root.router.framework)
            is_stray = any(holders) or _has_unreached_mount(project, root)
            is_sure = root.is_served or descent.has_lost_mount or not is_stray
        elif has_app and not (losers or _may_be_mounted(project, root)):
            continue
        else:
            is_sure = not has_app
        doubt = UNGUARDED if is_sure else UNCONFIRMED
        yield from (one._replace(guards=one.guards.plus(doubt)) for one in descent.placed)


def _has_unreached_mount(project: Project, node: Node) -> bool:
    """Whether code in its language that was not followed may mount it."""
    return any(
        found.node.text in ("use", "route", "include_router", "register_blueprint")
        and not found.inside(Op.DECORATED)
        and is_python(found.path) == is_python(node.router.home)
        for found in _unreached(project)
    )


def _may_be_mounted(project: Project, node: Node) -> bool:
    router = node.router
    is_local = router.site.name == "parameter" or bool(router.trail)
    return (
        is_local or any(importers_of(project, router.home)) or _has_unreached_mount(project, node)
    )


def _entry(one: Placed, layers: tuple[Layer, ...]) -> Entry:
    site, framework, route = one.route.site, one.router.framework, paths.shown(one.path)
    if not route.startswith("/functions"):
        route = (supabase.edge_function(site.path) + route).rstrip("/") or "/"
    method = one.route.method
    if _STYLES[framework] is sockets.STYLE:
        method, route = "", route.removeprefix("/") if route.count("/") == 1 else route
    return Entry(framework, method, route, site._replace(end=site.start), layers, one.guards)


def _server(one: Registration) -> Entry:
    route, site = supabase.edge_function(one.site.path), one.site._replace(end=one.site.start)
    handler, path, method = one.arguments
    framework, route = "Supabase" if route else "server", route or written(path) or "/"
    layers = supabase.layers(handler, site, REPLY)
    return Entry(framework, written(method), route, site, layers, one.guards)


def _distinct(found: list[Entry]) -> Iterator[Entry]:
    """Two routes to one handler through the same middleware are one."""
    seen: set[object] = set()
    for entry in sorted(found, key=lambda entry: len(entry.guards)):
        same = {
            (entry.site, entry.method, *((one.function, one.is_certain) for one in entry.layers)),
            (entry.site, entry.method, entry.route, *(one.site for one in entry.layers)),
        }
        if seen.isdisjoint(same):
            yield entry
        seen |= same
