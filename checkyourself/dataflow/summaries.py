"""Function summaries, and what keeps recursion from making one depend on who asked for it.

A summary is a function's behaviour for some arguments, whoever calls it. If it would reach a
function that is already under way, it is abandoned, and that function's interpreter runs
the cycle inline. So a remembered summary gives the same result as a fresh one.
"""

from collections.abc import Callable
from typing import NamedTuple

from checkyourself.dataflow.effects import Effect, Refusal, Site, distinct
from checkyourself.dataflow.facts import program_fact, under_way
from checkyourself.dataflow.guards import UNGUARDED, Guards
from checkyourself.dataflow.shapes import choices, fields_in, items_of
from checkyourself.dataflow.state import MAKE, Interpreter, Mode, Program, Registration, Span
from checkyourself.dataflow.values import (
    UNKNOWN,
    Fields,
    Function,
    Instance,
    Object,
    Reply,
    Request,
    Value,
    Values,
    Wrapped,
)
from checkyourself.languages.lowered import language_of

Runner = Callable[[Interpreter, Function, Values], Value]


class Summary(NamedTuple):
    """Guards and trails start at the call."""

    value: Value
    # None if it never returns.
    guards: Guards | None
    effects: tuple[Effect, ...]
    registrations: tuple[Registration, ...]
    attached: Fields
    # The functions that it runs, and the fuel that they take.
    entered: frozenset[Span]
    cost: int
    throws: bool
    denials: int
    refusal: Refusal
    # What it makes of its caller's queries.
    revisions: tuple[tuple[Effect, Effect], ...]


class _CycleError(Exception):
    def __init__(self, function: Span) -> None:
        self.function = function


def summary_of(
    interp: Interpreter, function: Function, arguments: Values, run: Runner
) -> Summary | None:
    """None if the function leads back to one that this interpreter is inside, or if it makes a
    router, since each caller gets its own.
    """
    span, inside = function.closure.site[:3], [call.span for call in interp.stack]
    if span in inside or span in interp.cyclic:
        return None
    refuse_cycle(interp, span)
    mode = Mode.VERIFIED if interp.verified and interp.mode is Mode.OPEN else interp.mode
    attached = interp.attached if _may_see_request(function, arguments) else ()
    try:
        summary = _summary(interp.program, function, arguments, attached, mode, run)
    except _CycleError as cycle:
        if cycle.function not in inside:
            raise
        interp.cyclic.add(span)
        return None
    if any(one.verb == MAKE for one in summary.registrations):
        return None
    if not summary.entered.isdisjoint(inside):
        interp.cyclic.add(span)
        return None
    return summary


def refuse_cycle(interp: Interpreter, span: Span) -> None:
    """Abandons the summaries that lead back to a function which an outer interpreter is inside."""
    if span in under_way(interp.project).functions and all(c.span != span for c in interp.stack):
        raise _CycleError(span)


def _may_see_request(function: Function, arguments: Values) -> bool:
    """If it cannot, one summary serves whatever middleware has put on the request."""
    if function.closure.scope or language_of(function.closure.site.path).has_global_request:
        return True
    given = (*arguments, function.receiver or UNKNOWN)
    parts = [part for one in given for c in choices(one) for part in (c, *items_of(c), *_parts(c))]
    return any(isinstance(part, Request | Reply | Function | Wrapped) for part in parts)


def _parts(value: Value) -> Values:
    spread = value.spread if isinstance(value, Object | Instance) else ()
    return *spread, *(part for _, part in fields_in(value))


@program_fact
def _summary(
    program: Program,
    function: Function,
    arguments: Values,
    attached: Fields,
    mode: Mode,
    run: Runner,
) -> Summary:
    interp = program.start(function.closure.site.path, mode)
    interp.attached, interp.is_summary, fuel = attached, True, interp.fuel
    value = run(interp, function, arguments)
    return Summary(
        value,
        interp.guards if interp.alive else None,
        distinct(interp.effects),
        tuple(interp.registrations),
        interp.attached,
        frozenset(interp.entered),
        fuel - interp.fuel,
        interp.throws,
        interp.denials,
        interp.refusal,
        tuple(dict.fromkeys(interp.revisions)),
    )


def replay(interp: Interpreter, summary: Summary, site: Site) -> Value:
    if id(summary) not in interp.replayed:
        interp.replayed.add(id(summary))
        interp.entered |= summary.entered
        interp.fuel -= summary.cost
    guards, recovering, trail = interp.guards, interp.recovering, (*interp.trail, site)
    interp.fuel -= len(summary.effects) // 16
    for before, after in summary.revisions:
        interp.revise(before, after)
    interp.effects += [
        Effect._make(
            (*e[:6], e.guards.plus(guards), trail + e.trail, e.recovering or recovering, *e[9:])
        )
        for e in summary.effects
    ]
    interp.registrations += (
        r._replace(guards=r.guards.plus(guards), trail=trail + r.trail)
        for r in summary.registrations
    )
    if summary.attached:
        interp.attached = tuple(dict((*interp.attached, *summary.attached)).items())
    interp.throws |= summary.throws
    interp.denials += summary.denials
    interp.refusal = max(interp.refusal, summary.refusal)
    interp.alive = summary.guards is not None
    interp.guards = guards.plus(summary.guards or UNGUARDED)
    return summary.value
