"""Walks an entry point: its middleware in order, then its handler."""

from collections.abc import Callable
from typing import NamedTuple

from checkyourself.dataflow import calls, conditions, members
from checkyourself.dataflow.effects import (
    EFFECTS,
    FROM_CALLER,
    UNPROVEN,
    Act,
    Handler,
    Proof,
    Proofs,
    Site,
    Source,
    Step,
)
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    choices,
    data,
    primary,
    proven,
    request_value,
    text,
)
from checkyourself.libraries import responses, uploads, wrappers
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import words

_PARAMETER = Regex(r"\[+[^\]/]*\]+|<[^>]*>|\{[^}]*\}|[:$]\w+")

Runner = Callable[[Walk, "Layer"], Value | None]


class Layer(NamedTuple):
    """Something that a request passes through, and how its framework runs it."""

    run: Runner
    function: Value
    site: Site
    arguments: tuple[Value, ...] = ()


class Entry(NamedTuple):
    framework: str
    method: str
    route: str
    site: Site
    # The last one is the handler.
    layers: tuple[Layer, ...]
    proofs: Proofs = UNPROVEN
    cause: str = ""
    # Middleware that runs apart and hands nothing on. A handler with its own check can do without.
    outer: tuple[Layer, ...] = ()


@fact
def follow(project: Project, entry: Entry) -> Handler:
    handler = _walk(project, entry, entry.layers)
    unchecked = Proof.CHECKED not in handler.proven or any(
        _is_unchecked(step) for step in handler.steps
    )
    if entry.outer and (unchecked or words.is_admin_name(entry.route)):
        return _walk(project, entry, (*entry.outer, *entry.layers))
    return handler


def _is_unchecked(step: Step) -> bool:
    return step.act in EFFECTS and Proof.CHECKED not in step.proofs and not step.recovering


def _walk(project: Project, entry: Entry, layers: tuple[Layer, ...]) -> Handler:
    walk = Walk(project, entry.site.path, Mode.OPEN)
    walk.prove(entry.proofs)
    *middleware, last = layers
    for layer in middleware:
        _pass(walk, layer)
    admitted = walk.proofs
    results = choices(last.run(walk, last) or UNKNOWN)
    walk.alive, returned = True, walk.proofs
    for result in results:
        walk.proofs = returned | result.given
        responses.note_body(walk, result, last.site)
    steps = tuple(dict.fromkeys(step for step in walk.steps if step.act is not Act.NEXT))
    anywhere = returned.union(*(s.proofs for s in steps), *(result.given for result in results))
    return Handler(*entry[:4], steps, admitted, anywhere, entry.cause, walk.partial)


def _pass(walk: Walk, layer: Layer) -> None:
    first = len(walk.steps)
    function = members.default_export(walk, primary(layer.function))
    if function.kind in (Kind.EXTERNAL, Kind.DATA) and layer.run in (until_next, unless_answered):
        wrappers.enter(walk, function, layer.site)
        uploads.note_multer(walk, function, layer.site)
    else:
        layer.run(walk, _for_any_route(walk.project, layer._replace(function=function)))
    walk.alive = True
    if (
        words.is_validator_name(function.text)
        and not function.text.startswith("express-validator")
        and "body" not in dict(walk.attached)
    ):
        # It may have dropped or checked any field.
        walk.attach("body", request_value("body", Source.TYPED))
    conditions.allow_for_route_tests(walk, first)
    if layer.arguments and layer.arguments[0].fields:
        # What site-wide middleware reads and writes is not this handler's doing.
        walk.steps[first:] = [s for s in walk.steps[first:] if s.act not in EFFECTS or s.authorises]


def _for_any_route(project: Project, layer: Layer) -> Layer:
    """Middleware that never tests the route is not told it, so that all routes share one walk."""
    told = layer.arguments and layer.arguments[0].fields
    if not told or layer.function.kind not in (Kind.FUNCTION, Kind.CLASS):
        return layer
    request, *rest = layer.arguments
    marks = tuple((name, data(Source.TYPED, f"route.{name}")) for name, _ in request.fields)
    trial = Layer(
        layer.run, layer.function, layer.function.ref.site, (REQUEST._replace(fields=marks), *rest)
    )
    return layer if _tests_route(project, trial) else layer._replace(arguments=(REQUEST, *rest))


@fact
def _tests_route(project: Project, layer: Layer) -> bool:
    walk = Walk(project, layer.site.path, Mode.OPEN)
    layer.run(walk, layer)
    tested = (o for s in walk.steps if s.act is Act.VALUE_TEST for o in s.origins(*FROM_CALLER))
    return walk.partial or any(origin.name.startswith("route.") for origin in tested)


def until_next(walk: Walk, layer: Layer) -> None:
    """Middleware that lets a request on by calling `next`."""
    calls.pass_through(walk, layer.function, layer.arguments, layer.site)


def unless_answered(walk: Walk, layer: Layer) -> None:
    """A hook that lets a request on by returning anything but a response."""
    value = calls.call(walk, layer.function, layer.arguments, layer.site)
    passes = [c.given for c in choices(value) if c.kind not in _ANSWERS or c.text == "next"]
    if passes and walk.alive:
        walk.prove(frozenset.intersection(*passes))


_ANSWERS = (Kind.RESPONSE, Kind.LIST, Kind.REPLY)


def if_permitted(walk: Walk, layer: Layer) -> None:
    """A permission, which lets a request on by returning true."""
    value = calls.call(walk, layer.function, layer.arguments, layer.site)
    walk.prove(proven(value, True) or UNPROVEN)
    conditions.note_role(walk, value, layer.site)


def handle(walk: Walk, layer: Layer) -> Value:
    return calls.call(walk, layer.function, layer.arguments, layer.site)


def is_handler(value: Value) -> bool:
    return primary(value).kind in CALLABLE


def request_to(route: str, method: str = "", **fields: str) -> Value:
    """A request whose path is known, for middleware that decides by the path."""
    origins = data(Source.TYPED, "route.path").origins
    path = _PARAMETER.sub("1", route)
    paths = dict.fromkeys(("path", "pathname", "path_info", "originalUrl"), path) | fields
    known = [(name, text(value, origins)) for name, value in paths.items()]
    return REQUEST._replace(fields=(*known, *([("method", text(method))] if method else [])))
