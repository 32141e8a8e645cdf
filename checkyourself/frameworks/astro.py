"""Astro: endpoints and actions, behind the site's middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import arguments_of, fields_in, name_of, primary
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import REQUEST, UNKNOWN, Function, Value
from checkyourself.frameworks.chain import Entry, Layer, request_to, serving
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    hooks_in,
    scripts_matching,
    served,
    site_of,
    url_of,
)
from checkyourself.libraries import schemas
from checkyourself.project.facts import Project
from checkyourself.project.paths import folder_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

_ASTRO = Regex(r"^((?:.*/)?)src/pages/(.*)\.[jt]s$")
_ACTIONS = Regex(r"^((?:.*/)?)src/actions(?:/index)?\.[jt]s$")


def files(project: Project) -> Iterator[str]:
    found = (*scripts_matching(project, _ASTRO), *scripts_matching(project, _ACTIONS))
    return (path for path in found if _is_astro(project, path))


def _is_astro(project: Project, path: str) -> bool:
    return "astro" in dependencies_in(project, folder_of(path))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _ASTRO.search(path):
        route, stem = url_of(found[2]), f"{found[1]}src/middleware"
        for method, function, site in served(project, path, *HTTP_METHODS):
            hooks = hooks_in(project, stem, "onRequest", request_to(route, method))
            last = Layer(serving(function), function, site, (REQUEST,))
            yield Entry("Astro", method, route, site, (*hooks, last))
    elif found := _ACTIONS.search(path):
        stem, site = f"{found[1]}src/middleware", site_of(project, path, "server")
        for name, options in _actions(export_of(project, path, "server"), ""):
            function, route = primary(options.field("handler") or UNKNOWN), f"/_actions/{name}"
            given = schemas.parsed(options.field("input") or UNKNOWN, request_value("body"))
            own = function.closure.site if isinstance(function, Function) else site
            place = own._replace(end=own.start) if own.path == path else site
            hooks = hooks_in(project, stem, "onRequest", request_to(route, "POST"))
            last = Layer(serving(function), function, place, (given, REQUEST))
            yield Entry("Astro", "POST", route, place, (*hooks, last))


def _actions(group: Value | None, prefix: str) -> Iterator[tuple[str, Value]]:
    """The options of each `defineAction`, by its path through the groups around it."""
    for name, value in fields_in(group):
        if name_of(value).endswith("defineAction"):
            yield from ((prefix + name, options) for options in arguments_of(value)[:1])
        else:
            yield from _actions(value, f"{prefix}{name}.")
