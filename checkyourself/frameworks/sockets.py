"""Socket.IO and WebSocket servers. Each event that a client may send is an entry point."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import EFFECTS, Refusal, Site
from checkyourself.dataflow.guards import meet_all
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import choices, holding, text, unresolved, written
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import MAKE, Interpreter, Mode, Registration
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    REPLY,
    REQUEST,
    UNKNOWN,
    Literal,
    Native,
    Router,
    Value,
)
from checkyourself.frameworks import python_views
from checkyourself.frameworks.chain import Layer, handle, unconfirmed, until_next
from checkyourself.frameworks.routing import middleware, paths
from checkyourself.frameworks.routing.parts import Hook, Part, Route, Style, arguments_of_call
from checkyourself.languages.lowered import is_python
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON

_FLASK = Keywords("flask_socketio")
_CONNECTS = ("connection", "connect")
# The server raises these itself.
_LIFECYCLE = ("disconnect", "disconnecting", "close", "error", "pong", "open")
_LISTENER = "on"
_PAYLOAD = request_value("body")
_EVERY, _NONE = Literal("true"), Literal("false")


def _socket(wanted: Value) -> Value:
    """A connection. `wanted` is where the listener to follow starts, or else all or none are."""
    methods: dict[str, Value] = {
        **dict.fromkeys(("on", "once", "addEventListener"), Native("on", _listen, (wanted,))),
        **dict.fromkeys(("disconnect", "close", "terminate"), Native("close", _close)),
        **dict.fromkeys(("receive_json", "receive_text"), Native("receive", _receive)),
        **dict.fromkeys(("send", "emit", "send_json", "send_text"), Native("send", _send)),
        "use": Native("use", _use),
        "handshake": holding(REQUEST, (("auth", request_value("headers.auth")),)),
        "data": REQUEST,
    }
    return holding(REQUEST, tuple(methods.items()))


def _listen(call: Call, wanted: Value) -> Value:
    interp, site = call.interp, middleware.own_link(call)
    if call.argument(0).constant in _LIFECYCLE:
        return UNKNOWN
    if wanted == _NONE:
        listener = Registration(Router("socket", site), "on", call.arguments, site, interp.guards)
        interp.registrations.append(listener)
    elif wanted in (_EVERY, _place(site)):
        outer, interp.trail = interp.trail, (*interp.trail, call.site._replace(name=_LISTENER))
        call.perhaps(call.argument(1), _PAYLOAD, unresolved("acknowledge"))
        interp.trail = outer
    return UNKNOWN


def _place(site: Site) -> Value:
    return text(f"{site.path}:{site.start}")


def _close(call: Call) -> Value:
    """Nothing that the client sends afterwards is heard."""
    call.interp.refuse(Refusal.DENIED)
    return UNKNOWN


def _receive(call: Call) -> Value:
    return _PAYLOAD


def _send(call: Call) -> Value:
    body = call.arguments[-1:]
    call.interp.models.method(call.interp, REPLY, "send", body, call.site)
    return UNKNOWN


def _use(call: Call) -> Value:
    until_next(call.interp, Layer(until_next, call.argument(0), call.site, (_PAYLOAD, NEXT)))
    return UNKNOWN


SOCKET = _socket(_EVERY)


def parts(call: Call, router: Router) -> Iterator[Part]:
    namespace = paths.path_of(call.option("namespace") or router.field("namespace"), call.site)
    namespace, verb = namespace.rstrip("/"), call.name
    if verb == MAKE:  # With these, the connection is checked in code that is not followed.
        for option in filter(call.option, ("noServer", "verifyClient", "allowRequest")):
            yield Hook(unconfirmed, text(option), call.site)
    elif verb == "use":
        for one in (one for argument in arguments_of_call(call) for one in argument):
            yield one.as_hook(until_next, paths.Scope("", namespace or "/", is_whole=True))
    elif verb in ("on", "event", "on_event") and call.arguments:
        handler = next((one for one in call.arguments if isinstance(one, CALLABLE)), UNKNOWN)
        if call.ecosystem == "pypi":
            yield from _python_event(call, namespace, handler)
        elif call.argument(0).constant in _CONNECTS:
            yield from _connection(call, namespace, handler)


def _connection(call: Call, namespace: str, handler: Value) -> Iterator[Route]:
    yield Route(f"{namespace}/connection", "WS", (), handler, middleware.own_link(call))
    interp = call.interp.program.start(call.site.path, Mode.OPEN)
    interp.call(handler, (_socket(_NONE), REQUEST), call.site)
    for one in {one.site: one for one in interp.registrations}.values():
        event = written(one.arguments[0]).replace("\0", "") if one.arguments else ""
        yield Route(f"{namespace}/{event}", "event", (), handler, one.site)


def _python_event(call: Call, namespace: str, handler: Value) -> Iterator[Part]:
    site = python_views.site_of(handler) or call.site
    event = call.argument(0).constant or site.name
    if event in _CONNECTS:
        yield Hook(_if_connected, handler, call.site, paths.Scope("", namespace or "/", True))
    if event not in _LIFECYCLE:
        yield Route(f"{namespace}/{event}", "WS", (), handler, site)


def _if_connected(interp: Interpreter, layer: Layer) -> None:
    """Python's `connect` refuses by returning False, or by raising."""
    value = interp.call(
        layer.function, (UNKNOWN, REQUEST, request_value("headers.auth")), layer.site
    )
    passes = [one.given for one in choices(value) if written(one) != "false"]
    if passes and interp.alive:
        interp.enforce(meet_all(passes), layer.site)


def _python_handler(interp: Interpreter, layer: Layer) -> Value:
    """python-socketio passes the connection's id first, and Flask-SocketIO does not."""
    is_flask = bool(interp.project.containing(_FLASK, PYTHON))
    return interp.call(layer.function, (UNKNOWN, _PAYLOAD)[is_flask:], layer.site)


def _event(interp: Interpreter, layer: Layer) -> None:
    """What the connection's own code does is no event's doing, but its guards come first."""
    first = len(interp.effects)
    interp.call(layer.function, (_socket(_place(layer.site)), REQUEST), layer.site)
    interp.effects[first:] = [
        effect
        for effect in interp.effects[first:]
        if effect.action not in EFFECTS
        or effect.authorises
        or any(site.name == _LISTENER for site in effect.trail)
    ]


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    namespace = path.rpartition("/")[0] or "/"
    for hook in hooks:
        if hook.scope.path in ("", namespace) and hook.function != route.handler:
            yield hook.as_layer(_socket(_NONE), NEXT)
    if is_python(route.site.path):
        yield Layer(_python_handler, route.handler, route.site)
    elif route.method == "event":
        yield Layer(_event, route.handler, route.site)
    else:
        yield Layer(handle, route.handler, route.site, (_socket(_NONE), REQUEST))


STYLE = Style(parts, layers)
