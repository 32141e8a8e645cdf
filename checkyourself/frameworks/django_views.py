"""Django's and Django REST framework's views: functions, classes, mixins and permissions."""

from collections.abc import Iterator

from checkyourself.dataflow import classes, comparisons, wrapping
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.guards import SIGNED_IN, GuardKind, Guards, guard
from checkyourself.dataflow.lattice import truth
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    instance_of,
    items_of,
    name_of,
    object_of,
    one_or_many,
    primary,
    text,
    wrap,
    written,
)
from checkyourself.dataflow.sources import request_value, rows_of
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import (
    NEXT,
    REQUEST,
    UNKNOWN,
    Class,
    Either,
    External,
    Function,
    Instance,
    List,
    Request,
    Rows,
    Value,
    Values,
    Wrapped,
)
from checkyourself.frameworks import python_handlers
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    handle,
    if_permitted,
    request_to,
    until_next,
)
from checkyourself.languages.ir import Op, dotted
from checkyourself.libraries import forms, responses
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.rights import is_admin_name

_METHODS = {
    **{name: name.upper() for name in ("get", "post", "put", "patch", "delete")},
    "list": "GET",
    "retrieve": "GET",
    "create": "POST",
    "update": "PUT",
    "destroy": "DELETE",
}
# The word in a generic view's name that gives it each action.
_GENERIC = {
    "list": ("List", "ModelViewSet"),
    "retrieve": ("Retrieve", "ModelViewSet"),
    "create": ("Create", ".ModelViewSet"),
    "update": ("Update", ".ModelViewSet"),
    "destroy": ("Destroy", "Delete", ".ModelViewSet"),
}
_OF_ONE_ROW = ("retrieve", "update", "destroy")
_MIXINS = (
    "LoginRequiredMixin",
    "PermissionRequiredMixin",
    "UserPassesTestMixin",
    "StaffuserRequiredMixin",
)
_GUARD_MIXIN = Regex(r"(?:(?:[uU]ser|Login|Permissions?|Group|Role|OTP)Required|PassesTest)Mixin$")
_OPEN_BY_DEFAULT = "The REST framework's default permission lets anyone in."


def _unwrapped(view: Value) -> tuple[Value, list[Wrapped]]:
    outside = []
    while isinstance(view, Wrapped):
        outside.append(view)
        view = view.function
    return view, outside


def site_of(view: Value) -> Site | None:
    inner = _unwrapped(wrapping.signature_of(view))[0]
    site = inner.closure.site if isinstance(inner, Function | Class) else None
    return site and site._replace(end=site.start)


def is_exempt(entry: Entry) -> bool:
    """Whether the view opts out of Django's `LoginRequiredMiddleware`."""
    around = (w for layer in entry.layers for w in (layer.function, *_unwrapped(layer.function)[1]))
    return any(name_of(wrapper).endswith("login_not_required") for wrapper in around)


def entries(
    project: Project, route: str, view: Value, site: Site, guards: Guards, defaults: Values
) -> Iterator[Entry]:
    inner, outside = _unwrapped(view)
    if isinstance(inner, Class):
        before = tuple(Layer(until_next, External(w.name), site) for w in outside)
        given = (option for w in outside for option in w.options)
        if passed := next(filter(None, (g.field("permission_classes") for g in given)), None):
            defaults = items_of(passed)
        interp = program_of(project).start(site.path)
        for entry in _class_entries(interp, route, inner, site, defaults):
            yield entry._replace(layers=(*before, *entry.layers), guards=guards)
        return
    options = {w.name.rpartition(".")[2]: w.options for w in outside}
    methods = [written(m).upper() for value in options.get("api_view", ()) for m in items_of(value)]
    method = methods[0] if len(methods) == 1 else ""
    last = Layer(handle, view, site, (REQUEST, python_handlers.path_arguments(route)))
    if "api_view" not in options:
        yield Entry("Django", "", route, site, (last,), guards)
        return
    own = options.get("permission_classes")
    checks = _permissions(items_of(own[0]) if own else defaults, route, method, site)
    cause = "" if own else _OPEN_BY_DEFAULT
    yield Entry("Django REST framework", method, route, site, (*checks, last), guards, cause)


def _class_entries(
    interp: Interpreter, route: str, view: Class, site: Site, defaults: Values
) -> Iterator[Entry]:
    bases = classes.library_bases(interp.program, view)
    rest = any(base.startswith("rest_framework") for base in bases)
    for action, method, suffix, own in _actions(interp, view, bases):
        request = Request(fields=(("method", text(method)),))
        fields = ("request", request), ("action", text(action)), ("kwargs", request_value("params"))
        instance = instance_of(view, fields)
        function = classes.declared(interp.program, view, action)
        where = site_of(function) if function else None
        where = where if where and where.path == site.path else site
        layers = list(_class_guards(interp, instance, bases, where))
        listed = own or _listed_permissions(interp, instance) if rest else None
        permissions = one_or_many(listed) if listed else defaults * rest
        layers += _permissions(permissions, route, method, where, action)
        if function:
            given = REQUEST, python_handlers.path_arguments(f"{route}/<pk>")
            layers.append(Layer(handle, classes.member(interp, instance, action), where, given))
        else:
            layers.append(Layer(_generic, instance, where))
        framework = "Django REST framework" if rest else "Django"
        cause = _OPEN_BY_DEFAULT * (rest and not listed)
        yield Entry(framework, method, route + suffix, where, tuple(layers), cause=cause)


def _actions(
    interp: Interpreter, view: Class, bases: list[str]
) -> Iterator[tuple[str, str, str, Value | None]]:
    """Each action with its HTTP method, the end of its route and its own permissions."""
    program = interp.program
    allowed = classes.declared(program, view, "http_method_names")
    is_set = any("ViewSet" in base for base in bases)
    for action, method in _METHODS.items():
        inherited = any(word in base for word in _GENERIC.get(action, ()) for base in bases)
        served = not allowed or method.lower() in map(written, items_of(allowed))
        if served and (inherited or classes.declared(program, view, action)):
            yield action, method, "/<pk>" if is_set and action in _OF_ONE_ROW else "", None
    for name, node in classes.definition(program, view.closure).members.items():
        if node.op is Op.DECORATED and any(dotted(part) == "action" for part in node.parts[1:]):
            outside = _unwrapped(classes.declared(program, view, name) or UNKNOWN)[1]
            given = tuple(option for wrapper in outside for option in wrapper.options)
            options = Call(interp, name, given, view.closure.site)
            methods = items_of(options.option("methods"))
            method = written(methods[0]).upper() if methods else "GET"
            yield name, method, f"/{name}", options.option("permission_classes")


def _listed_permissions(interp: Interpreter, instance: Instance) -> Value | None:
    if classes.declared(interp.program, instance, "get_permissions"):
        method = classes.member(interp, instance, "get_permissions")
        chosen = interp.call(method, (), instance.closure.site)
        if not name_of(chosen).endswith(".get_permissions"):  # Else its parent chooses.
            settled = isinstance(chosen, List) and Either not in map(type, chosen.items)
            return chosen if settled else UNKNOWN
    return classes.declared(interp.program, instance, "permission_classes")


def _class_guards(
    interp: Interpreter, instance: Instance, bases: list[str], site: Site
) -> Iterator[Layer]:
    program = interp.program
    for base in bases:
        if _GUARD_MIXIN.search(base):
            yield Layer(_permission, External(base), site, (REQUEST,))
    for owner in classes.own_lineage(program, instance):
        for node in classes.definition(program, owner.closure).decorators:
            if dotted(node).endswith("method_decorator") and len(node.parts) > 1:
                given = classes.in_scope_of(program, owner.closure, node.parts[1])
                for decorator in one_or_many(given):
                    guarded = wrapping.decorate(interp, decorator, _HAND_ON, _HAND_ON, site)
                    yield Layer(until_next, guarded, site, (REQUEST,))
    for scheme in items_of(classes.declared(program, instance, "authentication_classes")):
        if isinstance(scheme, Class) and classes.declared(program, scheme, "authenticate"):
            function = classes.member(interp, instance_of(scheme), "authenticate")
            yield Layer(handle, function, site, (REQUEST,))
    for name in ("initial", "check_permissions"):
        if classes.declared(program, instance, name):
            yield Layer(handle, classes.member(interp, instance, name), site, (REQUEST,))
    if classes.declared(program, instance, "dispatch"):
        yield Layer(until_next, classes.member(interp, instance, "dispatch"), site, (REQUEST,))


_HAND_ON = wrap("django.as_view", NEXT)
_KNOWN = ("IsAuthenticated", "IsAdminUser", "DjangoModel", "DjangoObject", "HasAPIKey", *_MIXINS)


def _permissions(
    listed: Values, route: str, method: str, site: Site, action: str = ""
) -> list[Layer]:
    view = object_of((("action", text(action)),), (UNKNOWN,))
    return [Layer(_permission, one, site, (request_to(route, method), view)) for one in listed]


def _permission(interp: Interpreter, layer: Layer) -> None:
    permission = layer.function
    if isinstance(permission, Class | Instance):
        for name in ("has_permission", "has_object_permission"):
            if classes.declared(interp.program, permission, name):
                method = classes.member(interp, instance_of(permission), name)
                given = (*layer.arguments, UNKNOWN)
                if_permitted(interp, layer._replace(function=method, arguments=given))
        names = classes.library_bases(interp.program, permission)
    else:
        names = [name_of(permission)]
    for name in (name.rpartition(".")[2] for name in names):
        lets_read = "ReadOnly" in name and _reads(interp, layer)
        if name not in ("AllowAny", "BasePermission") and not lets_read:
            known = name.startswith(_KNOWN)
            interp.record(Action.GUARD, name, layer.site._replace(name=name), privileged=not known)
            guards = SIGNED_IN if known else guard(GuardKind.UNCONFIRMED, name)
            if not name.startswith(("IsAuthenticated", "LoginRequired")):
                kind = GuardKind.ROLE if is_admin_name(name) else GuardKind.PERMISSION
                guards = guards.plus(guard(kind, name))
            interp.enforce(guards, layer.site)


def _generic(interp: Interpreter, layer: Layer) -> None:
    """What a generic view does with its queryset and its serializer."""
    view, site = layer.function, layer.site
    assert isinstance(view, Instance)
    action = written(view.field("action"))

    def own(name: str, *arguments: Value) -> Value | None:
        declared = classes.declared(interp.program, view, name)
        if not isinstance(declared, Function | Wrapped):
            return declared
        return primary(interp.call(classes.member(interp, view, name), arguments, site))

    form = own("get_serializer_class") or own("serializer_class") or own("form_class") or UNKNOWN
    found = own("get_object") or own("get_queryset") or own("queryset") or own("model") or UNKNOWN
    if isinstance(found, Class):
        found = rows_of(interp.record(Action.READ, found.name, site))
    given: Values = (request_value("body"),)
    if action != "create":
        if not isinstance(found, Rows):
            return
        keys = found.query.keys + (as_field("id", request_value("params.pk")),) * (action != "list")
        rows = rows_of(interp.record(Action.READ, found.query.target, site, keys))
        if action == "destroy":
            if own("perform_destroy", rows) is None:
                interp.record(Action.DELETE, rows.query.target, site, keys)
            return
        given = (rows,) if action in ("list", "retrieve") else (rows, *given)
    if not isinstance(form, Class):
        return
    call = Call(interp, "save", given, site)
    bound = forms.bind(call, form)
    if action in ("list", "retrieve"):
        responses.note_body(interp, bound.field("data") or UNKNOWN, site)
    elif own(f"perform_{action}", bound) is None and own("form_valid", bound) is None:
        forms.save(call._replace(arguments=()), bound)


def _reads(interp: Interpreter, layer: Layer) -> bool:
    method = interp.member(layer.arguments[0], "method")
    return truth(comparisons.equals(interp, method, text("GET"), layer.site)) is True
