"""Django's URL patterns and settings."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNGUARDED, Guards
from checkyourself.dataflow.shapes import arguments_of, choices, items_of, name_of, primary
from checkyourself.dataflow.values import (
    HOLE,
    UNKNOWN,
    Class,
    Either,
    External,
    List,
    Module,
    Router,
    Text,
    Value,
    Values,
)
from checkyourself.frameworks import django_views, python_handlers
from checkyourself.frameworks.chain import Entry, Layer, request_to
from checkyourself.frameworks.exports import value_of
from checkyourself.frameworks.setup import registrations_in
from checkyourself.languages.files import shipped
from checkyourself.languages.lowered import module_at
from checkyourself.languages.python.resolution import resolve_python
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

_PATTERNS = Keywords("urlpatterns")
_SETTINGS = Keywords("ROOT_URLCONF", "REST_FRAMEWORK", "MIDDLEWARE")
_GROUP = Regex(r"\(\?P<(\w+)>[^)]*\)")
_TURNS_AWAY = Regex("LoginRequired|BasicAuth")
_MAX_NESTING = 12


class Mounted(NamedTuple):
    route: str
    view: Value
    site: Site
    guards: Guards


def files(project: Project) -> Iterator[str]:
    yield from _by_file(project)


def entries(project: Project, path: str) -> Iterator[Entry]:
    for mounted in _in_file(project, path):
        for entry in django_views.entries(project, *mounted, _default_permissions(project)):
            request = request_to(entry.route, entry.method)
            before = (
                Layer(python_handlers.middleware, m, entry.site, (request,))
                for m in _middleware(project)
                if isinstance(m, Class) or not django_views.is_exempt(entry)
            )
            yield entry._replace(layers=(*before, *entry.layers))


@fact
def _in_file(project: Project, path: str) -> tuple[Mounted, ...]:
    return _by_file(project).get(path, ())


@fact
def _by_file(project: Project) -> dict[str, tuple[Mounted, ...]]:
    """Each view once, under the file that defines it."""
    modules = list(shipped(project, project.containing(_PATTERNS, PYTHON)))
    if not modules:
        return {}
    roots = (
        _module_named(project, path, value) for path, value in _settings(project, "ROOT_URLCONF")
    )
    grouped: dict[str, dict[Value, Mounted]] = {}
    for root in [path for path in roots if path] or modules:
        for mounted in _expand(project, root, _patterns(project, root), "", UNGUARDED, 0):
            if site := django_views.site_of(mounted.view):
                grouped.setdefault(site.path, {}).setdefault(
                    mounted.view, mounted._replace(site=site)
                )
    return {path: tuple(views.values()) for path, views in grouped.items()}


def _patterns(project: Project, path: str) -> Value:
    return _final_value(project, path, "urlpatterns")


@fact
def _final_value(project: Project, path: str, name: str) -> Value:
    """What a variable holds once all of its module has run."""
    interp = program_of(project).start(path)
    try:
        for statement in module_at(project, path).body:
            interp.evaluate(statement)
    except RecursionError:
        return UNKNOWN
    return interp.variables.get(name, UNKNOWN)


def _expand(
    project: Project, path: str, value: Value, prefix: str, guards: Guards, depth: int
) -> Iterator[Mounted]:
    if depth > _MAX_NESTING:
        return
    name, given = name_of(value), arguments_of(value)
    if isinstance(value, Either | List):
        # Patterns that every setting has come first, and so keep the weakest guards.
        for item in sorted(items_of(value) or _choices(value), key=lambda item: len(item.given)):
            yield from _expand(project, path, item, prefix, guards.plus(item.given), depth + 1)
    elif isinstance(value, Router):
        for one in registrations_in(project, value.site.path):
            if one.router.site == value.site and len(one.arguments) > 1:
                route = f"{prefix}/{_plain(one.arguments[0])}".rstrip("/")
                yield Mounted(route, primary(one.arguments[1]), one.site, guards)
    elif name.endswith(".include") and given:
        listed = items_of(given[0])
        patterns = listed[0] if listed[1:] and listed[1].constant else given[0]
        inner = _module_named(project, path, patterns)
        patterns = _patterns(project, inner) if inner else patterns
        yield from _expand(project, inner or path, patterns, prefix, guards, depth + 1)
    elif isinstance(value, External) and name.startswith("django") and len(given) > 1:
        route, view = f"{prefix}/{_plain(given[0])}".rstrip("/"), primary(given[1])
        if isinstance(view, External | List | Router):
            yield from _expand(project, path, view, route, guards, depth + 1)
        else:
            yield Mounted(route or "/", view, value.site or Site(path), guards)


def _choices(value: Value) -> Values:
    return value.choices if isinstance(value, Either) else ()


def _plain(pattern: Value) -> str:
    text = pattern.text if isinstance(pattern, Text) else ""
    return _GROUP.sub(r"<\1>", text).replace(HOLE, "").strip("^$/")


def _module_named(project: Project, path: str, name: Value) -> str | None:
    if isinstance(name, Module):
        return name.path
    return resolve_python(project, path, name.constant) if name.constant else None


def _settings(project: Project, name: str) -> Iterator[tuple[str, Value]]:
    for path in shipped(project, project.containing(_SETTINGS, PYTHON)):
        if name in module_at(project, path).names:
            amended = f"{name}[".encode() in project.text(path)
            value = (_final_value if amended else value_of)(project, path, name)
            yield from ((path, choice) for choice in choices(value))


def _by_dotted_name(project: Project, path: str, listed: Value) -> Iterator[Value]:
    for item in items_of(listed):
        if item.constant:
            module, _, name = item.constant.rpartition(".")
            yield primary(names.imported(program_of(project), path, module, name))


@fact
def _middleware(project: Project) -> Values:
    found = (
        m
        for path, listed in _settings(project, "MIDDLEWARE")
        for m in _by_dotted_name(project, path, listed)
    )
    return tuple(
        m for m in dict.fromkeys(found) if isinstance(m, Class) or _TURNS_AWAY.search(name_of(m))
    )


@fact
def _default_permissions(project: Project) -> Values:
    return tuple(
        permission
        for path, options in _settings(project, "REST_FRAMEWORK")
        for permission in _by_dotted_name(
            project, path, options.field("DEFAULT_PERMISSION_CLASSES") or UNKNOWN
        )
    )
