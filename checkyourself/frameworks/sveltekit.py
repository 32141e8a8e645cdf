"""SvelteKit: endpoints, loads, actions and remote functions, behind the server's hooks."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import fields_in, object_of, text
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import REQUEST, UNKNOWN, Function, Wrapped, replace
from checkyourself.frameworks.chain import Entry, Layer, request_to, serving, unless_answered
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    exported,
    hooks_in,
    script_at,
    scripts_matching,
    served,
    site_of,
    url_of,
)
from checkyourself.libraries import schemas
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_SVELTE = Regex(r"^(.*?)routes/((?:.*/)?)\+(server|page\.server|layout\.server)\.[jt]s$")
_REMOTE = Regex(r"^((?:.*/)?src/).*\.remote\.[jt]s$")


def files(project: Project) -> Iterator[str]:
    return iter((*scripts_matching(project, _SVELTE), *scripts_matching(project, _REMOTE)))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _SVELTE.search(path):
        yield from _svelte(project, path, *found.groups())
    elif found := _REMOTE.search(path):
        yield from _remote(project, path, found[1])


def _remote(project: Project, path: str, root: str) -> Iterator[Entry]:
    """The caller says which page it is on, so a hook's test of the path guards none of these."""
    hooks = hooks_in(project, f"{root}hooks.server", "handle", REQUEST)
    for name, function, site in exported(project, path):
        if isinstance(function, Wrapped) and function.name.startswith("$app/server"):
            given = schemas.parsed((*function.options, UNKNOWN)[0], request_value("body"))
            last = Layer(serving(function.function), function.function, site, (given,))
            method = "GET" if function.name.endswith(("query", "prerender")) else "POST"
            yield Entry("server function", method, name, site, (*hooks, last))


def _svelte(project: Project, path: str, root: str, folders: str, kind: str) -> Iterator[Entry]:
    route = url_of(folders)
    handlers = [
        ("GET" if name == "load" else name, route, function, site)
        for name, function, site in served(project, path, "load", *HTTP_METHODS)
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
        layers = hooks_in(project, f"{root}hooks.server", "handle", request)
        if site.name == "load" and kind == "page.server":
            layers += _layouts(project, path)
        last = Layer(serving(function), function, site, (REQUEST,))
        yield Entry("SvelteKit", method, address, site, (*layers, last))


def _layouts(project: Project, path: str) -> Iterator[Layer]:
    """A layout's redirect keeps a page from being shown. It does not run for actions."""
    for folder in reversed(folders_above(path)):
        if layout := script_at(project, f"{folder}+layout.server"):
            for _, function, site in exported(project, layout, "load"):
                yield Layer(unless_answered, function, site, (REQUEST,))
