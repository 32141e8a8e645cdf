"""SvelteKit: endpoints, loads and actions, behind the server's hooks."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import fields_in, object_of, text
from checkyourself.dataflow.values import REQUEST, Function, replace
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    handle,
    is_handler,
    request_to,
    unless_answered,
)
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    exported,
    hooks_in,
    script_at,
    scripts_matching,
    site_of,
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_SVELTE = Regex(r"^(.*?)routes/((?:.*/)?)\+(server|page\.server|layout\.server)\.[jt]s$")


def files(project: Project) -> Iterator[str]:
    return iter(scripts_matching(project, _SVELTE))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _SVELTE.search(path):
        yield from _svelte(project, path, *found.groups())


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
        layers = hooks_in(project, f"{root}hooks.server", "handle", request)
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
