"""Calls: which of the project's functions one means, or else what a model says of it."""

from collections.abc import Callable, Sequence
from functools import partial

from checkyourself.dataflow import classes, functions, members, wrapping
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNGUARDED
from checkyourself.dataflow.lattice import either, truth
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import data, instance_of, items_of, primary
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Class,
    Either,
    Function,
    Instance,
    Native,
    Next,
    Object,
    Request,
    Router,
    Super,
    Value,
    Values,
    Wrapped,
    replace,
)
from checkyourself.languages.lowered import language_of


def call(
    interp: Interpreter, callee: Value, arguments: Values, site: Site, is_watched: bool = False
) -> Value:
    if not interp.alive:
        return UNKNOWN
    if interp.watcher and not is_watched:
        return interp.watcher(callee, site, partial(call, interp, callee, arguments, site, True))
    interp.fuel -= 1
    if known := interp.models.intercept(interp, arguments, site):
        return known
    if isinstance(callee, Either):
        own = [one for one in callee.choices if isinstance(one, Function | Wrapped | Class)]
        if len(own) > 1:
            return _any_of(interp, own, lambda one: call(interp, one, arguments, site))
    callee = members.default_export(interp.program, primary(callee))
    if isinstance(callee, Function):
        may_wrap = interp.mode is Mode.SETUP and not interp.is_summary
        wrapped = wrapping.apply(interp, callee, arguments, site) if may_wrap else None
        return wrapped or functions.invoke(interp, callee, arguments, site)
    if isinstance(callee, Class):
        return instantiate(interp, callee, arguments, site)
    if isinstance(callee, Native):
        return callee.run(Call(interp, callee.name, arguments, site, callee), *callee.bound)
    if isinstance(callee, Super):
        return callee
    if isinstance(callee, Wrapped):
        return _call_wrapped(interp, callee, arguments, site)
    if isinstance(callee, Next) and callee.name:
        return wrapping.hand_on(interp, callee, arguments, site)
    if isinstance(callee, Instance) and classes.declared(interp.program, callee, "__call__"):
        return call(interp, members.member(interp, callee, "__call__"), arguments, site)
    return interp.models.call(interp, callee, arguments, site)


def _call_wrapped(interp: Interpreter, callee: Wrapped, arguments: Values, site: Site) -> Value:
    attached = callee.site._replace(name=site.name) if callee.site else site
    if callee.outer:
        return wrapping.call(interp, callee, callee.outer, arguments, site)
    of_request = not (interp.is_summary or interp.trail) or Request in map(type, arguments)
    interp.models.enter(interp, callee, of_request, attached)
    return call(interp, callee.function, arguments, site._replace(name=""))


def _any_of(interp: Interpreter, options: Sequence[Value], run: Callable[[Value], Value]) -> Value:
    """A call through a table of functions, or on one of several objects, may reach any of them."""
    before, ends, values = interp.snapshot(), [], []
    for option in options:
        interp.resume(before)
        values.append(run(option))
        ends.append(interp.snapshot())
    interp.resume(*ends)
    return either(values)


def call_method(
    interp: Interpreter, holder: Value, name: str, arguments: Values, site: Site
) -> Value:
    if not interp.alive:
        return UNKNOWN
    if name in ("then", "catch", "finally"):
        return _settle(interp, holder, name, arguments, site)
    if isinstance(holder, Either):
        own = [one for one in holder.choices if _defines(interp, one, name)]
        if len(own) > 1:
            return _any_of(interp, own, lambda one: call_method(interp, one, name, arguments, site))
        holder = own[0] if own else holder
    receiver = primary(holder)
    if isinstance(receiver, (*CALLABLE, Next)) and name in ("bind", "call", "apply"):
        given = arguments[1:] if name == "call" or not arguments[1:] else items_of(arguments[1])
        return (
            _bound(receiver, arguments) if name == "bind" else call(interp, receiver, given, site)
        )
    if provided := _provided(interp, receiver, name):
        return call(interp, provided, arguments, site)
    if modelled := interp.models.method(interp, holder, name, arguments, site):
        return modelled
    method = members.member(interp, replace(receiver, given=UNGUARDED), name)
    if isinstance(receiver, Object) and isinstance(method, Function):
        method = replace(method, name=method.name or name, receiver=method.receiver or receiver)
    return call(interp, method, arguments, site)


def _provided(interp: Interpreter, receiver: Value, name: str) -> Value | None:
    """A method that a framework gives an object, or that middleware has put on the request."""
    if isinstance(native := receiver.field(name), Native):
        return native
    attached = dict(interp.attached).get(name) if isinstance(receiver, Request) else None
    return attached if isinstance(attached, Function) else None


def _bound(function: Value, arguments: Values) -> Value:
    """`controller.update.bind(this)`."""
    if isinstance(function, Function) and arguments and isinstance(arguments[0], Instance):
        return replace(function, receiver=arguments[0])
    return function


def _defines(interp: Interpreter, value: Value, method: str) -> bool:
    if isinstance(value, Router):
        return True
    if isinstance(value, Instance):
        return isinstance(classes.declared(interp.program, value, method), CALLABLE)
    return isinstance(value, Object) and isinstance(value.field(method), CALLABLE)


def _settle(interp: Interpreter, promise: Value, name: str, arguments: Values, site: Site) -> Value:
    """A promise is modelled as its own result."""
    if not arguments:
        return promise
    if name == "finally":
        Call(interp, name, (), site).perhaps(arguments[0])
        return promise
    if name == "then":
        return call(interp, arguments[0], (promise,), site)
    recovering, interp.recovering = interp.recovering, True
    fallback = Call(interp, name, (), site).perhaps(arguments[0], data(Source.ERROR))
    interp.recovering = recovering
    return either((promise, fallback)) if truth(fallback) is False else promise


def instantiate(interp: Interpreter, kind: Class, arguments: Values, site: Site) -> Value:
    bases = classes.library_bases(interp.program, kind)
    if modelled := interp.models.instantiate(interp, kind, bases, arguments, site):
        return modelled
    name = language_of(kind.closure.site.path).constructor
    constructor = classes.declared(interp.program, kind, name)
    if not isinstance(constructor, Function):
        last = arguments[-1] if arguments else None
        if isinstance(last, Object) and last.role == "keywords":
            return instance_of(kind, last.fields, last.spread)
        return instance_of(kind)
    blank = instance_of(kind, classes.parameter_fields(interp.program, constructor, arguments))
    made = primary(functions.invoke(interp, replace(constructor, receiver=blank), arguments, site))
    return made if isinstance(made, Instance) or made.comes_from(Source.SESSION) else blank
