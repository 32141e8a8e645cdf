"""What each framework's registrations mean: a route, middleware or a mounted router."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.dataflow import members, texts
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNCONFIRMED
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import items_of, primary, written
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter, Mode, Registration
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    NEXT,
    REPLY,
    REQUEST,
    UNKNOWN,
    Class,
    External,
    Function,
    List,
    Literal,
    Object,
    Pattern,
    Router,
    Text,
    Value,
    Values,
    replace,
)
from checkyourself.frameworks import python_handlers
from checkyourself.frameworks.chain import (
    Layer,
    Runner,
    handle,
    request_to,
    unless_answered,
    until_next,
)
from checkyourself.frameworks.django_views import site_of
from checkyourself.languages.lowered import function_at
from checkyourself.libraries import wrappers
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.routers import METHODS, PYTHON
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_LINK = Regex(rb"\n[ \t]*\.(\w+)\(")
_FASTIFY_HOOKS = ("onRequest", "preValidation", "preHandler")


class Hook(NamedTuple):
    path: str
    run: Runner
    function: Value
    site: Site
    # Empty if it runs for all.
    methods: tuple[str, ...] = ()
    # Set by `router.param`: it runs only where that router's own path has this parameter.
    parameter: str = ""


class Mount(NamedTuple):
    path: str
    router: Router
    hooks: tuple[Hook, ...] = ()


class Route(NamedTuple):
    path: str
    method: str
    hooks: tuple[Hook, ...]
    handler: Value
    site: Site


def own_prefix(router: Value) -> str:
    return _path(router.field("prefix") or router.field("url_prefix"))


def own_hooks(router: Router) -> tuple[Hook, ...]:
    return _dependencies(router.field("dependencies"), router.site)


def _path(value: Value | None) -> str:
    return texts.shown(value).replace(HOLE, "") if value else ""


def _dependencies(listed: Value | None, site: Site) -> tuple[Hook, ...]:
    items = items_of(primary(listed)) if listed else ()
    return tuple(Hook("", python_handlers.depend, item, site) for item in items)


def parts_of(project: Project, one: Registration) -> Iterator[Hook | Mount | Route]:
    interp = program_of(project).start(one.site.path)
    call = Call(interp, one.verb, one.arguments, one.site, one.router)
    if one.router.framework in PYTHON:
        yield from _python(call)
    elif one.router.framework != "Django REST framework":
        yield from _script(call, one.router.framework)


def _flattened(interp: Interpreter, values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        value = members.default_export(interp.program, primary(value))
        yield from _flattened(interp, value.items) if isinstance(value, List) else (value,)


def _script(call: Call, framework: str) -> Iterator[Hook | Mount | Route]:
    verb, site = call.name, call.site
    given = list(_flattened(call.interp, call.arguments))
    paths = [_path(v) for v in given if isinstance(v, Text)] or [""]
    run = fastify_hook if framework == "Fastify" else until_next
    rest: list[Value] = [v for v in given if not isinstance(v, Text | Object | Pattern | Literal)]
    if verb == "addHook":
        yield from (
            Hook("", run, function, site) for function in rest if paths[0] in _FASTIFY_HOOKS
        )
    elif verb == "param":
        run = _koa_parameter if framework == "Koa" else until_next
        yield from (Hook("", run, f, site, parameter=name) for name in paths if name for f in rest)
    elif (
        verb in ("use", "mount")
        or (verb == "route" and rest)
        or (verb == "all" and "*" in paths[0])
    ):
        for path in paths:
            for value in rest:
                yield (
                    Mount(path, value)
                    if isinstance(value, Router)
                    else Hook(path, run, value, site)
                )
    elif rest and (verb == "all" or "*" in paths[-1]) and _hands_on(call, rest[-1]):
        methods = tuple(m.upper() for m in (*paths[:-1], verb) if m.lower() in METHODS[:-1])
        yield from (Hook(paths[-1], run, function, site, methods) for function in rest)
    elif handler := call.option("handler") or (rest.pop() if rest else None):
        rest += _flattened(call.interp, filter(None, map(call.option, _FASTIFY_HOOKS)))
        method = verb if verb in METHODS else _path(call.option("method"))
        hooks = tuple(Hook("", run, function, site) for function in rest)
        if isinstance(handler, CALLABLE):
            yield Route(
                _path(call.option("url")) or paths[-1],
                method.upper().replace("ALL", ""),
                hooks,
                handler,
                _own_link(call, handler),
            )


def _hands_on(call: Call, last: Value) -> bool:
    """Whether a route has no handler, only middleware, as in `app.post("/api/*", guard)`."""
    if not isinstance(last, Function):
        return wrappers.is_guard(last)
    interp = call.interp.program.start(call.site.path, Mode.OPEN)
    takes_reply = len(function_at(interp.project, *last.closure.site[:3]).parameters) > 2
    interp.call(last, (REQUEST, REPLY, NEXT) if takes_reply else (REQUEST, NEXT), call.site)
    return any(effect.action is Action.NEXT for effect in interp.effects)


def _own_link(call: Call, handler: Value) -> Site:
    """Each call in `app.get(...).post(...)` starts where the chain does, so find its own part."""
    site, source = call.site, call.interp.project.text(call.site.path)
    inner = handler.closure.site if isinstance(handler, Function) else site
    end = inner.start if inner.path == site.path and site.start < inner.start else site.end
    links = _LINK.finditer(source, site.start, min(end, site.end))
    starts = [link.start(1) for link in links if link[1] == call.name.encode()]
    return site._replace(start=starts[-1]) if starts else site


def _koa_parameter(interp: Interpreter, layer: Layer) -> None:
    """Koa gives the parameter's value first, where Express gives it last."""
    *usual, value = layer.arguments
    until_next(interp, layer._replace(arguments=(value, *usual)))


def fastify_hook(interp: Interpreter, layer: Layer) -> None:
    """A hook may turn the caller away by replying, with nothing in its result to show it."""
    first = len(interp.effects)
    if isinstance(layer.function, External):
        wrappers.enter(interp, layer.function, layer.site)
    unless_answered(interp, layer)
    if any(effect.action is Action.GUARD for effect in interp.effects[first:]):
        interp.enforce(
            SIGNED_IN if isinstance(layer.function, Function) else UNCONFIRMED, layer.site
        )


def _python(call: Call) -> Iterator[Hook | Mount | Route]:
    verb, site, first = call.name, call.site, primary(call.argument(0))
    function = call.option("view_func", "endpoint") if verb.startswith("add_") else None
    last = next((a for a in reversed(call.arguments) if isinstance(a, (*CALLABLE, Class))), UNKNOWN)
    function = function if function and isinstance(function, CALLABLE) else last
    hooks = _dependencies(call.option("dependencies"), site)
    if verb in ("include_router", "register_blueprint", "mount", "add_namespace"):
        inner = primary(call.argument(1)) if verb == "mount" else first
        path = _path(first if verb == "mount" else call.option("prefix", "url_prefix"))
        if verb == "add_namespace":
            path = _path(call.option("path") or call.argument(1)) if call.arguments[1:] else ""
        if isinstance(inner, Router):
            yield Mount(
                path,
                replace(inner, fields=()) if path and inner.framework == "Flask" else inner,
                hooks,
            )
    elif verb.startswith("before_"):
        yield Hook("", unless_answered, function, site)
    elif verb in ("middleware", "add_middleware"):
        yield Hook(
            "",
            python_handlers.middleware,
            call.option("dispatch") or (function if verb == "middleware" else first),
            site,
        )
    elif function is not UNKNOWN:
        listed = call.option("methods")
        methods = (
            list(map(written, items_of(listed))) if listed else [verb if verb in METHODS else "GET"]
        )
        method = "" if len(methods) != 1 else methods[0].upper()
        path = _path(
            call.argument(1) if verb == "add_resource" else call.option("path", "rule") or first
        )
        for own, handler in python_handlers.methods_of(call.interp, function) or [
            (method, function)
        ]:
            yield Route(path, own, hooks, handler, site_of(handler) or site)


def layers(framework: str, hooks: list[Hook], route: Route, path: str) -> tuple[Layer, ...]:
    """Middleware that serves many routes is told this one's path, since it may decide by it."""
    rest = (
        (NEXT,)
        if framework in ("Hono", "Koa", "FastAPI")
        else ()
        if framework == "Flask"
        else (REPLY, NEXT)
    )

    def given_to(hook: Hook) -> Values:
        if framework == "Flask":
            return ()
        inside = path.removeprefix(hook.path) or "/"
        relative = {"path": inside, "url": inside} if framework == "Express" else {}
        value = (request_value(f"params.{hook.parameter}"),) if hook.parameter else ()
        return request_to(path, route.method, **relative), *rest, *value

    shared = (Layer(h.run, h.function, h.site, given_to(h)) for h in hooks)
    if framework == "Flask":
        shared = (
            Layer(python_handlers.flask_hook, h.function, h.site, (request_to(path, route.method),))
            for h in hooks
        )
    own = (Layer(hook.run, hook.function, hook.site, (REQUEST, *rest)) for hook in route.hooks)
    if framework == "FastAPI":
        return *shared, *own, Layer(python_handlers.inject, route.handler, route.site)
    arguments = (
        (python_handlers.path_arguments(path),) if framework == "Flask" else (REQUEST, *rest)
    )
    return *shared, *own, Layer(handle, route.handler, route.site, arguments)
