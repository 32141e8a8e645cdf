"""An entry point, and the ways in which frameworks run what stands before its handler."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from checkyourself.dataflow import conditions, members, wrapping
from checkyourself.dataflow.effects import EFFECTS, Action, Opacity, Refusal, Site
from checkyourself.dataflow.guards import UNGUARDED, GuardKind, Guards, guard, meet_all
from checkyourself.dataflow.shapes import choices, data, fields_in, name_of, primary, text
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    REQUEST,
    UNKNOWN,
    Class,
    Data,
    External,
    Function,
    List,
    Reply,
    Request,
    Response,
    Value,
    Values,
)
from checkyourself.languages.ir import NOTHING
from checkyourself.languages.lowered import language_of
from checkyourself.libraries import externals, loader, uploads, wrappers
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.schemas import VALIDATED
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import is_validator_name

_PARAMETER = Regex(r"\[+[^\]/]*\]+|<[^>]*>|\{[^}]*\}|[:$]\w+")

Runner = Callable[[Interpreter, "Layer"], Value | None]


class Layer(NamedTuple):
    """Something that a request passes through, and how its framework runs it."""

    run: Runner
    function: Value
    # The code that attaches it: a decorator, an argument of `use`, a list's item, a matcher.
    site: Site
    arguments: Values = ()
    # False if it could not be told whether it runs before this entry point.
    is_certain: bool = True


class Entry(NamedTuple):
    framework: str
    method: str
    route: str
    site: Site
    # The last one is the handler.
    layers: tuple[Layer, ...]
    guards: Guards = UNGUARDED
    cause: str = ""


def by_file(entries: Iterable[Entry]) -> dict[str, tuple[Entry, ...]]:
    grouped: dict[str, list[Entry]] = {}
    for entry in entries:
        grouped.setdefault(entry.site.path, []).append(entry)
    return {path: tuple(found) for path, found in grouped.items()}


def pass_layer(interp: Interpreter, layer: Layer) -> None:
    first, before = len(interp.effects), interp.guards
    _pass(interp, layer)
    if not layer.is_certain:
        doubt_guards(interp, layer, first, before)


def doubt_guards(interp: Interpreter, layer: Layer, first: int, before: Guards) -> None:
    """Whatever a layer has just enforced may not hold, so it is an unconfirmed guard."""
    gained, interp.guards = interp.guards.beyond(before), before
    interp.effects[first:] = [e for e in interp.effects[first:] if e.action is Action.RATE_LIMIT]
    if gained:
        unconfirmed(interp, layer)


def unconfirmed(interp: Interpreter, layer: Layer) -> None:
    """Something that may be a check, and that cannot be followed."""
    name = (layer.function.constant or name_of(layer.function)).rpartition(".")[2].lstrip("?")
    interp.record(Action.GUARD, name, layer.site)
    interp.enforce(guard(GuardKind.UNCONFIRMED, name), layer.site)


def doubt(name: str, site: Site) -> Layer:
    return Layer(unconfirmed, text(name), site)


def _pass(interp: Interpreter, layer: Layer) -> None:
    first = len(interp.effects)
    function = members.default_export(interp.program, primary(layer.function))
    if isinstance(function, External | Data) and layer.run in (until_next, unless_answered):
        wrappers.enter(interp, function, layer.site)
        uploads.note_multer(interp, function, layer.site)
    else:
        layer.run(interp, _for_any_route(interp.project, layer._replace(function=function)))
    interp.alive, interp.refusal = True, Refusal.NONE
    _keep_validated_body(interp, function)
    conditions.allow_for_route_tests(interp, first)
    if layer.arguments and fields_in(layer.arguments[0]):
        # What site-wide middleware reads and writes is not this handler's doing.
        effects = interp.effects[first:]
        interp.effects[first:] = [e for e in effects if e.action not in EFFECTS or e.authorises]


def _keep_validated_body(interp: Interpreter, middleware: Value) -> None:
    """A library's validator goes by its name, and the project's own by what it calls."""
    attached, name = dict(interp.attached), name_of(middleware)
    validated = attached.pop(VALIDATED, None)
    is_opaque = isinstance(middleware, External | Data) and not name.startswith("express-validator")
    if is_opaque and is_validator_name(name):
        validated = request_value("body", Source.TYPED)
    if validated:
        interp.attached = tuple({"body": validated, **attached}.items())


def _for_any_route(project: Project, layer: Layer) -> Layer:
    """Middleware that never tests the route is not told it, so that all routes share a summary."""
    told = fields_in(layer.arguments[0]) if layer.arguments else ()
    if not told or not isinstance(layer.function, Function | Class):
        return layer
    rest = layer.arguments[1:]
    marks = tuple((name, data(Source.TYPED, f"route.{name}")) for name, _ in told)
    site = layer.function.closure.site
    trial = Layer(layer.run, layer.function, site, (Request(fields=marks), *rest))
    return layer if _tests_route(project, trial) else layer._replace(arguments=(REQUEST, *rest))


@fact
def _tests_route(project: Project, layer: Layer) -> bool:
    interp = program_of(project).start(layer.site.path, Mode.OPEN)
    layer.run(interp, layer)
    tested = (
        t
        for s in interp.effects
        if s.action is Action.VALUE_TEST
        for t in s.tainted_by(*FROM_CALLER)
    )
    return interp.fuel < 0 or any(taint.name.startswith("route.") for taint in tested)


def until_next(interp: Interpreter, layer: Layer) -> None:
    """Middleware that lets a request on by calling `next`."""
    wrapping.pass_through(interp, layer.function, layer.arguments, layer.site)


def unless_answered(interp: Interpreter, layer: Layer) -> None:
    """A hook that lets a request on by returning anything but a response."""
    value = interp.call(layer.function, layer.arguments, layer.site)
    passes = [choice.given for choice in choices(value) if not _is_answer(choice)]
    if passes and interp.alive:
        interp.enforce(meet_all(passes), layer.site)


def _is_answer(value: Value) -> bool:
    return (
        value.status != "next" if isinstance(value, Response) else isinstance(value, List | Reply)
    )


def if_permitted(interp: Interpreter, layer: Layer) -> None:
    """A permission, which lets a request on by returning true."""
    value = interp.call(layer.function, layer.arguments, layer.site)
    interp.alive = True
    passed = conditions.passage(interp, NOTHING, value, True, Refusal.DENIED, layer.site)
    interp.enforce(passed.always, layer.site)


def handle(interp: Interpreter, layer: Layer) -> Value:
    return interp.call(layer.function, layer.arguments, layer.site)


def unfollowed(interp: Interpreter, layer: Layer) -> Value:
    """A handler whose definition was not found."""
    return interp.skip(Opacity.UNRESOLVED, name_of(layer.function).lstrip("?"), layer.site)


def ready_made(interp: Interpreter, layer: Layer) -> Value:
    """A package's own handler. One that holds a server's key, and has no model, may do anything."""
    handler, ecosystem = layer.function, language_of(layer.site.path).ecosystem
    has_key = isinstance(handler, External) and handler.has_key
    if has_key and not loader.has_file(ecosystem, name_of(handler)):
        return interp.skip(Opacity.NO_MODEL, name_of(handler), layer.site)
    return UNKNOWN


def serving(handler: Value) -> Runner:
    """How to run whatever a route is given as its handler."""
    if is_handler(handler):
        return handle
    is_own = not isinstance(handler, External) or externals.is_lost(handler)
    return unfollowed if is_own else ready_made


def is_handler(value: Value) -> bool:
    return isinstance(primary(value), CALLABLE)


def request_to(route: str, method: str = "", **fields: str) -> Request:
    """A request whose path is known, for middleware that decides by the path."""
    some = data(Source.TYPED, "route.path")
    paths = dict.fromkeys(("path", "pathname", "path_info", "originalUrl"), route) | fields
    known = [
        (name, some if HOLE in path else text(_PARAMETER.sub("1", path), some.taints))
        for name, path in paths.items()
    ]
    return Request(fields=(*known, *([("method", text(method))] if method else [])))
