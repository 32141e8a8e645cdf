"""React Router and Remix: loaders and actions, behind their routes' middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.values import NEXT, REQUEST, UNKNOWN, Value
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    handle,
    unless_answered,
)
from checkyourself.frameworks.exports import (
    export_of,
    exported,
    scripts_matching,
    span_of,
    url_of,
)
from checkyourself.frameworks.search import items_with_sites
from checkyourself.languages.lowered import module_at, unreadable_statements
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_REMIX = Regex(r"(?:^|/)app/routes/(.*)\.[jt]sx?$")
_LOADS = Keywords("loader", "action", "export *")
_MIDDLEWARE = Keywords("middleware")
_SERVED = ("loader", "action")
_LAYOUT = Regex(r"(?:/(?:_?layout|route))?\.\w+$")


def files(project: Project) -> Iterator[str]:
    return (p for p in scripts_matching(project, _REMIX) if _may_serve(project, p))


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


def _remix(project: Project, path: str, name: str) -> Iterator[Entry]:
    segments = Regex(r"[/.]").split(name.replace("+", "").removesuffix("/route"))
    route = url_of("/".join(s.rstrip("_") for s in segments if not s.startswith("_")))
    for export, function, site in exported(project, path, "loader", "action"):
        method = "GET" if export == "loader" else "POST"
        own = _route_middleware(project, path)
        layers = (
            *(Layer(unless_answered, one, place, (REQUEST, NEXT)) for one, place in own),
            Layer(handle, function, site, (REQUEST,)),
        )
        yield Entry("React Router", method, route, site, layers)


def _route_middleware(project: Project, path: str) -> Iterator[tuple[Value, Site]]:
    """Unlike a layout's loader, its middleware runs for every route inside it."""
    root = path[: path.index("app/routes/")] + "app/root"
    for file in project.containing(_MIDDLEWARE, SCRIPT):
        stem = _LAYOUT.sub("", file)
        if file == path or stem == root or path.startswith((f"{stem}.", f"{stem}/")):
            listed = export_of(project, file, "middleware") or UNKNOWN
            yield from items_with_sites(project, span_of(project, file, "middleware"), listed)
