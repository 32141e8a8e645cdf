"""React Router and Remix: loaders and actions, behind their routes' middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import items_of
from checkyourself.dataflow.values import NEXT, REQUEST, Value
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
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_REMIX = Regex(r"(?:^|/)app/routes/(.*)\.[jt]sx?$")
_LOADS = Keywords("function loader", "const loader", "function action", "const action")
_MIDDLEWARE = Keywords("export const middleware:", "export const middleware = [")
_LAYOUT = Regex(r"(?:/(?:_?layout|route))?\.\w+$")


def files(project: Project) -> Iterator[str]:
    return (p for p in scripts_matching(project, _REMIX) if project.contains(p, _LOADS))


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
            *(Layer(unless_answered, one, site, (REQUEST, NEXT)) for one in own),
            Layer(handle, function, site, (REQUEST,)),
        )
        yield Entry("React Router", method, route, site, layers)


def _route_middleware(project: Project, path: str) -> Iterator[Value]:
    """Unlike a layout's loader, its middleware runs for every route inside it."""
    root = path[: path.index("app/routes/")] + "app/root"
    for file in project.containing(_MIDDLEWARE, SCRIPT):
        stem = _LAYOUT.sub("", file)
        if file == path or stem == root or path.startswith((f"{stem}.", f"{stem}/")):
            yield from items_of(export_of(project, file, "middleware"))
