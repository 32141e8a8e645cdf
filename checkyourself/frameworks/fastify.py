"""Fastify: a hook covers its plugin and those inside it, and turns a caller away by replying."""

from collections.abc import Iterator

from checkyourself.dataflow import refusals
from checkyourself.dataflow.effects import Refusal
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import is_unresolved, name_of, object_of, one_or_many, written
from checkyourself.dataflow.values import (
    NEXT,
    NONE,
    REPLY,
    REQUEST,
    UNKNOWN,
    Native,
    Object,
    Router,
    Value,
)
from checkyourself.frameworks.chain import Layer, handle, request_to, until_next
from checkyourself.frameworks.routing import middleware, paths
from checkyourself.frameworks.routing.parts import (
    Given,
    Hook,
    Mount,
    Part,
    Route,
    Style,
    arguments_of_call,
    is_gateway,
    is_lost,
    option_of_call,
)
from checkyourself.frameworks.routing.setup import registrations
from checkyourself.libraries.routers import METHODS, routers_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
# These plugins add a hook of their own to all the routes beside them.
_HOOKING = Regex(r"rate-limit|bearer-auth")


def parts(call: Call, router: Router) -> Iterator[Part]:
    verb, first = call.name, call.argument(0)
    if verb == "addHook" and first.constant in _HOOKS:
        yield from (_hook(call, one) for part in arguments_of_call(call)[1:] for one in part)
    elif verb == "use":
        path = paths.path_of(first, call.site)
        yield from (Mount(path, inner) for inner in routers_in(call.argument(1)))
    elif verb == "register":
        path = paths.path_of(call.option("prefix"), call.site)
        if _HOOKING.search(name_of(first)):
            yield Hook(until_next, first, call.site)
        elif is_gateway(first):
            yield Route(path, "", (), first, call.site)
        elif is_lost(first) or "autoload" in name_of(first):
            yield Mount(path, None)
    elif verb in (*METHODS, "route") and call.arguments:
        hooks = tuple(_hook(call, one) for name in _HOOKS for one in option_of_call(call, name))
        listed = list(map(written, one_or_many(call.option("method") or NONE)))
        method = verb if verb in METHODS else listed[0] if len(listed) == 1 else ""
        path = paths.path_of(first if verb in METHODS else call.option("url", "path"), call.site)
        last = call.arguments[-1]
        handler = (call.option("handler") or UNKNOWN) if isinstance(last, Object) else last
        method = method.upper().replace("ALL", "")
        yield Route(path, method, hooks, handler, middleware.own_link(call))


def _hook(call: Call, given: Given) -> Hook:
    """`fastify.authenticate` is whatever `decorate` gave that name."""
    if is_unresolved(given.value):
        found = _decorations(call.interp.project).get(name_of(given.value)[1:], ())
        given = given._replace(value=found[0]) if len(found) == 1 else given
    return given.as_hook(until_next)


@fact
def _decorations(project: Project) -> dict[str, tuple[Value, ...]]:
    found: dict[str, dict[object, Value]] = {}
    for one in (one for run in registrations(project) for one in run.registrations):
        if one.verb == "decorate" and len(one.arguments) > 1:
            found.setdefault(written(one.arguments[0]), {})[one.site] = one.arguments[1]
    return {name: tuple(values.values()) for name, values in found.items()}


def _reply() -> Value:
    """What a hook is given. Once it has sent anything, no handler runs."""
    sends = ("send", "redirect", "callNotFound", "unauthorized", "forbidden")
    chained = ("code", "status", "header", "headers", "type")
    methods = {name: Native(name, _send if name in sends else _set) for name in sends + chained}
    return object_of(tuple(methods.items()), (REPLY,))


def _set(call: Call) -> Value:
    if call.name in ("code", "status"):
        status = "".join(refusals.said_by(call.arguments)[:1])
        call.interp.refusal = max(call.interp.refusal, refusals.of_response(status, ()))
    return _HOOK_REPLY


def _send(call: Call) -> Value:
    said = (call.name, *refusals.said_by(call.arguments))
    refusal = refusals.of_response("redirect" if call.name == "redirect" else "", said)
    call.interp.refuse(max(refusal, Refusal.EMPTY))
    return UNKNOWN


_HOOK_REPLY = _reply()


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    request = request_to(path, route.method, url=path, routerPath=path)
    yield from (hook.as_layer(request, _HOOK_REPLY, NEXT) for hook in hooks)
    yield from (hook.as_layer(REQUEST, _HOOK_REPLY, NEXT) for hook in route.hooks)
    yield Layer(handle, route.handler, route.site, (REQUEST, REPLY, NEXT))


STYLE = Style(parts, layers)
