"""Calls of the project's own functions, inline or through a summary."""

from typing import NamedTuple

from checkyourself.dataflow import classes, patterns, relevance
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import Guards, meet_all
from checkyourself.dataflow.lattice import assuming, either, implied
from checkyourself.dataflow.shapes import list_of, object_of, unresolved, written
from checkyourself.dataflow.sources import input_member, named_argument
from checkyourself.dataflow.state import (
    Frame,
    Interpreter,
    Mode,
    Program,
    Registration,
    program_fact,
)
from checkyourself.dataflow.taint import Source, taint
from checkyourself.dataflow.values import (
    CALLABLE,
    NONE,
    UNKNOWN,
    Data,
    Either,
    Fields,
    Function,
    Input,
    Object,
    Value,
    Values,
    replace,
)
from checkyourself.languages.ir import Op, Parameter
from checkyourself.languages.lowered import function_at
from checkyourself.vocabulary import words

_MAX_NESTING = 24


class Summary(NamedTuple):
    """A function's behaviour for some arguments. Guards and trails start at the call."""

    value: Value
    # None if it never returns.
    guards: Guards | None
    effects: tuple[Effect, ...]
    registrations: tuple[Registration, ...]
    attached: Fields
    partial: bool


def invoke(interp: Interpreter, function: Function, arguments: Values, site: Site) -> Value:
    site = site._replace(name=function.name or site.name)
    inline = function.closure.scope is not None or any(map(_holds_closure, arguments))
    if not _is_followed(interp, function, arguments, inline):
        return interp.models.call(interp, UNKNOWN, arguments, site)
    first = len(interp.effects)
    if inline:
        outer, interp.trail = interp.trail, (*interp.trail, site)
        value = _run(interp, function, arguments)
        interp.trail = outer
    else:
        value = invoke_shared(interp, function, arguments, site)
    if isinstance(value, Function) and (not value.name or value.closure.scope):
        return replace(value, name=site.name)  # What a factory returns goes by the factory's name.
    note_hollow(interp, function, first, value)
    return value


def invoke_shared(interp: Interpreter, function: Function, arguments: Values, site: Site) -> Value:
    """Calls a function through its summary, which other handlers may share."""
    mode = Mode.RECOVERING if interp.recovering else interp.standing
    summary = _summary(interp.program, function, arguments, interp.attached, mode, interp.depth + 1)
    return _replay(interp, summary, (*interp.trail, site))


def _is_followed(interp: Interpreter, function: Function, arguments: Values, inline: bool) -> bool:
    if len(interp.trail) > _MAX_NESTING or interp.fuel < 0:
        return False
    if inline:
        return sum(site.name == function.name for site in interp.trail) < 3 or not function.name
    callee = function.closure.site._replace(name=function.name)
    bound = (function.receiver,) if function.receiver else ()
    return relevance.is_worth_following(interp, callee, (*arguments, *bound))


def _holds_closure(value: Value) -> bool:
    """Whether it can reach the variables of a call that is still under way."""
    if isinstance(value, Function):
        return value.closure.scope is not None
    return isinstance(value, Object) and any(_holds_closure(part) for _, part in value.fields)


def note_hollow(interp: Interpreter, function: Function, first: int, value: Value) -> None:
    """Records a function that is named as a guard and has just tested nothing at all."""
    if interp.guards or interp.standing is not Mode.OPEN:
        return
    if not words.is_strict_guard_name(function.name):
        return
    if any(effect.guards or effect.action in _TESTS for effect in interp.effects[first:]):
        return
    if value.comes_from(Source.ROW, Source.OPAQUE, Source.REMOTE) or (
        isinstance(value, Data) and function.name.startswith("is")
    ):
        return  # It answers a question about something that it was given, or that it looked up.
    decides = implied(value, True) or implied(value, False)
    if not decides and not isinstance(value, (Either, *CALLABLE)):
        interp.record(Action.HOLLOW_GUARD, function.name, function.closure.site)


_TESTS = (
    *(Action.GUARD, Action.PRESENCE_TEST, Action.HOLLOW_GUARD),
    *(Action.PASSWORD_TEST, Action.STATE_TEST),
)


@program_fact
def _summary(
    program: Program,
    function: Function,
    arguments: Values,
    attached: Fields,
    mode: Mode,
    depth: int,
) -> Summary:
    """`depth` bounds recursion, and so keeps this fact from asking for itself."""
    interp = program.start(function.closure.site.path, mode)
    interp.attached, interp.depth = attached, depth
    value = _run(interp, function, arguments)
    effects, registrations = tuple(dict.fromkeys(interp.effects)), tuple(interp.registrations)
    guards = interp.guards if interp.alive else None
    return Summary(value, guards, effects, registrations, interp.attached, interp.partial)


def _replay(interp: Interpreter, summary: Summary, trail: tuple[Site, ...]) -> Value:
    guards, recovering = interp.guards, interp.recovering
    for effect in summary.effects:
        interp.add(
            Effect(
                *effect[:6],
                effect.guards.plus(guards),
                trail + effect.trail,
                effect.recovering or recovering,
                effect.case,
            )
        )
    interp.registrations += (
        r._replace(guards=r.guards.plus(guards)) for r in summary.registrations
    )
    interp.attached = summary.attached
    interp.partial |= summary.partial
    interp.alive = summary.guards is not None
    interp.enforce(summary.guards)
    return summary.value


def _run(interp: Interpreter, function: Function, arguments: Values) -> Value:
    path, start, end, name = function.closure.site
    code = function_at(interp.project, path, start, end)
    caller, frame = interp.frame, Frame(path, function.closure.scope)
    interp.frame, frame.name = frame, function.name
    receiver = "this"
    if function.receiver:
        interp.variables["super"] = classes.parent_of(interp.program, function)
        if frame.language.explicit_receiver and code.parameters:
            receiver, arguments = code.parameters[0].pattern.text, (function.receiver, *arguments)
        else:
            interp.variables["this"] = function.receiver
    _bind_parameters(interp, code.parameters, arguments)
    interp.evaluate(code.body)
    if interp.alive:
        frame.exits.append((NONE, interp.guards))
    interp.frame, interp.alive, frame.scope.live = caller, bool(frame.exits), False
    if not frame.exits:
        return UNKNOWN
    interp.guards = common = meet_all(guards for _, guards in frame.exits)
    if name == frame.language.constructor:
        return frame.scope.variables.get(receiver, UNKNOWN)
    return _verdict(either([assuming(value, at.beyond(common)) for value, at in frame.exits]))


def _verdict(value: Value) -> Value:
    if not isinstance(value, Either):
        return value
    if len({c.given.checked for c in value.choices if written(c) == "true"}) < 2:
        return value
    return replace(value, taints=value.taints | taint(Source.PARTLY_CHECKED))


def _bind_parameters(
    interp: Interpreter, parameters: tuple[Parameter, ...], arguments: Values
) -> None:
    positional = list(arguments)
    keywords: dict[str, Value] = {}
    spread: Values = ()
    if positional and isinstance(last := positional[-1], Object) and last.role == "keywords":
        positional.pop()
        keywords, spread = dict(last.fields), last.spread
    value: Value
    for parameter in parameters:
        name = parameter.pattern.text if parameter.pattern.op is Op.NAME else ""
        if parameter.rest == "*":
            value, positional = list_of(tuple(positional)), []
        elif parameter.rest:
            value = object_of(tuple(keywords.items()), spread)
        elif positional:
            value = named_argument(positional.pop(0), name)
        elif name in keywords:
            value = keywords.pop(name)
        elif spread and isinstance(spread[0], Input):
            value = input_member(spread[0], name)
        else:
            value = NONE
        if parameter.default:
            value = patterns.or_default(interp, value, parameter.default)
        if name and value == UNKNOWN:
            value = unresolved(name)
        patterns.bind(interp, parameter.pattern, value)
