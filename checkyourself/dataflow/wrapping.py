"""Code that is given a function to call when it sees fit: middleware, wrappers and promises.

A wrapper such as `withAuth(handler)` is followed once with a stand-in for the handler, like
middleware that calls `next`. Every handler that it wraps then shares that one summary.
"""

from checkyourself.dataflow import conditions, functions, hollow
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import UNCONFIRMED, Guards, meet_all
from checkyourself.dataflow.shapes import items_of, list_of, primary, wrap
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    UNKNOWN,
    External,
    Function,
    Next,
    Value,
    Values,
    Wrapped,
    replace,
)

_HANDLER = Next("the wrapped function")
_RESOLVE = Next("the promise's resolve")


def apply(interp: Interpreter, wrapper: Function, arguments: Values, site: Site) -> Value | None:
    """The wrapped function, or None if the call turns out not to wrap one."""
    handlers = [argument for argument in arguments if isinstance(argument, CALLABLE)]
    if len(handlers) != 1:
        return None
    general = tuple(_HANDLER if one is handlers[0] else one for one in arguments)
    registered = len(interp.registrations)
    outer = primary(functions.invoke(interp, wrapper, general, site))
    if len(interp.registrations) > registered:
        del interp.registrations[registered:]
        return None
    wrapped = _around(outer, handlers[0], wrapper.name or site.name)
    return wrapped and replace(wrapped, site=site)


def _around(outer: Value, handler: Value, name: str) -> Wrapped | None:
    """Puts the handler where the stand-in is, inside any library's wrappers."""
    if isinstance(outer, Function) and outer.closure.scope:
        return replace(wrap(name, handler), outer=replace(outer, name=name))
    if isinstance(outer, Wrapped) and (inner := _around(outer.function, handler, name)):
        return replace(outer, function=inner, original=None)
    return None


def hand_on(interp: Interpreter, stand_in: Next, arguments: Values, site: Site) -> Value:
    interp.attach(stand_in.name, list_of(arguments))
    interp.record(Action.NEXT, stand_in.name, site)
    return UNKNOWN


def _reached(interp: Interpreter, stand_in: Next, first: int) -> Guards | None:
    """The guards that held at every call of the stand-in since effect `first`."""
    passes, others = [], []
    for effect in interp.effects[first:]:
        if effect.action is Action.NEXT and effect.target == stand_in.name:
            passes.append(effect.guards)
        else:
            others.append(effect)
    interp.effects[first:] = others
    return meet_all(passes) if passes else None


def _given_to(interp: Interpreter, stand_in: Next) -> Value | None:
    attached = dict(interp.attached)
    passed = attached.pop(stand_in.name, None)
    interp.attached, interp.alive = tuple(attached.items()), True
    return passed


def call(
    interp: Interpreter, wrapped: Wrapped, outer: Function, arguments: Values, site: Site
) -> Value:
    first, before, start = len(interp.effects), interp.guards, hollow.Before.of(interp)
    functions.follow(interp, outer, arguments, (wrapped.site or site)._replace(name=wrapped.name))
    guards, passed = _reached(interp, _HANDLER, first), _given_to(interp, _HANDLER)
    # If it was not seen to call the handler, what it checks is not known either.
    interp.guards = before.plus(UNCONFIRMED) if guards is None else guards
    conditions.allow_for_route_tests(interp, first)
    hollow.note(interp, outer, start, UNKNOWN)
    given = items_of(passed) if passed else arguments
    return interp.call(wrapped.function, given, site._replace(name=""))


def pass_through(
    interp: Interpreter, middleware: Value, arguments: Values, site: Site, stand_in: Next = NEXT
) -> None:
    """Runs middleware. What follows it has the guards of every path that calls `next`."""
    before, first = interp.guards, len(interp.effects)
    interp.call(middleware, arguments, site)
    if (guards := _reached(interp, stand_in, first)) is not None:
        interp.guards = guards
    elif not interp.alive:
        interp.guards = before
    _given_to(interp, stand_in)


def decorate(
    interp: Interpreter, decorator: Value, function: Value, original: Value, site: Site
) -> Value:
    """Applies a decorator. The result remembers whose signature it stands for."""
    mode, interp.mode, first = interp.mode, Mode.SETUP, len(interp.registrations)
    value = primary(interp.call(decorator, (function,), site))
    interp.mode, interp.alive = mode, True
    # A decorator of the project's own may wrap the function, and register what it has made.
    interp.registrations[first:] = [
        one._replace(arguments=(*one.arguments[:-1], replace(last, original=original)))
        if one.arguments
        and isinstance(last := primary(one.arguments[-1]), Function | Wrapped)
        and last != function
        else one
        for one in interp.registrations[first:]
    ]
    if not isinstance(value, CALLABLE):
        value = wrap(site.name, function)
    if value == function or not isinstance(value, Function | Wrapped):
        return value
    if isinstance(value, Wrapped):
        value = replace(value, site=site)
    return replace(value, original=original)


def signature_of(function: Value) -> Value:
    """The function as it was written, before its decorators."""
    return (isinstance(function, Function | Wrapped) and function.original) or function


def promise(interp: Interpreter, executor: Value, site: Site) -> Value | None:
    """`new Promise(executor)` gives what is passed to `resolve`, with the guards held there."""
    first, before = len(interp.effects), interp.guards
    interp.call(executor, (_RESOLVE, External("reject")), site)
    guards, passed = _reached(interp, _RESOLVE, first), items_of(_given_to(interp, _RESOLVE))
    interp.guards = guards or before
    return passed[0] if passed else None
