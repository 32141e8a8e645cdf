"""SvelteKit, React Router and Remix, Nuxt and Astro, where a file's path is its route."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import fields_in, items_of, object_of, text
from checkyourself.dataflow.values import NEXT, REQUEST, External, Function, Value, replace
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    handle,
    is_handler,
    request_to,
    unless_answered,
    until_next,
)
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    exported,
    script_at,
    scripts_matching,
    site_of,
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, folder_of, folders_above
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

_SVELTE = Regex(r"^(.*?)routes/((?:.*/)?)\+(server|page\.server|layout\.server)\.[jt]s$")
_REMIX = Regex(r"(?:^|/)app/routes/(.*)\.[jt]sx?$")
_NUXT = Regex(r"^((?:.*/)?)server/(api/.*?|routes/.*?)(?:\.(get|post|put|patch|delete))?\.[jt]s$")
_NUXT_MIDDLEWARE = Regex(r"(?:^|/)server/middleware/")
_ASTRO = Regex(r"^((?:.*/)?)src/pages/(.*)\.[jt]s$")
_LOADS = Keywords("function loader", "const loader", "function action", "const action")
ROUTE_MIDDLEWARE = Keywords("export const middleware:", "export const middleware = [")
_LAYOUT = Regex(r"(?:/(?:_?layout|route))?\.\w+$")
_EVENT_HANDLER = Keywords("ventHandler(")


def files(project: Project) -> Iterator[str]:
    yield from scripts_matching(project, _SVELTE)
    yield from (p for p in scripts_matching(project, _REMIX) if project.contains(p, _LOADS))
    yield from (p for p in scripts_matching(project, _NUXT) if project.contains(p, _EVENT_HANDLER))
    yield from (p for p in scripts_matching(project, _ASTRO) if is_astro(project, p))


def is_astro(project: Project, path: str) -> bool:
    return "astro" in dependencies_in(project, folder_of(path))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _SVELTE.search(path):
        yield from _svelte(project, path, *found.groups())
    elif found := _REMIX.search(path):
        yield from _remix(project, path, found[1])
    elif (found := _NUXT.search(path)) and project.contains(path, _EVENT_HANDLER):
        yield from _nuxt(
            project, path, found[1], url_of(found[2].removeprefix("routes/")), found[3] or ""
        )
    elif found := _ASTRO.search(path):
        route = url_of(found[2])
        for method, function, site in exported(project, path, *HTTP_METHODS):
            hooks = _hooks(
                project, f"{found[1]}src/middleware", "onRequest", request_to(route, method)
            )
            yield Entry(
                "Astro", method, route, site, (*hooks, Layer(handle, function, site, (REQUEST,)))
            )


def _hooks(project: Project, stem: str, name: str, request: Value) -> list[Layer]:
    """One function, or those given to `sequence`."""
    path = script_at(project, stem) or script_at(project, f"{stem}/index")
    hook = export_of(project, path, name) if path else None
    if path is None or hook is None:
        return []
    hooks = (
        hook.arguments if isinstance(hook, External) and hook.name.endswith("sequence") else (hook,)
    )
    return [Layer(until_next, one, site_of(project, path, name), (request, NEXT)) for one in hooks]


def _svelte(project: Project, path: str, root: str, folders: str, kind: str) -> Iterator[Entry]:
    route = url_of(folders)
    handlers = [
        ("GET" if name == "load" else name, route, function, site)
        for name, function, site in exported(project, path, "load", *HTTP_METHODS)
    ]
    for name, function in fields_in(export_of(project, path, "actions")):
        site = (
            function.closure.site
            if isinstance(function, Function) and function.closure.site.path == path
            else site_of(project, path, "actions")
        )
        handlers.append(
            ("POST", route if name == "default" else f"{route}?/{name}", function, site)
        )
    for method, address, function, site in handlers:
        folder = object_of((("id", text("/" + folders.rstrip("/"))),))
        request = request_to(route, method)
        request = replace(request, fields=(*request.fields, ("route", folder)))
        layers = _hooks(project, f"{root}hooks.server", "handle", request)
        if site.name == "load" and kind == "page.server":
            layers += _layouts(project, path)
        if is_handler(function):
            yield Entry(
                "SvelteKit",
                method,
                address,
                site,
                (*layers, Layer(handle, function, site, (REQUEST,))),
            )


def _layouts(project: Project, path: str) -> Iterator[Layer]:
    """A layout's redirect keeps a page from being shown. It does not run for actions."""
    for folder in reversed(folders_above(path)):
        if layout := script_at(project, f"{folder}+layout.server"):
            for _, function, site in exported(project, layout, "load"):
                yield Layer(unless_answered, function, site, (REQUEST,))


def _remix(project: Project, path: str, name: str) -> Iterator[Entry]:
    segments = Regex(r"[/.]").split(name.replace("+", "").removesuffix("/route"))
    route = url_of("/".join(s.rstrip("_") for s in segments if not s.startswith("_")))
    for export, function, site in exported(project, path, "loader", "action"):
        method = "GET" if export == "loader" else "POST"
        own = _route_middleware(project, path)
        layers = (
            *(Layer(unless_answered, one, site, (REQUEST, NEXT)) for one in own),
            Layer(handle, function, site, (REQUEST,)),
        )
        yield Entry("React Router", method, route, site, layers)


def _route_middleware(project: Project, path: str) -> Iterator[Value]:
    """Unlike a layout's loader, its middleware runs for every route inside it."""
    root = path[: path.index("app/routes/")] + "app/root"
    for file in project.containing(ROUTE_MIDDLEWARE, SCRIPT):
        stem = _LAYOUT.sub("", file)
        if file == path or stem == root or path.startswith((f"{stem}.", f"{stem}/")):
            yield from items_of(export_of(project, file, "middleware"))


def _nuxt(project: Project, path: str, root: str, route: str, method: str) -> Iterator[Entry]:
    request = request_to(route, method.upper())
    before = [
        Layer(unless_answered, function, site, (request,))
        for file in scripts_matching(project, _NUXT_MIDDLEWARE)
        if file.startswith(f"{root}server/")
        for _, function, site in exported(project, file, "default")
    ]
    for _, function, site in exported(project, path, "default"):
        yield Entry(
            "Nuxt",
            method.upper(),
            route,
            site,
            (*before, Layer(handle, function, site, (REQUEST,))),
        )
