"""What Python's frameworks share: path arguments, views in wrappers, and middleware classes."""

from checkyourself.dataflow import classes, wrapping
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import instance_of, name_of, object_of
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    NEXT,
    UNKNOWN,
    Class,
    Function,
    Instance,
    List,
    Native,
    Value,
    Wrapped,
    replace,
)
from checkyourself.frameworks.chain import Layer, unless_answered, until_next
from checkyourself.frameworks.search import items_with_sites, site_in
from checkyourself.libraries import wrappers
from checkyourself.project.regex import Regex

_PATH_PARAMETER = Regex(r"<(?:(\w+):)?(\w+)>")
_FREE_TEXT = ("", "path", "str", "string")
AS_VIEW = "django.as_view"


def _hand_on(call: Call) -> Value:
    return call.interp.call(NEXT, (), call.site)


# Stands for the rest of a view, whatever it is given.
HAND_ON = Native("next", _hand_on)


def path_arguments(route: str) -> Value:
    """Only the `path` converter lets a value hold a slash, but any text may hold a quote."""
    fields = tuple(
        (
            name,
            request_value(f"params.{name}", Source.INPUT if kind in _FREE_TEXT else Source.TYPED),
        )
        for kind, name in _PATH_PARAMETER.findall(route)
    )
    return object_of(role="keywords", fields=fields)


def unwrapped(view: Value) -> tuple[Value, list[Wrapped]]:
    """A view, and the wrappers around it, outermost first."""
    outside = []
    while isinstance(view, Wrapped):
        outside.append(view)
        view = view.function
    return view, outside


def rewrapped(outside: list[Wrapped], function: Value) -> Value:
    for wrapper in reversed(outside):
        function = function if wrapper.name == AS_VIEW else replace(wrapper, function=function)
    return function


def site_of(view: Value) -> Site | None:
    """Where a view is defined."""
    inner = unwrapped(wrapping.signature_of(view))[0]
    site = inner.closure.site if isinstance(inner, Function | Class) else None
    return site and site._replace(end=site.start)


def middleware(interp: Interpreter, layer: Layer) -> None:
    """A Starlette or Django middleware: a function, or a class with one of the usual methods."""
    function, request = layer.function, layer.arguments[0]
    if isinstance(function, Function):
        if (
            len(layer.arguments) == 1
        ):  # Django's is a factory, which is given the rest of the chain.
            function = interp.call(function, (HAND_ON,), layer.site)
        until_next(interp, layer._replace(function=function))
    elif isinstance(function, Class):
        instance = instance_of(function, (("get_response", HAND_ON), ("app", HAND_ON)))
        for name in ("process_request", "dispatch", "__call__", "process_view"):
            if classes.declared(interp.program, function, name):
                run = unless_answered if name.startswith("process") else until_next
                given = request, UNKNOWN if name == "process_view" else NEXT
                run(interp, Layer(run, classes.member(interp, instance, name), layer.site, given))
                interp.alive = True
    elif name_of(function).endswith("LoginRequiredMiddleware"):
        interp.record(Action.GUARD, "LoginRequiredMiddleware", layer.site, privileged=False)
        interp.enforce(SIGNED_IN, layer.site)
    else:
        wrappers.enter(interp, function, layer.site)


def attribute_site(interp: Interpreter, view: Class | Instance, name: str) -> Site:
    """Where a class, or the nearest of its ancestors, sets an attribute."""
    for owner in classes.own_lineage(interp.program, view):
        if node := classes.definition(interp.program, owner.closure).members.get(name):
            return site_in(owner.closure.site.path, node)
    return view.closure.site


def listed(interp: Interpreter, view: Class | Instance, name: str) -> list[tuple[Value, Site]]:
    """The items of a class's list, each with the place that lists it."""
    value, site = classes.declared(interp.program, view, name), attribute_site(interp, view, name)
    if isinstance(value, List):
        return items_with_sites(interp.project, site, value)
    return [(value, site)] if value else []
