"""Django's and Django REST framework's views: functions, classes, their mixins and decorators."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import authorisation, classes
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNGUARDED, GuardKind, Guards, guard
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    called,
    instance_of,
    items_of,
    list_of,
    name_of,
    object_of,
    primary,
    text,
    wrap,
    written,
)
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter, Program
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Class,
    External,
    Instance,
    Native,
    Request,
    Value,
    Wrapped,
    replace,
)
from checkyourself.frameworks import django_generics, python_views, rest_framework
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    Runner,
    handle,
    if_permitted,
    ready_made,
    unconfirmed,
    until_next,
)
from checkyourself.frameworks.python_views import AS_VIEW, HAND_ON, site_of, unwrapped
from checkyourself.frameworks.rest_framework import Listed
from checkyourself.frameworks.search import site_in
from checkyourself.languages.ir import Op, dotted
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_REST = "Django REST framework"
_METHODS = {
    **{name: name.upper() for name in ("get", "post", "put", "patch", "delete")},
    "list": "GET",
    "retrieve": "GET",
    "create": "POST",
    "update": "PUT",
    "partial_update": "PATCH",
    "destroy": "DELETE",
}
# The words in a generic view's name that give it each action.
_GENERIC = {
    "list": ("List", "FilterView", "ModelViewSet"),
    "retrieve": ("Retrieve", "DetailView", "ModelViewSet"),
    "create": ("Create", ".ModelViewSet"),
    "update": ("Update", ".ModelViewSet"),
    "destroy": ("Destroy", "Delete", ".ModelViewSet"),
    "get": ("TemplateView", "RedirectView"),
    "post": ("FormView",),
}
# The action of a package's view that calls each of these, where the view's name does not tell.
_CALLED_BY = {
    "form_valid": "post",
    "perform_create": "create",
    "perform_update": "update",
    "perform_destroy": "destroy",
    "get_context_data": "get",
    "get_redirect_url": "get",
    "get_queryset": "list",
}
_OF_ONE_ROW = ("retrieve", "update", "partial_update", "destroy")
_GUARD_MIXIN = Regex(r"(?:(?:[uU]ser|Login|Permissions?|Group|Role|OTP)Required|PassesTest)Mixin$")
_OPEN_BY_DEFAULT = "The REST framework's default permission lets anyone in."
# Their `dispatch` calls the handler, and no other class's `dispatch`.
_API_VIEW, _VIEW = External("APIView"), External("View")
_REST_OF_VIEW = wrap(AS_VIEW, HAND_ON)


class Mounted(NamedTuple):
    route: str
    view: Value
    site: Site
    guards: Guards


class _Action(NamedTuple):
    name: str
    method: str
    suffix: str = ""
    permissions: Listed | None = None


def is_exempt(project: Project, entry: Entry, view: Value) -> bool:
    """Whether `LoginRequiredMiddleware` passes it over, as it does all of the REST framework's."""
    inner = unwrapped(view)[0]
    program = program_of(project)
    bases = classes.library_bases(program, inner) if isinstance(inner, Class) else [name_of(inner)]
    around = (wrapper for layer in entry.layers for wrapper in unwrapped(layer.function)[1])
    return (
        entry.framework == _REST
        or any(wrapper.name.endswith("login_not_required") for wrapper in around)
        or any(".auth.views." in base and ("Login" in base or "Reset" in base) for base in bases)
    )


def entries(project: Project, mounted: Mounted, defaults: Listed) -> Iterator[Entry]:
    route, view, site, guards = mounted
    inner, outside = unwrapped(view)
    interp = program_of(project).start(site.path)
    if isinstance(inner, Class):
        before = _decorators(outside, site)
        given = (o.field("permission_classes") for w in outside for o in w.options)
        passed = next((tuple((p, site) for p in items_of(one)) for one in given if one), None)
        for entry in _class_entries(interp, mounted, inner, passed, defaults):
            yield entry._replace(layers=(*before, *entry.layers), guards=guards)
        return
    if isinstance(inner, External):
        yield from _ready_made(mounted, inner, outside, defaults)
        return
    last = Layer(handle, view, site, (REQUEST, python_views.path_arguments(route)))
    names = [wrapper.name.rpartition(".")[2] for wrapper in outside]
    if "api_view" not in names:
        yield Entry("Django", "", route, site, (last,), guards)
        return
    # `api_view` reads the permissions as it is applied, so one that is written above it is lost.
    api_view, *below = outside[names.index("api_view") :]
    methods = [written(m).upper() for value in api_view.options for m in items_of(value)]
    method = methods[0] if len(methods) == 1 else ""
    own = next((w for w in below if w.name.endswith(".permission_classes") and w.options), None)
    listed = rest_framework.listed(own.options[0], own.site or site) if own else defaults
    checks = rest_framework.layers(listed, route, method, UNKNOWN)
    yield Entry(
        _REST, method, route, site, (*checks, last), guards, "" if own else _OPEN_BY_DEFAULT
    )


def _decorators(outside: list[Wrapped], site: Site) -> tuple[Layer, ...]:
    around = (replace(w, function=_REST_OF_VIEW) for w in outside if w.name != AS_VIEW)
    return tuple(Layer(until_next, w, w.site or site, (REQUEST,)) for w in around)


def _ready_made(
    mounted: Mounted, view: External, outside: list[Wrapped], defaults: Listed
) -> Iterator[Entry]:
    """A package's view. A generic one may be given its rows by the arguments of `as_view`."""
    route, _, site, guards = mounted
    before = _decorators(outside, site)
    while isinstance(inner := (*view.arguments, UNKNOWN)[0], External):  # A package's decorator.
        before, view = (*before, Layer(until_next, view, site, (REQUEST,))), inner
    options = (*view.arguments, UNKNOWN)[0]
    has_rows = options.field("queryset") or options.field("model")
    actions = [name for name in _METHODS if has_rows and _inherits([view.name], name)]
    if not actions:
        yield Entry("Django", "", route, site, (*before, Layer(ready_made, view, site)), guards)
    is_rest, own = view.name.startswith("rest_framework"), options.field("permission_classes")
    permissions = rest_framework.listed(own, site) if own else defaults * is_rest
    for name in actions:
        checks = rest_framework.layers(permissions, route, _METHODS[name], UNKNOWN)
        last = Layer(handle, django_generics.configured(name, options, _kept(permissions)), site)
        framework, cause = (_REST, "" if own else _OPEN_BY_DEFAULT) if is_rest else ("Django", "")
        yield Entry(framework, _METHODS[name], route, site, (*before, *checks, last), guards, cause)


def _class_entries(
    interp: Interpreter, mounted: Mounted, view: Class, passed: Listed | None, defaults: Listed
) -> Iterator[Entry]:
    route, site, bases = mounted.route, mounted.site, classes.library_bases(interp.program, view)
    is_rest = _API_VIEW in _order(interp.program, view)
    for action in _actions(interp, view, bases):
        request = Request(fields=(("method", text(action.method)),))
        fields = ("request", request), ("action", text(action.name))
        instance = instance_of(view, (*fields, ("kwargs", request_value("params"))))
        where = site_of(classes.declared(interp.program, view, action.name) or UNKNOWN)
        where = where if where and where.path == site.path else site
        own = (passed if action.permissions is None else action.permissions) if is_rest else ()
        own = rest_framework.chosen_by(interp, instance) if own is None else own
        permissions = defaults if own is None else own
        served = django_generics.with_inherited(instance, _kept(permissions), bases)
        given = REQUEST, python_views.path_arguments(f"{route}/<pk>")
        layers = (
            *_class_guards(interp, served, action.method.lower()),
            *rest_framework.layers(permissions, route, action.method, instance),
            *rest_framework.throttles(interp, instance),
            Layer(handle, classes.member(interp, served, action.name), where, given),
        )
        cause = _OPEN_BY_DEFAULT * (own is None)
        framework = _REST if is_rest else "Django"
        yield Entry(framework, action.method, route + action.suffix, where, layers, cause=cause)


def _kept(permissions: Listed) -> Value:
    return list_of(tuple(called("permission", (one,), site) for one, site in permissions))


def _inherits(bases: list[str], action: str) -> bool:
    return any(word in base for word in _GENERIC.get(action, ()) for base in bases)


def _standard_actions(program: Program, view: Class, bases: list[str]) -> set[str]:
    """Those that it defines or inherits. Any package's view answers at least one method."""
    own = {name for name in _METHODS if classes.declared(program, view, name)}
    if inherited := {name for name in _METHODS if _inherits(bases, name)}:
        return own | inherited
    if all(base.endswith((".View", ".APIView", "ViewSet", "Mixin")) for base in bases):
        return own or ({"get"} if classes.declared(program, view, "dispatch") else set())
    hooked = {name for hook, name in _CALLED_BY.items() if classes.declared(program, view, hook)}
    taken = {_METHODS[name] for name in own}
    return own | {name for name in hooked if _METHODS[name] not in taken} or {"get"}


def _actions(interp: Interpreter, view: Class, bases: list[str]) -> Iterator[_Action]:
    program = interp.program
    allowed = classes.declared(program, view, "http_method_names")
    is_set = any("ViewSet" in base for base in bases)
    standard = _standard_actions(program, view, bases)
    for name, method in _METHODS.items():
        served = not allowed or method.lower() in map(written, items_of(allowed))
        if name == "update" and not served:  # PATCH calls it too.
            served, method = "patch" in map(written, items_of(allowed)), "PATCH"
        if served and name in standard:
            yield _Action(name, method, "/<pk>" if is_set and name in _OF_ONE_ROW else "")
    owners = (
        classes.definition(program, one.closure) for one in classes.own_lineage(program, view)
    )
    decorated = (
        n for code in owners for n, node in code.members.items() if node.op is Op.DECORATED
    )
    for name in dict.fromkeys(decorated) if is_set else ():
        outside = unwrapped(classes.declared(program, view, name) or UNKNOWN)[1]
        for wrapper in (one for one in outside if one.name.endswith("decorators.action")):
            options = Call(interp, name, wrapper.options, wrapper.site or view.closure.site)
            methods = [written(one).upper() for one in items_of(options.option("methods"))]
            own = options.option("permission_classes")
            for method in _worth_telling_apart(methods or ["GET"]):
                yield _Action(
                    name,
                    method,
                    f"/{name}",
                    rest_framework.listed(own, options.site) if own else None,
                )


def _worth_telling_apart(methods: list[str]) -> list[str]:
    """Permissions treat reading and writing differently."""
    other = next((one for one in methods if (one == "GET") != (methods[0] == "GET")), None)
    return [methods[0], other] if other else methods[:1]


def _order(program: Program, kind: Value, depth: int = 0) -> list[Value]:
    """Python's order of resolution, with each of a library's views standing on the common ones."""
    if isinstance(kind, External):
        is_view, last = kind.name.endswith(("View", "ViewSet")), kind.name.rpartition(".")[2]
        is_rest = is_view and kind.name.startswith("rest_framework")
        own = [] if last in ("View", "APIView") else [External(kind.name)]
        is_rest = is_rest or kind.name.endswith(("ViewSet", "APIView", "ObtainAuthToken"))
        return [*own, *[_API_VIEW] * is_rest, *[_VIEW] * (is_view or is_rest)]
    if not isinstance(kind, Class) or depth > _MAX_DEPTH:
        return []
    nodes = classes.definition(program, kind.closure).bases
    bases = (primary(classes.in_scope_of(program, kind.closure, node)) for node in nodes)
    lines = [line for base in bases if base != kind and (line := _order(program, base, depth + 1))]
    lines.append([line[0] for line in lines])
    order: list[Value] = [kind]
    while lines := [line for line in lines if line]:
        free = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
        order.append(next(free, lines[0][0]))
        lines = [[one for one in line if one != order[-1]] for line in lines]
    return order


_MAX_DEPTH = 8


def _class_guards(interp: Interpreter, instance: Instance, method: str) -> Iterator[Layer]:
    """A mixin, or a `dispatch`, runs only if it comes before the view class that ends the chain."""
    program = interp.program
    order = _order(program, Class(instance.name, instance.closure))
    end = next((n for n, one in enumerate(order) if one in (_API_VIEW, _VIEW)), len(order))
    owners = [
        (one.closure, classes.definition(program, one.closure))
        for one in order
        if isinstance(one, Class)
    ]
    written_at = {
        dotted(node).rpartition(".")[2]: site_in(scope.site.path, node)
        for scope, code in owners
        for node in code.bases
    }
    running = [one.closure for one in order[:end] if isinstance(one, Class)]
    for scope, code in owners:
        for node in code.decorators if scope in running else ():
            decorator = classes.in_scope_of(program, scope, node)
            named = (
                f.parts[0].text for part in node.parts[2:] for f in part.parts if f.op is Op.FIELD
            )
            target = next(named, node.parts[2].text if node.parts[2:] else "")
            if isinstance(decorator, Native) and target in ("dispatch", method):
                site = site_in(scope.site.path, node)
                yield Layer(
                    until_next, interp.call(decorator, (_REST_OF_VIEW,), site), site, (REQUEST,)
                )
    for base in order[:end]:
        if isinstance(base, External) and _GUARD_MIXIN.search(base.name):
            site = written_at.get(base.name.rpartition(".")[2], instance.closure.site)
            yield Layer(_mixin, base, site, (instance,))
    if any("dispatch" in code.members for scope, code in owners if scope in running):
        yield _own_layer(interp, until_next, instance, "dispatch")
    for scheme, site in python_views.listed(interp, instance, "authentication_classes"):
        if isinstance(scheme, Class) and classes.declared(program, scheme, "authenticate"):
            function = classes.member(interp, instance_of(scheme), "authenticate")
            yield Layer(handle, function, site, (REQUEST,))
    for name in ("initial", "check_permissions") if _API_VIEW in order else ():
        if classes.declared(program, instance, name):
            yield _own_layer(interp, handle, instance, name)


def _own_layer(interp: Interpreter, run: Runner, instance: Instance, name: str) -> Layer:
    function = classes.member(interp, instance, name)
    return Layer(run, function, site_of(function) or instance.closure.site, (REQUEST,))


def _mixin(interp: Interpreter, layer: Layer) -> None:
    view, name, before = layer.arguments[0], name_of(layer.function), interp.guards
    assert isinstance(view, Instance)
    if name.endswith("PassesTestMixin") and classes.declared(interp.program, view, "test_func"):
        test = classes.member(interp, view, "test_func")
        if_permitted(interp, Layer(if_permitted, test, layer.site))
        if interp.guards == before:
            unconfirmed(interp, layer)
        return
    if "Permission" not in name:
        interp.enforce(rest_framework.of_library(interp, name, layer.site), layer.site)
        return
    needed, site = _permissions_required(interp, view)
    if classes.declared(interp.program, view, "has_permission"):
        inherited = object_of((("has_permission", Native("has_permission", _has, (needed,))),))
        own = instance_of(view, view.fields, (inherited, *view.spread))
        test = classes.member(interp, own, "has_permission")
        if_permitted(interp, Layer(if_permitted, test, layer.site))
        if interp.guards == before:
            unconfirmed(interp, layer)
        return
    interp.record(Action.GUARD, name.rpartition(".")[2], layer.site, privileged=False)
    interp.enforce(SIGNED_IN, layer.site)
    interp.enforce(needed.if_true, site)


def _permissions_required(interp: Interpreter, view: Instance) -> tuple[Value, Site]:
    """The verdict of the mixin's own test. Permissions that are computed have no names."""
    is_computed = classes.declared(interp.program, view, "get_permission_required")
    name = "get_permission_required" if is_computed else "permission_required"
    asked = UNKNOWN if is_computed else classes.declared(interp.program, view, name) or UNKNOWN
    needed = SIGNED_IN.plus(guard(GuardKind.PERMISSION, *authorisation.labels_in((asked,))))
    return condition(needed, UNGUARDED), python_views.attribute_site(interp, view, name)


def _has(call: Call, verdict: Value) -> Value:
    return verdict
