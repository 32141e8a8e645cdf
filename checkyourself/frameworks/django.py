"""Django's URL patterns and settings."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import names, statements
from checkyourself.dataflow.effects import UNPROVEN, Proofs, Site
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import UNKNOWN, Kind, Value, choices, primary
from checkyourself.frameworks import django_views, python_handlers
from checkyourself.frameworks.chain import Entry, Layer, request_to
from checkyourself.frameworks.setup import registrations_in
from checkyourself.languages.files import shipped
from checkyourself.languages.lowered import module_at
from checkyourself.languages.python.resolution import resolve_python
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
    proofs: Proofs


def files(project: Project) -> Iterator[str]:
    yield from _by_file(project)


def entries(project: Project, path: str) -> Iterator[Entry]:
    for mounted in _in_file(project, path):
        for entry in django_views.entries(project, *mounted, _default_permissions(project)):
            request = request_to(entry.route, entry.method)
            before = (
                Layer(python_handlers.middleware, m, entry.site, (request,))
                for m in _middleware(project)
                if m.kind is Kind.CLASS or not django_views.is_exempt(entry)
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
        for mounted in _expand(project, root, _patterns(project, root), "", UNPROVEN, 0):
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
    walk = Walk(project, path, Mode.SETUP)
    try:
        for statement in module_at(project, path).body:
            statements.execute(walk, statement)
    except RecursionError:
        return UNKNOWN
    return walk.frame.variables.get(name, UNKNOWN)


def _expand(
    project: Project, path: str, value: Value, prefix: str, proofs: Proofs, depth: int
) -> Iterator[Mounted]:
    if depth > _MAX_NESTING:
        return
    if value.kind in (Kind.EITHER, Kind.LIST):
        # Patterns that every setting has come first, and so keep the weakest proofs.
        for item in sorted(value.items, key=lambda item: len(item.given)):
            yield from _expand(project, path, item, prefix, proofs | item.given, depth + 1)
    elif value.kind is Kind.ROUTER:
        for one in registrations_in(project, value.ref.path):
            if one.router.ref == value.ref and len(one.arguments) > 1:
                route = f"{prefix}/{_plain(one.arguments[0])}".rstrip("/")
                yield Mounted(route, primary(one.arguments[1]), one.site, proofs)
    elif value.text.endswith(".include") and value.items:
        given = value.items[0]
        given = (
            given.items[0]
            if given.kind is Kind.LIST and given.items[1:] and given.items[1].constant
            else given
        )
        inner = given.text if given.kind is Kind.MODULE else _module_named(project, path, given)
        yield from _expand(
            project,
            inner or path,
            _patterns(project, inner) if inner else given,
            prefix,
            proofs,
            depth + 1,
        )
    elif value.kind is Kind.EXTERNAL and value.text.startswith("django") and len(value.items) > 1:
        route, view = f"{prefix}/{_plain(value.items[0])}".rstrip("/"), primary(value.items[1])
        if view.kind in (Kind.EXTERNAL, Kind.LIST, Kind.ROUTER):
            yield from _expand(project, path, view, route, proofs, depth + 1)
        else:
            yield Mounted(route or "/", view, value.ref, proofs)


def _plain(pattern: Value) -> str:
    written = pattern.text if pattern.kind is Kind.TEXT else ""
    return _GROUP.sub(r"<\1>", written).replace("\0", "").strip("^$/")


def _module_named(project: Project, path: str, name: Value) -> str | None:
    return resolve_python(project, path, name.text) if name.constant else None


def _settings(project: Project, name: str) -> Iterator[tuple[str, Value]]:
    for path in shipped(project, project.containing(_SETTINGS, PYTHON)):
        if name in module_at(project, path).names:
            amended = f"{name}[".encode() in project.text(path)
            for value in choices(
                (_final_value if amended else names.module_name)(project, path, name)
            ):
                yield path, value


def _by_dotted_name(project: Project, path: str, listed: Value) -> Iterator[Value]:
    for item in listed.items:
        if item.constant:
            module, _, name = item.text.rpartition(".")
            yield primary(names.imported(project, path, module, name))


@fact
def _middleware(project: Project) -> tuple[Value, ...]:
    found = (
        m
        for path, listed in _settings(project, "MIDDLEWARE")
        for m in _by_dotted_name(project, path, listed)
    )
    return tuple(
        m for m in dict.fromkeys(found) if m.kind is Kind.CLASS or _TURNS_AWAY.search(m.text)
    )


@fact
def _default_permissions(project: Project) -> tuple[Value, ...]:
    return tuple(
        permission
        for path, options in _settings(project, "REST_FRAMEWORK")
        for permission in _by_dotted_name(
            project, path, options.field("DEFAULT_PERMISSION_CLASSES") or UNKNOWN
        )
    )
