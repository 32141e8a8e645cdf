"""Express, Hono, Fastify, Koa, Flask, FastAPI and plain servers: routers mounted on routers."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import shapes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNCONFIRMED, UNGUARDED, Guards
from checkyourself.dataflow.shapes import written
from checkyourself.dataflow.state import Registration
from checkyourself.dataflow.values import REPLY, REQUEST, Router, Value
from checkyourself.frameworks import router_styles
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.router_styles import Hook, Mount, Route
from checkyourself.frameworks.serverless import edge_function
from checkyourself.frameworks.setup import registrations_in, setup_files
from checkyourself.libraries.routers import PYTHON
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex

_LOADS_BY_FOLDER = Keywords("readdir", "utoload", "importlib", "iter_modules", "glob", "pluggy")
_MAX_MOUNTS = 5000
_PARAMETER = Regex(r":(\w+)")

Part = Hook | Mount | Route


class _Tree(NamedTuple):
    project: Project
    parts: dict[Site, list[tuple[Part, Guards]]]
    entries: list[Entry]
    mounts: list[Site]


def files(project: Project) -> Iterator[str]:
    yield from setup_files(project)
    yield from _by_file(project)


def entries(project: Project, path: str) -> Iterator[Entry]:
    if path in setup_files(project):
        registrations_in(project, path)  # So that a file which nests too deeply is reported.
    yield from _in_file(project, path)


@fact
def _in_file(project: Project, path: str) -> tuple[Entry, ...]:
    return _by_file(project).get(path, ())


@fact
def _by_file(project: Project) -> dict[str, tuple[Entry, ...]]:
    tree, routers = _Tree(project, {}, [], []), {}
    for one in _registrations(project):
        if one.verb == "serve":
            tree.entries.append(_server(one))
            continue
        routers[one.router.site] = one.router
        parts = router_styles.parts_of(project, one)
        tree.parts.setdefault(one.router.site, []).extend((part, one.guards) for part in parts)
    mounted = {
        p.router.site for parts in tree.parts.values() for p, _ in parts if isinstance(p, Mount)
    }
    apps = [site for site in routers if site.name == "app"]
    for site, router in routers.items():
        if site not in mounted and (
            site.name != "part" or not apps or _may_be_mounted(project, site.path)
        ):
            _descend(
                tree,
                router,
                "",
                [],
                UNGUARDED if site.name == "app" or not apps else UNCONFIRMED,
                (),
            )
    grouped: dict[str, dict[object, Entry]] = {}
    for entry in tree.entries:  # Two routes to one handler through the same middleware are one.
        same = entry.site, entry.method, tuple(layer.function for layer in entry.layers)
        grouped.setdefault(entry.site.path, {}).setdefault(same, entry)
    return {path: tuple(found.values()) for path, found in grouped.items()}


def _registrations(project: Project) -> list[Registration]:
    """Each one once. The file that makes a router knows the order of its middleware best."""
    found: list[tuple[bool, Registration]] = []
    for path in setup_files(project):
        try:
            found += (
                (one.router.site.path != path, one) for one in registrations_in(project, path)
            )
        except RecursionError:
            continue
    placed = {one.site for _, one in found if one.router.site.name != "parameter"}
    unique: dict[tuple[Site, Site, tuple[str, ...]], Registration] = {}
    for _, one in sorted(found, key=lambda pair: pair[0]):
        if one.router.site.name != "parameter" or one.site not in placed:
            unique.setdefault(
                (
                    one.router.site,
                    one.site,
                    tuple(written(a) or shapes.name_of(a) for a in one.arguments),
                ),
                one,
            )
    return list(unique.values())


def _may_be_mounted(project: Project, path: str) -> bool:
    """A router that nothing mounts is not shipped, unless the mounting could not be followed."""
    stem = name_of(path).rpartition(".")[0].encode()
    others = (other for other in setup_files(project) if other != path)
    return any(project.contains(t, _LOADS_BY_FOLDER) or stem in project.text(t) for t in others)


def _server(one: Registration) -> Entry:
    route, site = edge_function(one.site.path), one.site._replace(end=one.site.start)
    last = Layer(handle, one.arguments[0], site, (REQUEST, REPLY))
    return Entry("Supabase" if route else "server", "", route or "/", site, (last,), one.guards)


def _descend(
    tree: _Tree,
    router: Router,
    prefix: str,
    hooks: list[Hook],
    guards: Guards,
    above: tuple[Site, ...],
) -> None:
    """`hooks` grows as middleware is met. In Express it stays in force after a router ends."""
    if router.site in above or len(tree.mounts) > _MAX_MOUNTS:
        return
    tree.mounts.append(router.site)
    prefix = _joined(prefix, router_styles.own_prefix(router))
    hooks += router_styles.own_hooks(router)
    parts = tree.parts.get(router.site, [])
    if router.framework in (*PYTHON, "Fastify"):
        parts = sorted(parts, key=lambda pair: not isinstance(pair[0], Hook))
    callbacks = [part for part, _ in parts if isinstance(part, Hook) and part.parameter]
    for part, condition in parts:
        if part in callbacks:
            continue
        path = _joined(prefix, part.path)
        called = [hook._replace(path=path) for hook in _called_for(part, router, callbacks)]
        if isinstance(part, Hook):
            hooks += (hook._replace(methods=part.methods) for hook in called)
            hooks.append(
                part._replace(path=path if part.path or router.framework != "Flask" else "")
            )
        elif isinstance(part, Mount):
            hooks += called
            inner = hooks if router.framework in ("Express", "Hono") else [*hooks, *part.hooks]
            _descend(tree, part.router, path, inner, guards.plus(condition), (*above, router.site))
        else:
            route = (
                edge_function(part.site.path) + path if not path.startswith("/functions") else path
            )
            before = [
                hook
                for hook in hooks
                if _applies(hook.path, path) and (not hook.methods or part.method in hook.methods)
            ]
            layers = router_styles.layers(router.framework, [*before, *called], part, path)
            site = part.site._replace(end=part.site.start)
            tree.entries.append(
                Entry(
                    router.framework,
                    part.method,
                    route or "/",
                    site,
                    layers,
                    guards.plus(condition),
                )
            )


def _called_for(part: Part, router: Value, callbacks: list[Hook]) -> list[Hook]:
    """The `router.param` callbacks that its path sets off, wherever they were registered."""
    names = _PARAMETER.findall(_joined(router_styles.own_prefix(router), part.path))
    return [hook for name in names for hook in callbacks if hook.parameter == name]


def _joined(prefix: str, path: str) -> str:
    return "/".join((prefix, path.strip("/"))).rstrip("/")


def _applies(prefix: str, route: str) -> bool:
    wanted, actual = prefix.partition("*")[0].split("/"), route.split("/")
    if "*" in prefix and wanted[-1]:
        return route.startswith(prefix.partition("*")[0])
    pairs = zip(filter(None, wanted), (*filter(None, actual), *[""] * len(wanted)), strict=False)
    return all(a == b or "\0" in a or (a.startswith(":") and b) for a, b in pairs)
