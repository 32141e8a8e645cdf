"""Calls of the project's own functions, inline or through a summary."""

from collections.abc import Hashable

from checkyourself.dataflow import classes, hollow, inertness, patterns, summaries
from checkyourself.dataflow.effects import Opacity, Refusal, Site
from checkyourself.dataflow.facts import under_way
from checkyourself.dataflow.guards import meet_all
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.shapes import (
    derived,
    fields_in,
    list_of,
    object_of,
    unresolved,
    written,
)
from checkyourself.dataflow.sources import input_member, named_argument
from checkyourself.dataflow.state import Activation, Exit, Frame, Interpreter, Mode
from checkyourself.dataflow.taint import Source, taint
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Data,
    Either,
    Function,
    Input,
    Literal,
    Object,
    Text,
    Value,
    Values,
    replace,
)
from checkyourself.languages.ir import Op, Parameter
from checkyourself.languages.lowered import function_at

_MAX_REENTRIES = 200


def invoke(interp: Interpreter, function: Function, arguments: Values, site: Site) -> Value:
    site, before = site._replace(name=function.name or site.name), hollow.Before.of(interp)
    value = follow(interp, function, arguments, site)
    if isinstance(value, Function) and (not value.name or value.closure.scope):
        return replace(value, name=site.name)  # What a factory returns goes by the factory's name.
    hollow.note(interp, function, before, value)
    return value


def follow(interp: Interpreter, function: Function, arguments: Values, site: Site) -> Value:
    """Runs a function: through its summary, which other callers share, if it can have one."""
    if interp.is_summary or interp.stack:
        return _follow(interp, function, arguments, site)
    state = under_way(interp.project)  # A model may start an interpreter inside another's call.
    outer, state.functions = state.functions, set()
    try:
        return _follow(interp, function, arguments, site)
    finally:
        state.functions = outer


def _follow(interp: Interpreter, function: Function, arguments: Values, site: Site) -> Value:
    if interp.fuel < 0:
        return interp.skip(Opacity.TOO_LARGE, site.name, site, arguments)
    if not any(map(_reaches_live_scope, (function, *arguments))):
        is_dropped = interp.dropped == site[:3] and interp.mode is not Mode.SETUP
        if is_dropped and inertness.is_inert(interp, function, arguments, _run):
            return UNKNOWN
        summary = summaries.summary_of(interp, function, arguments, _run)
        if summary:
            return summaries.replay(interp, summary, site)
    identity = _identity(function, arguments)
    if earlier := next((call for call in interp.stack if call.identity == identity), None):
        if earlier.is_unrolled:
            return Data(taints=derived(arguments))
        # One more round, with nothing known of its arguments, takes every branch that any could.
        earlier.is_unrolled, arguments = True, tuple(map(_widened, arguments))
    if any(call.span == function.closure.site[:3] for call in interp.stack):
        interp.reentries += 1  # Callbacks that call each other can do so in too many orders.
        if interp.reentries > _MAX_REENTRIES:
            return interp.skip(Opacity.TOO_LARGE, site.name, site, arguments)
    outer, interp.trail = interp.trail, (*interp.trail, site)
    value = _run(interp, function, arguments)
    interp.trail = outer
    return value


def _reaches_live_scope(value: Value) -> bool:
    """Whether it can reach the variables of a call that is still under way."""
    if isinstance(value, Function):
        scope = value.closure.scope
        while scope and not scope.live:
            scope = scope.parent
        return scope is not None
    return isinstance(value, Object) and any(_reaches_live_scope(v) for _, v in value.fields)


def _identity(function: Function, arguments: Values) -> Hashable:
    """`traced(() => traced(...))` is no recursion, since it is given different functions."""
    parts = (part for one in arguments for part in (one, *(v for _, v in fields_in(one))))
    return function.closure, tuple(p.closure.site for p in parts if isinstance(p, Function))


def _widened(value: Value) -> Value:
    if isinstance(value, Object):
        return object_of(tuple((k, _widened(v)) for k, v in value.fields), value.spread, value.role)
    return Data("value", taints=value.taints) if isinstance(value, Literal | Text) else value


def _run(interp: Interpreter, function: Function, arguments: Values) -> Value:
    span, active = function.closure.site[:3], under_way(interp.project).functions
    if span in active:
        summaries.refuse_cycle(interp, span)
        return _run_body(interp, function, arguments)
    active.add(span)
    try:
        return _run_body(interp, function, arguments)
    finally:
        active.discard(span)


def _run_body(interp: Interpreter, function: Function, arguments: Values) -> Value:
    path, start, end, name = function.closure.site
    code = function_at(interp.project, path, start, end)
    caller, frame = interp.frame, Frame(path, function.closure.scope)
    interp.frame = frame
    interp.stack.append(Activation((path, start, end), _identity(function, arguments)))
    interp.entered.add((path, start, end))
    receiver = "this"
    if function.receiver:
        interp.variables["super"] = classes.parent_of(interp.program, function)
        if frame.language.explicit_receiver and code.parameters:
            receiver, arguments = code.parameters[0].pattern.text, (function.receiver, *arguments)
        else:
            interp.variables["this"] = function.receiver
    _bind_parameters(interp, code.parameters, arguments)
    interp.execute(code.body)
    interp.stack.pop()
    if interp.alive and not frame.has_yielded:
        frame.exits.append(Exit(NONE, interp.guards, interp.refusal))
    interp.frame, interp.alive, frame.scope.live = caller, bool(frame.exits), False
    if not frame.exits:
        interp.refusal = min(frame.endings, default=Refusal.ERROR)
        return UNKNOWN
    interp.refusal = min(one.replied for one in frame.exits)
    interp.guards = common = meet_all(one.guards for one in frame.exits)
    if name == frame.language.constructor:
        return frame.scope.variables.get(receiver, UNKNOWN)
    return _verdict(either([assuming(value, at.beyond(common)) for value, at, _ in frame.exits]))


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
