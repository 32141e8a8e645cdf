"""Hono: one flat list of middleware and routes, where every pattern must match a whole path."""

from collections.abc import Iterator

from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, name_of, written
from checkyourself.dataflow.values import NEXT, REQUEST, UNKNOWN, List, Router, Text, Value
from checkyourself.frameworks.chain import Layer, handle, request_to
from checkyourself.frameworks.routing import middleware, paths
from checkyourself.frameworks.routing.parts import (
    Given,
    Hook,
    Mount,
    Part,
    Route,
    Style,
    arguments_of_call,
    held,
    option_of_call,
)
from checkyourself.frameworks.routing.paths import Piece
from checkyourself.libraries.routers import METHODS, routers_in
from checkyourself.project.regex import Regex

_TOKEN = Regex(r"/:\w+(?:\{((?:[^{}]|\{[^{}]*\})*)\})?(\??)|(/\*$)|(/\*(?=/))|(\*$)|(/\{\w+\})|(.)")


def dialect(pattern: str) -> list[Piece] | None:
    pieces = []
    for shape, optional, rest, segment, suffix, named, plain in _TOKEN.findall(pattern):
        if plain == "*":
            return None
        if plain:
            pieces.append(paths.literal(plain))
        elif rest:
            pieces.append(Piece("(?:/.*)?", ("", "/1", "/1/1")))
        elif suffix:
            pieces.append(Piece(".*", ("", "1", "/1")))
        else:
            regex = "/[^/]+" if segment or named or not shape else f"/(?:{shape})"
            pieces.append(Piece(f"(?:{regex}){optional}", ("", "/1") if optional else ("/1",)))
    return pieces


def parts(call: Call, router: Router) -> Iterator[Part]:
    """What is added after `basePath` lies below that path."""
    base = _base(router, router.field("base"))
    for part in _parts(call, router):
        if not isinstance(part, Hook):
            yield part._replace(path=paths.joined(base, part.path))
        elif isinstance(own := part.scope.path, str) and own in ("*", "/*"):
            yield part._replace(scope=paths.Scope("", base))
        else:
            path = paths.joined(base, own) or "/" if isinstance(own, str) else own
            yield part._replace(scope=part.scope._replace(path=path))


def _base(router: Router, base: Value | None) -> str:
    if not isinstance(base, List):
        return ""
    outer, own = base.items
    return paths.joined(_base(router, outer), paths.path_of(own, router.site))


def _parts(call: Call, router: Router) -> Iterator[Part]:
    verb, arguments = call.name, arguments_of_call(call)
    methods: tuple[str, ...] = () if verb == "all" else (verb.upper(),)
    if verb == "on" and arguments:
        methods = tuple(written(one.value).upper() for one in arguments.pop(0))
        call = call._replace(arguments=call.arguments[1:])
    places, given = middleware.split(call, arguments)
    given = [part for one in given for part in _uncombined(call, one)]
    if verb == "use":
        for place in places or [Text("*")]:
            yield from middleware.used(call, place, given, is_whole=True)
    elif verb == "route":
        path = paths.path_of(places[0], call.site) if places else ""
        routers = [router for one in given for router in routers_in(one.value)]
        yield from [Mount(path, router) for router in routers] or [Mount(path, None)]
    elif verb == "openapi":
        methods = (written(call.option("method")).upper(),)
        given = [*option_of_call(call, "middleware"), *given[:1]]
        yield from middleware.routed(call, [call.option("path") or UNKNOWN], methods, given)
    elif verb in (*METHODS, "on"):
        places = places or [router.field("path") or Text("/")]
        yield from middleware.routed(call, places, () if "ALL" in methods else methods, given)


def _uncombined(call: Call, given: Given) -> Iterator[Given]:
    """`some` needs only one of its middleware to pass, and `except` skips them by a condition."""
    name, arguments = name_of(given.value), arguments_of(given.value)
    if not name.startswith("hono/combine."):
        yield given
        return
    for argument in arguments[name.endswith("except") :]:
        yield from (Given(one.value, given.site, False) for one in held(call, argument))


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    yield from (hook.as_layer(request_to(path, route.method), NEXT) for hook in hooks)
    yield from (hook.as_layer(REQUEST, NEXT) for hook in route.hooks)
    yield Layer(handle, route.handler, route.site, (REQUEST, NEXT))


STYLE = Style(parts, layers, dialect, is_ordered=True, leaks=True)
