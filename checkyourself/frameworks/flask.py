"""Flask and Quart: routes, class-based views, blueprints and `before_request`."""

from collections.abc import Iterator

from checkyourself.dataflow import classes, wrapping
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    fields_in,
    instance_of,
    is_keywords,
    items_of,
    object_of,
    primary,
    written,
)
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import CALLABLE, UNKNOWN, Class, Router, Text, Value, Values
from checkyourself.frameworks import python_views
from checkyourself.frameworks.chain import Layer, handle, request_to, unless_answered, until_next
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.routing.parts import Hook, Mount, Part, Route, Style, is_lost
from checkyourself.libraries.routers import METHODS, routers_in

_DISPATCH = "dispatch_request"


def parts(call: Call, router: Router) -> Iterator[Part]:
    verb, site, first = call.name, call.site, call.argument(0)
    if verb in ("register_blueprint", "add_namespace"):
        place = call.option("url_prefix", "path")
        if isinstance(call.argument(1), Text):
            place = call.argument(1)
        path = paths.path_of(place, site)
        mounts = [Mount(path, one, replaces_prefix=place is not None) for one in routers_in(first)]
        yield from mounts or [Mount(path, None)] * is_lost(first)
    elif verb.startswith("before_"):
        function = call.arguments[-1] if call.arguments else UNKNOWN
        yield Hook(_before_request, function, site, is_app_wide=verb == "before_app_request")
    elif verb in (*METHODS, "route", "add_url_rule", "add_resource"):
        yield from _routes(call, items_of(router.field("decorators")))


def _routes(call: Call, decorators: Values) -> Iterator[Route]:
    given = [one for one in call.arguments if not is_keywords(one)]
    last = next((one for one in reversed(given) if isinstance(one, (*CALLABLE, Class))), None)
    view = call.option("view_func") or last
    if view is None and call.name == "add_url_rule" and len(given) < 3:
        return  # It only names an endpoint.
    view = primary(view or UNKNOWN)
    listed = call.option("methods")
    methods = [call.name if call.name in METHODS else "GET"]
    methods = list(map(written, items_of(listed))) if listed else methods
    method = methods[0].upper() if len(methods) == 1 else ""
    place = call.option("rule") or call.argument(call.name == "add_resource")
    path = paths.path_of(place, call.site)
    inner, outside = python_views.unwrapped(view)
    if not isinstance(inner, Class):
        yield Route(path, method, (), view, python_views.site_of(view) or call.site)
        return
    for own, hooks, handler in _methods(call.interp, inner, decorators):
        site = python_views.site_of(handler) or call.site
        yield Route(path, own, hooks, python_views.rewrapped(outside, handler), site)


def _methods(
    interp: Interpreter, view: Class, outer: Values
) -> Iterator[tuple[str, tuple[Hook, ...], Value]]:
    """The handlers of a class-based view, each inside the decorators that the class lists."""
    program, site = interp.program, view.closure.site
    instance = instance_of(view, (), (object_of(((_DISPATCH, python_views.HAND_ON),), (UNKNOWN,)),))
    names = [name for name in METHODS[:-1] if classes.declared(program, view, name)]
    dispatches = classes.declared(program, view, _DISPATCH) is not None
    hooks: tuple[Hook, ...] = ()
    if names and dispatches:
        hooks = (Hook(until_next, classes.member(interp, instance, _DISPATCH), site),)
    for name in names or [_DISPATCH] * dispatches:
        original = handler = classes.member(interp, instance_of(view), name)
        for decorator, place in (*_decorators(interp, view, name), *((one, site) for one in outer)):
            handler = wrapping.decorate(interp, decorator, handler, original, place)
        yield name.upper() if names else "", hooks, handler


def _decorators(interp: Interpreter, view: Class, method: str) -> Iterator[tuple[Value, Site]]:
    bases = classes.library_bases(interp.program, view)
    is_plain = bool(bases) and all(base.endswith("View") for base in bases)
    for name in ("decorators",) if is_plain else ("method_decorators", "decorators"):
        for decorator, site in python_views.listed(interp, view, name):
            by_method = fields_in(decorator)  # Flask-RESTful may list them for each method.
            chosen = items_of(decorator.field(method)) if by_method else (decorator,)
            yield from ((one, site) for one in chosen)


def _before_request(interp: Interpreter, layer: Layer) -> None:
    """It reads the path from Flask's global request."""
    attached, route = interp.attached, fields_in(layer.arguments[0])
    interp.attached += route
    unless_answered(interp, layer._replace(arguments=()))
    interp.attached = tuple(p for p in interp.attached if p in attached or p not in route)


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    yield from (hook.as_layer(request_to(path, route.method)) for hook in hooks)
    yield from (hook.as_layer() for hook in route.hooks)
    yield Layer(handle, route.handler, route.site, (python_views.path_arguments(path),))


STYLE = Style(parts, layers)
