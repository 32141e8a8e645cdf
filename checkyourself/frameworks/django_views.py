"""Django's and Django REST framework's views: functions, classes, mixins and permissions."""

from collections.abc import Iterator

from checkyourself.dataflow import calls, classes, comparisons, members
from checkyourself.dataflow.effects import PLAUSIBLE, SIGNED_IN, Act, Proofs, Site
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    as_field,
    compound,
    primary,
    request_value,
    text,
    truth,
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
from checkyourself.libraries import forms, responses, rows, wrappers
from checkyourself.libraries.call import Call
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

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


def _unwrapped(view: Value) -> tuple[Value, list[Value]]:
    outside = []
    while view.kind is Kind.WRAPPED:
        outside.append(view)
        view = view.items[0]
    return view, outside


def site_of(view: Value) -> Site | None:
    inner = _unwrapped(view.field("__wrapped__") or view)[0]
    site: Site | None = inner.ref.site if inner.kind in (Kind.FUNCTION, Kind.CLASS) else None
    return site and site._replace(end=site.start)


def is_exempt(entry: Entry) -> bool:
    """Whether the view opts out of Django's `LoginRequiredMiddleware`."""
    around = (w for layer in entry.layers for w in (layer.function, *_unwrapped(layer.function)[1]))
    return any(wrapper.text.endswith("login_not_required") for wrapper in around)


def entries(
    project: Project,
    route: str,
    view: Value,
    site: Site,
    proofs: Proofs,
    defaults: tuple[Value, ...],
) -> Iterator[Entry]:
    inner, outside = _unwrapped(view)
    if inner.kind is Kind.CLASS:
        before = tuple(Layer(until_next, Value(Kind.EXTERNAL, w.text), site) for w in outside)
        given = (option for w in outside for option in wrappers.options_of(w))
        if passed := next(filter(None, (g.field("permission_classes") for g in given)), None):
            defaults = passed.items
        for entry in _class_entries(
            Walk(project, site.path, Mode.SETUP), route, inner, site, defaults
        ):
            yield entry._replace(layers=(*before, *entry.layers), proofs=proofs)
        return
    options = {w.text.rpartition(".")[2]: wrappers.options_of(w) for w in outside}
    methods = [item.text.upper() for value in options.get("api_view", ()) for item in value.items]
    method = methods[0] if len(methods) == 1 else ""
    last = Layer(handle, view, site, (REQUEST, python_handlers.path_arguments(route)))
    if "api_view" not in options:
        yield Entry("Django", "", route, site, (last,), proofs)
        return
    own = options.get("permission_classes")
    checks = _permissions(own[0].items if own else defaults, route, method, site)
    cause = "" if own else _OPEN_BY_DEFAULT
    yield Entry("Django REST framework", method, route, site, (*checks, last), proofs, cause)


def _class_entries(
    walk: Walk, route: str, view: Value, site: Site, defaults: tuple[Value, ...]
) -> Iterator[Entry]:
    bases = classes.library_bases(walk.project, view)
    rest = any(base.startswith("rest_framework") for base in bases)
    for action, method, suffix, own in _actions(walk, view, bases):
        request = REQUEST._replace(fields=(("method", text(method)),))
        fields = ("request", request), ("action", text(action)), ("kwargs", request_value("params"))
        instance = compound(Kind.INSTANCE, view.text, (), fields, view.ref)
        function = classes.declared(walk.project, view, action)
        where = site_of(function) if function else None
        where = where if where and where.path == site.path else site
        layers = list(_class_guards(walk, instance, bases, where))
        listed = own or _listed_permissions(walk, instance) if rest else None
        layers += _permissions(
            listed.items or (() if listed.kind is Kind.LIST else (listed,))
            if listed
            else defaults * rest,
            route,
            method,
            where,
            action,
        )
        if function:
            given = REQUEST, python_handlers.path_arguments(f"{route}/<pk>")
            layers.append(Layer(handle, classes.member(walk, instance, action), where, given))
        else:
            layers.append(Layer(_generic, instance, where))
        framework = "Django REST framework" if rest else "Django"
        yield Entry(
            framework,
            method,
            route + suffix,
            where,
            tuple(layers),
            cause=_OPEN_BY_DEFAULT * (rest and not listed),
        )


def _actions(
    walk: Walk, view: Value, bases: list[str]
) -> Iterator[tuple[str, str, str, Value | None]]:
    """Each action with its HTTP method, the end of its route and its own permissions."""
    project = walk.project
    allowed = classes.declared(project, view, "http_method_names")
    is_set = any("ViewSet" in base for base in bases)
    for action, method in _METHODS.items():
        inherited = any(word in base for word in _GENERIC.get(action, ()) for base in bases)
        served = not allowed or method.lower() in (item.text for item in allowed.items)
        if served and (inherited or classes.declared(project, view, action)):
            yield action, method, "/<pk>" if is_set and action in _OF_ONE_ROW else "", None
    for name, node in classes.definition(project, view.ref).members.items():
        if node.op is Op.DECORATED and any(dotted(part) == "action" for part in node.parts[1:]):
            outside = _unwrapped(classes.declared(project, view, name) or UNKNOWN)[1]
            options = Call(
                walk, name, tuple(v for w in outside for v in wrappers.options_of(w)), view.ref.site
            )
            methods = (options.option("methods") or UNKNOWN).items
            method = methods[0].text.upper() if methods else "GET"
            yield name, method, f"/{name}", options.option("permission_classes")


def _listed_permissions(walk: Walk, instance: Value) -> Value | None:
    if classes.declared(walk.project, instance, "get_permissions"):
        chosen = calls.call(
            walk, classes.member(walk, instance, "get_permissions"), (), instance.ref.site
        )
        if not chosen.text.endswith(".get_permissions"):  # Else it left the choice to its parent.
            settled = chosen.kind is Kind.LIST and all(
                i.kind is not Kind.EITHER for i in chosen.items
            )
            return chosen if settled else UNKNOWN
    return classes.declared(walk.project, instance, "permission_classes")


def _class_guards(walk: Walk, instance: Value, bases: list[str], site: Site) -> Iterator[Layer]:
    project = walk.project
    for base in bases:
        if _GUARD_MIXIN.search(base):
            yield Layer(_permission, Value(Kind.EXTERNAL, base), site, (REQUEST,))
    for owner in classes.lineage(project, instance.ref):
        for node in (
            classes.definition(project, owner.ref).decorators if owner.kind is Kind.CLASS else ()
        ):
            if dotted(node).endswith("method_decorator") and len(node.parts) > 1:
                given = classes.in_scope_of(project, owner.ref, node.parts[1])
                for decorator in given.items if given.kind is Kind.LIST else (given,):
                    guarded = calls.decorate(walk, decorator, _HAND_ON, _HAND_ON, site)
                    yield Layer(until_next, guarded, site, (REQUEST,))
    for scheme in (classes.declared(project, instance, "authentication_classes") or UNKNOWN).items:
        if scheme.kind is Kind.CLASS and classes.declared(project, scheme, "authenticate"):
            function = classes.member(walk, scheme._replace(kind=Kind.INSTANCE), "authenticate")
            yield Layer(handle, function, site, (REQUEST,))
    for name in ("initial", "check_permissions"):
        if classes.declared(project, instance, name):
            yield Layer(handle, classes.member(walk, instance, name), site, (REQUEST,))
    if classes.declared(project, instance, "dispatch"):
        yield Layer(until_next, classes.member(walk, instance, "dispatch"), site, (REQUEST,))


_HAND_ON = wrappers.wrap("django.as_view", Value(Kind.NEXT))


def _permissions(
    listed: tuple[Value, ...], route: str, method: str, site: Site, action: str = ""
) -> list[Layer]:
    view = compound(Kind.OBJECT, "", (UNKNOWN,), (("action", text(action)),))
    return [Layer(_permission, one, site, (request_to(route, method), view)) for one in listed]


def _permission(walk: Walk, layer: Layer) -> None:
    permission = layer.function
    if permission.kind in (Kind.CLASS, Kind.INSTANCE):
        instance = Value(Kind.INSTANCE, permission.text, ref=permission.ref)
        for name in ("has_permission", "has_object_permission"):
            if classes.declared(walk.project, permission, name):
                given = (*layer.arguments, UNKNOWN)
                if_permitted(
                    walk,
                    layer._replace(function=classes.member(walk, instance, name), arguments=given),
                )
        names = classes.library_bases(walk.project, permission)
    else:
        names = [permission.text]
    for name in (name.rpartition(".")[2] for name in names):
        if name not in ("AllowAny", "BasePermission") and not (
            "ReadOnly" in name and _reads(walk, layer)
        ):
            known = name.startswith(
                (
                    "IsAuthenticated",
                    "IsAdminUser",
                    "DjangoModel",
                    "DjangoObject",
                    "HasAPIKey",
                    *_MIXINS,
                )
            )
            walk.record(Act.GUARD, name, layer.site._replace(name=name), privileged=not known)
            walk.prove(SIGNED_IN if known else PLAUSIBLE)
            if not name.startswith(("IsAuthenticated", "LoginRequired")):
                walk.record(Act.ROLE_TEST, "admin", layer.site)


def _reads(walk: Walk, layer: Layer) -> bool:
    method = members.member(walk, layer.arguments[0], "method")
    return truth(comparisons.equals(walk, method, text("GET"), layer.site)) is True


def _generic(walk: Walk, layer: Layer) -> None:
    """What a generic view does with its queryset and its serializer."""
    view, site, project = layer.function, layer.site, walk.project
    action = (view.field("action") or UNKNOWN).text

    def own(name: str, *arguments: Value) -> Value | None:
        declared = classes.declared(project, view, name)
        callable_ = declared and declared.kind in (Kind.FUNCTION, Kind.WRAPPED)
        return (
            primary(calls.call(walk, classes.member(walk, view, name), arguments, site))
            if callable_
            else declared
        )

    form = own("get_serializer_class") or own("serializer_class") or own("form_class") or UNKNOWN
    found = own("get_object") or own("get_queryset") or own("queryset") or own("model") or UNKNOWN
    if found.kind is Kind.CLASS:
        found = rows.result(walk.record(Act.READ, found.text, site))
    if found.kind is Kind.ROW and action != "create":
        step = found.ref
        keys = step.keys + (as_field("id", request_value("params.pk")),) * (action != "list")
        found = rows.result(walk.record(Act.READ, step.target, site, keys))
    elif action != "create":
        return
    if action == "destroy":
        if own("perform_destroy", found) is None:
            walk.record(Act.DELETE, found.ref.target, site, found.ref.keys)
        return
    given = {"list": (found,), "retrieve": (found,), "create": (request_value("body"),)}.get(
        action, (found, request_value("body"))
    )
    call = Call(walk, "save", given, site)
    if form.kind is not Kind.CLASS:
        return
    bound = forms.bind(call, form)
    if action in ("list", "retrieve"):
        responses.note_body(walk, bound.field("data") or UNKNOWN, site)
    elif own(f"perform_{action}", bound) is None and own("form_valid", bound) is None:
        forms.save(call._replace(arguments=()), bound)
