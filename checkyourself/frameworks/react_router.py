"""React Router and Remix: loaders and actions, behind their routes' middleware."""

import posixpath
from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import items_of
from checkyourself.dataflow.values import NEXT, REQUEST, UNKNOWN, Value
from checkyourself.frameworks.chain import Entry, Layer, serving, unless_answered
from checkyourself.frameworks.exports import export_of, scripts_matching, served, span_of, url_of
from checkyourself.frameworks.search import find, items_with_sites
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at, unreadable_statements
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, folder_of
from checkyourself.project.regex import Regex

_REMIX = Regex(r"(?:^|/)app/routes/(.*)\.[jt]sx?$")
_CONFIG = Regex(r"(?:^|/)app/routes\.[jt]s$")
_MODULE = Regex(rb"[\"']([^\"'\n]+\.[jt]sx?)[\"']")
_LOADS = Keywords("loader", "action", "export *")
_MIDDLEWARE = Keywords("middleware")
_SERVED = ("loader", "action")
_LAYOUT = Regex(r"(?:/(?:_?layout|route))?\.\w+$")


def files(project: Project) -> Iterator[str]:
    found = (*scripts_matching(project, _REMIX), *_configured(project))
    return (path for path in found if _may_serve(project, path))


@fact
def _configured(project: Project) -> dict[str, str]:
    """The modules outside `app/routes` that `routes.ts` names, each with the path beside it."""
    found = {}
    for config in scripts_matching(project, _CONFIG):
        for module in find(project, config, _MODULE):
            path = posixpath.normpath(posixpath.join(folder_of(config), module.node.text))
            if project.exists(path) and not _REMIX.search(path):
                calls = (call.parts for call in module.inside(Op.CALL))
                named = (c[1].text for c in calls if c[0].text in ("route", "prefix") and c[1:])
                found[path] = "/".join(named)
    return found


def _may_serve(project: Project, path: str) -> bool:
    if not project.contains(path, _LOADS):
        return False
    module = module_at(project, path)
    return bool(
        module.exports.keys() & _SERVED or module.stars or unreadable_statements(project, path)
    )


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _REMIX.search(path):
        yield from _remix(project, path, found[1])
    elif (route := _configured(project).get(path)) is not None:
        yield from _remix(project, path, route)


def _remix(project: Project, path: str, name: str) -> Iterator[Entry]:
    segments = Regex(r"[/.]").split(name.replace("+", "").removesuffix("/route"))
    route = url_of("/".join(s.rstrip("_") for s in segments if not s.startswith("_")))
    for export, function, site in served(project, path, "loader", "action"):
        method = "GET" if export == "loader" else "POST"
        own = _route_middleware(project, path)
        layers = (
            *(Layer(unless_answered, one, place, (REQUEST, NEXT)) for one, place in own),
            *_maybe_around(project, path),
            Layer(serving(function), function, site, (REQUEST,)),
        )
        yield Entry("React Router", method, route, site, layers)


def _maybe_around(project: Project, path: str) -> Iterator[Layer]:
    """Which of the configured modules is the layout of another does not show in their paths."""
    for file in _configured(project) if path in _configured(project) else ():
        if file != path and project.contains(file, _MIDDLEWARE):
            site = span_of(project, file, "middleware")
            for one in items_of(export_of(project, file, "middleware")):
                yield Layer(unless_answered, one, site, (REQUEST, NEXT), is_certain=False)


def _route_middleware(project: Project, path: str) -> Iterator[tuple[Value, Site]]:
    """Unlike a layout's loader, its middleware runs for every route inside it."""
    root = path[: path.find("app/routes/" if _REMIX.search(path) else "app/")] + "app/root"
    for file in project.containing(_MIDDLEWARE, SCRIPT):
        stem = _LAYOUT.sub("", file)
        if file == path or stem == root or path.startswith((f"{stem}.", f"{stem}/")):
            listed = export_of(project, file, "middleware") or UNKNOWN
            yield from items_with_sites(project, span_of(project, file, "middleware"), listed)
