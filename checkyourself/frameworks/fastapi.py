"""FastAPI: routes, included routers, mounted apps, dependencies and middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, is_keywords, items_of, primary, written
from checkyourself.dataflow.state import MAKE
from checkyourself.dataflow.values import NEXT, REQUEST, UNKNOWN, External, Router, Value
from checkyourself.frameworks import fastapi_dependencies, python_views
from checkyourself.frameworks.chain import Layer, request_to, unconfirmed
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.routing.parts import (
    Hook,
    Mount,
    Part,
    Route,
    Style,
    is_gateway,
    is_lost,
    option_of_call,
)
from checkyourself.libraries.routers import METHODS, routers_in

_SOCKETS = ("websocket", "add_api_websocket_route")
_ROUTES = (*METHODS, *_SOCKETS, "api_route", "add_api_route")
# Starlette's own, before which no dependency runs.
_PLAIN_ROUTES = ("route", "add_route")


def parts(call: Call, router: Router) -> Iterator[Part]:
    verb, site, first = call.name, call.site, call.argument(0)
    given = [one for one in call.arguments if not is_keywords(one)]
    if verb == MAKE:
        yield from _dependencies(call)
        for one in option_of_call(call, "middleware"):
            yield _middleware(next(iter(arguments_of(one.value)), one.value), call)
    elif verb == "include_router":
        inner = call.option("router") or first
        yield from _mounts(call, call.option("prefix"), inner, _dependencies(call))
    elif verb in ("mount", "host"):
        inner = call.option("app") or call.argument(1)
        yield from _mounts(call, first if verb == "mount" else None, inner, ())
    elif verb in ("middleware", "add_middleware") and given:
        yield _middleware(call.option("dispatch") or given[-(verb == "middleware")], call)
    elif verb in (*_ROUTES, *_PLAIN_ROUTES):
        handler = primary(call.option("endpoint") or (given[-1] if given else UNKNOWN))
        listed = call.option("methods")
        methods = [verb if verb in METHODS else "WS" if verb in _SOCKETS else "GET"]
        methods = list(map(written, items_of(listed))) if listed else methods
        method = methods[0].upper() if len(methods) == 1 else ""
        path = paths.path_of(call.option("path") or first, site)
        where = python_views.site_of(handler) or site
        yield Route(path, method, _dependencies(call), handler, where, verb in _PLAIN_ROUTES)


def _mounts(
    call: Call, place: Value | None, inner: Value, hooks: tuple[Hook, ...]
) -> Iterator[Part]:
    path, is_sealed = paths.path_of(place, call.site), call.name != "include_router"
    yield from (Mount(path, router, hooks, is_sealed) for router in routers_in(inner))
    if is_gateway(inner):
        yield Route(path, "", hooks, inner, call.site, is_sealed)
    elif is_lost(inner):
        yield Mount(path, None)


def _middleware(function: Value, call: Call) -> Hook:
    return Hook(python_views.middleware, primary(function), call.site, is_app_wide=True)


def _dependencies(call: Call) -> tuple[Hook, ...]:
    return tuple(
        one.as_hook(fastapi_dependencies.depend)._replace(site=one.value.site or one.site)
        if isinstance(one.value, External) and not is_lost(one.value)
        else one.as_hook(unconfirmed)
        for one in option_of_call(call, "dependencies")
    )


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    ordered = sorted(hooks, key=lambda hook: not hook.is_app_wide)
    yield from (hook.as_layer(request_to(path, route.method), NEXT) for hook in ordered)
    yield from (hook.as_layer(REQUEST, NEXT) for hook in route.hooks)
    yield Layer(fastapi_dependencies.inject, route.handler, route.site)


STYLE = Style(parts, layers)
