"""What adapters share: a module's exported functions, and routes that come from file paths."""

from collections.abc import Iterator

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import arguments_of, primary
from checkyourself.dataflow.values import CALLABLE, NEXT, REQUEST, UNKNOWN, Data, External, Value
from checkyourself.frameworks.chain import Entry, Layer, handle, until_next
from checkyourself.frameworks.routing.parts import is_gateway
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.routers import routers_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def export_of(project: Project, path: str, name: str) -> Value | None:
    return names.export_of(program_of(project), path, name)


def value_of(project: Project, path: str, name: str) -> Value:
    """What a top-level name of a file holds."""
    return names.module_name(program_of(project), path, name)


def exported(project: Project, path: str, *wanted: str) -> Iterator[tuple[str, Value, Site]]:
    """The exports of these names, or all of them, that can be called."""
    module = module_at(project, path)
    for name in wanted or module.exports:
        if name in module.exports or module.stars:
            value = primary(export_of(project, path, name) or UNKNOWN)
            if isinstance(value, CALLABLE):
                yield name, value, site_of(project, path, name)


def served(project: Project, path: str, *wanted: str) -> Iterator[tuple[str, Value, Site]]:
    """The exports that a framework serves under these names, whatever they turn out to be.

    A router, or a handler of procedures, has entry points of its own.
    """
    for name in wanted:
        yield from (found := list(exported(project, path, name)))
        if not found and name in module_at(project, path).exports:
            value = primary(export_of(project, path, name) or UNKNOWN)
            hands_on = is_gateway(value) or any(map(routers_in, (value, *arguments_of(value))))
            if isinstance(value, External | Data) and not hands_on:
                yield name, value, site_of(project, path, name)


def site_of(project: Project, path: str, name: str) -> Site:
    """Where an export is defined, or else where its name first appears."""
    module = module_at(project, path)
    node = module.exports.get(name)
    if node and node.op is Op.NAME:
        node = module.names.get(node.text)
    start = node.start if node and node.end else max(project.text(path).find(name.encode()), 0)
    return Site(path, start, start, name)


@fact
def scripts_matching(project: Project, pattern: Regex[str]) -> tuple[str, ...]:
    return tuple(
        p for p in project.with_suffix(*SCRIPT) if pattern.search(p) and is_shipped(project, p)
    )


def script_at(project: Project, stem: str) -> str | None:
    return next(
        (stem + s for s in (".ts", ".js", ".mjs", ".tsx") if project.exists(stem + s)), None
    )


def url_of(folders: str) -> str:
    """A route from a path, less its groups, its slots, its suffix and a last "index"."""
    segments = [s for s in folders.split("/") if s and not s.startswith(("(", "@"))]
    return "/" + "/".join(segments[:-1] if segments[-1:] == ["index"] else segments)


def exported_handlers(
    project: Project, path: str, host: str, route: str, second: Value, *wanted: str
) -> Iterator[Entry]:
    for name, function, site in exported(project, path, *wanted):
        method = name.removeprefix("onRequest").upper()
        layers = (Layer(handle, function, site, (REQUEST, second)),)
        yield Entry(host, method if method in HTTP_METHODS else "", route, site, layers)


def hooks_in(project: Project, stem: str, name: str, request: Value) -> list[Layer]:
    """One function, or those given to `sequence`."""
    path = script_at(project, stem) or script_at(project, f"{stem}/index")
    hook = export_of(project, path, name) if path else None
    if path is None or hook is None:
        return []
    hooks = (
        hook.arguments if isinstance(hook, External) and hook.name.endswith("sequence") else (hook,)
    )
    site = span_of(project, path, name)
    return [Layer(until_next, one, site, (request, NEXT)) for one in hooks]


def span_of(project: Project, path: str, name: str) -> Site:
    """As `site_of`, with all of the expression that defines it."""
    module, site = module_at(project, path), site_of(project, path, name)
    node = module.exports.get(name)
    node = module.names.get(node.text) if node and node.op is Op.NAME else node
    return site._replace(end=max(node.end, site.start)) if node else site
