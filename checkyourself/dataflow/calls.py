"""Calls: which of the project's functions, or which part of the library tables, one means."""

from checkyourself.dataflow import classes, functions, members, wrapping
from checkyourself.dataflow.effects import Act, Site, Source, Step
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Kind,
    Value,
    data,
    either,
    primary,
    truth,
)
from checkyourself.libraries import (
    builtins,
    externals,
    forms,
    procedures,
    requests,
    responses,
    routers,
    rows,
    schemas,
    sessions,
    wrappers,
)
from checkyourself.libraries.call import Call

_HOLDERS = (Kind.OBJECT, Kind.INSTANCE, Kind.CLASS, Kind.MODULE)
# `singleton("db", () => new Client())` keeps one client across reloads, in a global.
_MAKES_ONCE = ("remember", "singleton")


def call(walk: Walk, callee: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    if not walk.alive:
        return UNKNOWN
    walk.fuel -= 1
    if site.name in walk.project.config.guards:
        return wrappers.declared_guard(Call(walk, site.name, arguments, site))
    if site.name in _MAKES_ONCE and len(arguments) == 2 and arguments[1].kind is Kind.FUNCTION:
        return call(walk, arguments[1], (), site._replace(name=""))
    if callee.kind is Kind.EITHER and all(item.kind is Kind.FUNCTION for item in callee.items):
        return _call_any(walk, callee.items, arguments, site)
    callee = members.default_export(walk, primary(callee))
    kind = callee.kind
    if kind is Kind.FUNCTION:
        wrappers.note_name(walk, callee.text or site.name, site)
        wrapped = (
            walk.mode is Mode.SETUP
            and not walk.depth
            and wrapping.apply(walk, callee, arguments, site)
        )
        return wrapped or functions.invoke(walk, callee, arguments, site)
    if kind is Kind.CLASS:
        return classes.instantiate(walk, callee, arguments, site)
    if kind is Kind.EXTERNAL and callee.text == "super":
        return callee
    if kind is Kind.EXTERNAL:
        return externals.call(Call(walk, callee.text, arguments, site, callee))
    if kind is Kind.WRAPPED and isinstance(callee.ref, Value):
        wrappers.note_name(walk, callee.text, site)
        return wrapping.call(walk, callee, arguments, site)
    if kind is Kind.WRAPPED:
        of_request = not (walk.depth or walk.trail) or any(
            a.kind is Kind.REQUEST for a in arguments
        )
        wrappers.enter(walk, callee, site, of_request)
        return call(walk, callee.items[0], arguments, site._replace(name=""))
    if kind is Kind.NEXT:
        if callee.text:
            return wrapping.hand_on(walk, callee, arguments, site)
        return requests.hand_on(walk, arguments, site)
    if kind is Kind.ROUTE:
        return routers.decorate(walk, callee, arguments, site)
    if kind is Kind.PROCEDURE:
        return procedures.run(walk, callee, arguments, site)
    if kind is Kind.INSTANCE and classes.declared(walk.project, callee, "__call__"):
        return call(walk, members.member(walk, callee, "__call__"), arguments, site)
    if kind is Kind.ROW:
        return callee
    if kind is Kind.SESSION and callee.text:  # A method of it, as in `const { has } = auth()`.
        return sessions.method(Call(walk, callee.text, arguments, site, callee)) or UNKNOWN
    return externals.unread_call(walk, site.name, arguments, site)


def _call_any(
    walk: Walk, callees: tuple[Value, ...], arguments: tuple[Value, ...], site: Site
) -> Value:
    """A call through a table of functions may reach any of them."""
    before, ends, values = walk.snapshot(), [], []
    for callee in callees:
        walk.resume(before)
        values.append(call(walk, callee, arguments, site))
        ends.append(walk.snapshot())
    walk.resume(*ends)
    return either(values)


def call_method(
    walk: Walk, holder: Value, name: str, arguments: tuple[Value, ...], site: Site
) -> Value:
    if not walk.alive:
        return UNKNOWN
    if name in ("then", "catch", "finally"):
        return _settle(walk, holder, name, arguments, site)
    receiver = primary(holder)
    kind = receiver.kind
    if kind is Kind.EXTERNAL and receiver.text == "super":
        return call(
            walk, classes.member(walk, receiver.items[0], name, receiver.ref), arguments, site
        )
    if kind is Kind.EXTERNAL:
        return call(walk, externals.member(receiver, name), arguments, site)
    request = Call(walk, name, arguments, site, receiver)
    if kind in (Kind.CLASS, Kind.INSTANCE) and (result := forms.method(request)):
        return result
    if kind in _HOLDERS and (kind is not Kind.OBJECT or receiver.field(name)):
        method = members.member(walk, receiver, name)
        if kind is Kind.OBJECT and method.kind is Kind.FUNCTION:
            method = method._replace(text=method.text or name, items=method.items or (receiver,))
        return call(walk, method, arguments, site)
    if kind in (*CALLABLE, Kind.NEXT) and name in ("bind", "call", "apply"):
        return (
            receiver
            if name == "bind"
            else call(
                walk, receiver, arguments[1:] if name == "call" else request.argument(1).items, site
            )
        )
    return _library_method(request) or builtins.method(request._replace(receiver=holder))


def _library_method(call: Call) -> Value | None:
    match call.receiver.kind:
        case Kind.REQUEST:
            return requests.method(call)
        case Kind.REPLY:
            return responses.method(call)
        case Kind.ROW:
            return rows.method(call)
        case Kind.SESSION:
            return sessions.method(call)
        case Kind.ROUTER | Kind.ROUTE:
            return routers.method(call)
        case Kind.PROCEDURE:
            return procedures.method(call)
        case Kind.SCHEMA:
            return schemas.method(call)
    return None


def _settle(
    walk: Walk, promise: Value, name: str, arguments: tuple[Value, ...], site: Site
) -> Value:
    """A promise is modelled as its own result."""
    if not arguments or name == "finally":
        return promise
    if name == "then":
        return call(walk, arguments[0], (promise,), site)
    recovering, walk.recovering = walk.recovering, True
    fallback = Call(walk, name, (), site).perhaps(arguments[0], data(Source.ERROR))
    walk.recovering = recovering
    return either((promise, fallback)) if truth(fallback) is False else promise


def decorate(walk: Walk, decorator: Value, function: Value, original: Value, site: Site) -> Value:
    """Applies a Python decorator. The result remembers whose signature it stands for."""
    mode, walk.mode = walk.mode, Mode.SETUP
    value = primary(call(walk, decorator, (function,), site))
    walk.mode, walk.alive = mode, True
    if value.kind not in CALLABLE:
        value = wrappers.wrap(site.name, function)
    return value if value == function else value._replace(fields=(("__wrapped__", original),))


def pass_through(walk: Walk, middleware: Value, arguments: tuple[Value, ...], site: Site) -> None:
    """Runs middleware. What follows it has the proofs of every path that calls `next`."""
    before, first = walk.proofs, len(walk.steps)
    call(walk, middleware, arguments, site)
    passes = [step.proofs for step in walk.steps[first:] if _hands_on(step)]
    walk.steps[first:] = [step for step in walk.steps[first:] if not _hands_on(step)]
    if passes:
        walk.proofs = frozenset.intersection(*passes)
    elif not walk.alive:
        walk.proofs = before
    walk.alive = True


def _hands_on(step: Step) -> bool:
    return step.act is Act.NEXT and not step.target
