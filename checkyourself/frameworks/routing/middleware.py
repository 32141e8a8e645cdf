"""Chains of middleware that call `next`, as Express, Hono and Koa register them."""

from collections.abc import Iterable, Iterator

from checkyourself.dataflow.effects import CHANGES, Action, Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import name_of
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    REPLY,
    REQUEST,
    Data,
    External,
    Function,
    Object,
    Pattern,
    Setting,
    Text,
    Value,
)
from checkyourself.frameworks.chain import until_next
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.routing.parts import (
    Given,
    Mount,
    Part,
    Route,
    is_gateway,
    is_lost,
    written_call,
)
from checkyourself.frameworks.routing.paths import Scope
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import function_at
from checkyourself.libraries import wrappers
from checkyourself.libraries.routers import routers_in
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

_names_path = Words("path prefix base url root endpoint version")
_CALLS_NEXT = Regex(rb"\bnext\s*\(\s*\)")
_ON_OWN_LINE = Regex(rb"\n[ \t]*\.$")


def is_path(value: Value) -> bool:
    """Whether the first argument of `use` says where, and is not middleware."""
    is_unknown = isinstance(value, Data) or (isinstance(value, External) and value.site is None)
    is_named = is_unknown and bool(_names_path(name_of(value).rpartition(".")[2]))
    return is_named or isinstance(value, Text | Pattern | Setting)


def split(call: Call, arguments: list[list[Given]]) -> tuple[list[Value], list[Given]]:
    """The paths that a call starts with, and the functions after them."""
    first = arguments[0] if arguments else []
    has_path = bool(first) and all(is_path(one.value) for one in first)
    if call.name != "use" and len(arguments) > 1:
        has_path = not any(isinstance(one.value, CALLABLE) for one in first)
    given = (one for argument in arguments[has_path:] for one in argument)
    rest = [one for one in given if not isinstance(one.value, Text | Object | Pattern)]
    if has_path and not all(one.is_certain for one in first):  # One path, of several choices.
        return [call.argument(0)], rest
    return [one.value for one in first if has_path], rest


def pattern_of(call: Call, value: Value) -> str | Pattern:
    return value if isinstance(value, Pattern) else paths.path_of(value, call.site)


def used(call: Call, place: Value, given: list[Given], is_whole: bool = False) -> Iterator[Part]:
    """What `use` adds at one path."""
    path, scope = paths.path_of(place, call.site), Scope("", pattern_of(call, place), is_whole)
    mounts = any(routers_in(one.value) or is_gateway(one.value) for one in given)
    if mounts and isinstance(place, Pattern):
        scope = Scope("", path)
    for one in given:
        if routers := routers_in(one.value):
            yield from (Mount(path, router) for router in routers)
        elif is_gateway(one.value):
            yield Route(path, "", (), one.value, one.site)
        else:
            yield one.as_hook(until_next, scope)
            if path and is_lost(one.value):
                yield Mount(path, None)


def routed(
    call: Call, places: Iterable[Value], methods: tuple[str, ...], given: list[Given]
) -> Iterator[Part]:
    """What `get` and its kin add: a route, middleware for the routes after it, or both."""
    if not given:
        return
    *before, last = given
    hooks = tuple(one.as_hook(until_next) for one in before)
    for place in reversed(list(places)):
        path = paths.path_of(place, call.site)
        is_general = not methods or "*" in path or isinstance(place, Pattern)
        hands_on, does_work = _behaviour(call, last.value, is_general)
        if does_work or not (hands_on and is_general):
            method = methods[0] if len(methods) == 1 else ""
            yield Route(path, method, hooks, last.value, own_link(call))
        scope = Scope("", pattern_of(call, place), is_whole=True)
        for one in given if hands_on else ():
            yield one.as_hook(until_next, scope)._replace(methods=methods)


def _behaviour(call: Call, last: Value, is_general: bool) -> tuple[bool, bool]:
    """Whether a route's last function hands the request on, and whether it changes anything."""
    if not isinstance(last, CALLABLE):
        is_middleware = call.name == "all" and is_general and not is_gateway(last)
        return is_middleware or wrappers.is_guard(last), False
    project, takes_reply = call.interp.project, _is_express(call.receiver)
    if isinstance(last, Function):
        path, start, end, _ = last.closure.site
        if not is_general and not _CALLS_NEXT.search(project.text(path), start, end):
            return False, True
        takes_reply = len(function_at(project, path, start, end).parameters) > 2
    elif not is_general:
        return False, True
    interp = call.interp.program.start(call.site.path, Mode.OPEN)
    interp.call(last, (REQUEST, REPLY, NEXT) if takes_reply else (REQUEST, NEXT), call.site)
    actions = {effect.action for effect in interp.effects}
    return Action.NEXT in actions, not actions.isdisjoint(CHANGES)


def own_link(call: Call) -> Site:
    """Each call in `app.get(...).post(...)` starts where the chain does, so find its own part."""
    node, site = written_call(call), call.site
    if node.op is not Op.CALL or node.parts[0].op is not Op.MEMBER:
        return site
    start = node.parts[0].end - len(node.parts[0].text)
    text = call.interp.project.text(site.path)
    is_link = _ON_OWN_LINE.search(text, max(site.start, start - 200), start)
    return site._replace(start=start) if is_link else site


def _is_express(router: Value) -> bool:
    return any(one.framework == "Express" for one in routers_in(router))
