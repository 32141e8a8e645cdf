"""Django's URL patterns and settings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNCONFIRMED, UNGUARDED, Guards
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, choices, items_of, name_of, primary
from checkyourself.dataflow.state import Span
from checkyourself.dataflow.values import (
    HOLE,
    UNKNOWN,
    Class,
    Either,
    External,
    Function,
    List,
    Module,
    Router,
    Text,
    Value,
)
from checkyourself.frameworks import django_admin, django_views, python_views
from checkyourself.frameworks.chain import Entry, Layer, request_to
from checkyourself.frameworks.django_admin import Registered
from checkyourself.frameworks.django_views import Mounted
from checkyourself.frameworks.exports import value_of
from checkyourself.frameworks.routing.parts import is_lost
from checkyourself.frameworks.routing.setup import registrations
from checkyourself.frameworks.search import Found, find, site_in
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import expression_at, module_at
from checkyourself.languages.python.resolution import resolve_python
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.routers import routers_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

_PATTERNS = Keywords("urlpatterns")
_SETTINGS = Keywords("ROOT_URLCONF", "REST_FRAMEWORK", "MIDDLEWARE")
_GROUP = Regex(r"\(\?P<(\w+)>[^)]*\)")
_TURNS_AWAY = Regex("LoginRequired|BasicAuth")
_PATH = Regex(rb"(?<![\w.])(path|re_path|url)\(")
_URL = Regex(r"^django\..*\.(?:path|re_path|url)$")
_DOTTED = Regex(rb"[\"'](\w+\.[\w.]+)[\"']")
_MAX_NESTING = 40


class _Urls(NamedTuple):
    # Each view once, under the file that defines it.
    views: dict[str, tuple[Mounted | Registered, ...]]
    unreached: tuple[Site, ...]


def files(project: Project) -> Iterator[str]:
    yield from _urls(project).views


def entries(project: Project, path: str) -> Iterator[Entry]:
    for mounted in _in_file(project, path):
        if isinstance(mounted, Registered):
            yield django_admin.entry(mounted)
            continue
        for entry in django_views.entries(project, mounted, _default_permissions(project)):
            request = request_to(entry.route, entry.method)
            before = (
                Layer(python_views.middleware, function, site, (request,))
                for function, site in _middleware(project)
                if "LoginRequired" not in name_of(function)
                or isinstance(function, Class)
                or not django_views.is_exempt(project, entry, mounted.view)
            )
            yield entry._replace(layers=(*before, *entry.layers))


def unreached(project: Project) -> Iterator[Site]:
    yield from _urls(project).unreached


@fact
def _in_file(project: Project, path: str) -> tuple[Mounted | Registered, ...]:
    return _urls(project).views.get(path, ())


@fact
def _urls(project: Project) -> _Urls:
    """A module that nothing includes is not served, unless an `include` could not be followed."""
    modules = list(shipped(project, project.containing(_PATTERNS, PYTHON)))
    if not modules:
        return _Urls({}, ())
    named = _settings(project, "ROOT_URLCONF")
    roots = [root for path, value, _ in named if (root := _module_named(project, path, value))]
    walk = _Walk(project)
    for root in roots or modules:
        walk.module(root, "", UNGUARDED, 0)
    for module in modules if walk.has_lost_include else ():
        if module not in walk.modules:
            walk.module(module, "", UNCONFIRMED, 0)
    grouped: dict[str, dict[object, Mounted | Registered]] = {}
    for model in walk.registered:
        grouped.setdefault(model.site.path, {}).setdefault(model[:3], model)
    for one in walk.found:
        inner, outside = python_views.unwrapped(one.view)
        is_ready_made = isinstance(inner, External) and not is_lost(inner)
        listed = one.site._replace(end=one.site.start) if is_ready_made else None
        if site := python_views.site_of(one.view) or listed:
            same = inner, *((wrapper.name, wrapper.options) for wrapper in outside)
            grouped.setdefault(site.path, {}).setdefault(same, one._replace(site=site))
    written = (one for path in walk.modules for one in find(project, path, _PATH) if one.call)
    missed = (
        one.site for one in written if one.site[:3] not in walk.followed and _is_path(project, one)
    )
    return _Urls({path: tuple(views.values()) for path, views in grouped.items()}, tuple(missed))


def _routers_in(urls: Value) -> list[Router]:
    """A subclass may add to the `urls` of its router, in a property."""
    inner = python_views.unwrapped(urls)[0]
    return routers_in(inner.receiver or inner if isinstance(inner, Function) else inner)


def _is_nested(view: Value) -> bool:
    """Whether a package's value stands for more patterns, and is no view."""
    return isinstance(view, External) and view.name.endswith((".include", "urls", "_patterns"))


def _admin_site(project: Project, view: Value, pattern: Site) -> Value | None:
    """The site whose `urls` a pattern mounts."""
    if not name_of(view).endswith(".urls"):
        return None
    given = expression_at(project, *pattern[:3]).parts[2:3]
    is_member = given and given[0].op is Op.MEMBER
    site = (
        program_of(project).start(pattern.path).evaluate(given[0].parts[0]) if is_member else view
    )
    return primary(site) if django_admin.is_site(project, primary(site)) else None


def _is_path(project: Project, found: Found) -> bool:
    return _URL.search(name_of(value_of(project, found.path, found.node.text))) is not None


@dataclass
class _Walk:
    """The expansion of URL patterns into views."""

    project: Project
    found: list[Mounted] = field(default_factory=list)
    registered: list[Registered] = field(default_factory=list)
    modules: dict[str, None] = field(default_factory=dict)
    # The calls of `path` that led to a view, the project's or a library's.
    followed: set[Span] = field(default_factory=set)
    has_lost_include: bool = False

    def module(self, path: str, prefix: str, guards: Guards, depth: int) -> None:
        self.modules[path] = None
        self.expand(path, _patterns(self.project, path), prefix, guards, depth + 1)

    def expand(self, path: str, value: Value, prefix: str, guards: Guards, depth: int) -> None:
        name, given = name_of(value), arguments_of(value)
        if depth > _MAX_NESTING:
            return
        if isinstance(value, Either | List):
            # Patterns that every setting has come first, and so keep the weakest guards.
            parts = value.choices if isinstance(value, Either) else value.items
            for item in sorted(dict.fromkeys(parts), key=lambda item: len(item.given)):
                self.expand(path, item, prefix, guards.plus(item.given), depth + (item != value))
        elif routers := _routers_in(value):
            self._router(routers[0], prefix, guards)
        elif name.endswith(".include") and given:
            self._include(path, given[0], prefix, guards, depth)
        elif isinstance(value, External) and _URL.search(name) and given:
            self._pattern(path, value, prefix, guards, depth)
        elif name.endswith("_patterns"):  # Such as `i18n_patterns`, which only adds to the paths.
            for part in given:
                self.expand(path, part, prefix, guards, depth + 1)
        elif is_lost(value):
            self.has_lost_include = True

    def _pattern(self, path: str, call: External, prefix: str, guards: Guards, depth: int) -> None:
        options = call.arguments[-1]
        view = primary(options.field("view") or call.arguments[min(1, len(call.arguments) - 1)])
        route = f"{prefix}/{_plain(options.field('route') or call.arguments[0])}".rstrip("/")
        site = call.site or Site(path)
        if not is_lost(python_views.unwrapped(view)[0]):
            self.followed.add(site[:3])
        if admin := _admin_site(self.project, view, site):
            self._admin(admin, route, guards, depth)
        elif isinstance(view, List) or routers_in(view) or is_lost(view) or _is_nested(view):
            self.expand(path, view, route, guards, depth + 1)
        else:
            self.found.append(Mounted(route or "/", view, site, guards))

    def _admin(self, site: Value, prefix: str, guards: Guards, depth: int) -> None:
        models = list(django_admin.registered(self.project, prefix, guards))
        self.registered += models
        for route, admin in ((prefix, site), *(model[:2] for model in models)):
            if added := django_admin.added_patterns(self.project, admin):
                lost = self.has_lost_include  # The patterns that it inherits hide no module.
                self.expand(*added, route, guards, depth + 1)
                self.has_lost_include = lost

    def _include(self, path: str, given: Value, prefix: str, guards: Guards, depth: int) -> None:
        listed = items_of(given)
        patterns = listed[0] if listed[1:] and listed[1].constant else given
        if inner := _module_named(self.project, path, patterns):
            self.module(inner, prefix, guards, depth)
        elif isinstance(patterns, Text):
            self.has_lost_include |= patterns.constant is None
        else:
            self.expand(path, patterns, prefix, guards, depth + 1)

    def _router(self, router: Router, prefix: str, guards: Guards) -> None:
        for one in (one for run in registrations(self.project) for one in run.registrations):
            if one.router.identity == router.identity and one.verb == "register":
                call = Call(
                    program_of(self.project).start(one.site.path), "", one.arguments, one.site
                )
                route = f"{prefix}/{_plain(call.option('prefix') or call.argument(0))}".rstrip("/")
                view = primary(call.option("viewset") or call.argument(1))
                self.found.append(Mounted(route, view, one.site, guards))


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


def _plain(pattern: Value) -> str:
    text = pattern.text if isinstance(pattern, Text) else ""
    return _GROUP.sub(r"<\1>", text).replace(HOLE, "").strip("^$/")


def _module_named(project: Project, path: str, name: Value) -> str | None:
    if isinstance(name, Module):
        return name.path
    return resolve_python(project, path, name.constant) if name.constant else None


def _settings(project: Project, name: str) -> Iterator[tuple[str, Value, Site]]:
    for path in shipped(project, project.containing(_SETTINGS, PYTHON)):
        if node := module_at(project, path).names.get(name):
            amended = any(f"{name}{mark}".encode() in project.text(path) for mark in "[.")
            value = (_final_value if amended else value_of)(project, path, name)
            yield from ((path, choice, site_in(path, node)) for choice in choices(value))


def _by_dotted_name(project: Project, site: Site, listed: Value) -> Iterator[tuple[Value, Site]]:
    """What each string of a list names, with the place of that string."""
    for item in items_of(listed):
        if item.constant:
            module, _, name = item.constant.rpartition(".")
            written = (
                one for one in find(project, site.path, _DOTTED) if one.node.text == item.constant
            )
            place = next((one.site for one in written), site)._replace(name=name)
            yield primary(names.imported(program_of(project), site.path, module, name)), place


@fact
def _middleware(project: Project) -> tuple[tuple[Value, Site], ...]:
    found = {
        function: place
        for _, listed, site in _settings(project, "MIDDLEWARE")
        for function, place in _by_dotted_name(project, site, listed)
    }
    return tuple(
        (function, site)
        for function, site in found.items()
        if isinstance(function, Class | Function) or _TURNS_AWAY.search(name_of(function))
    )


@fact
def _default_permissions(project: Project) -> tuple[tuple[Value, Site], ...]:
    return tuple(
        permission
        for _, options, site in _settings(project, "REST_FRAMEWORK")
        for permission in _by_dotted_name(
            project, site, options.field("DEFAULT_PERMISSION_CLASSES") or UNKNOWN
        )
    )
