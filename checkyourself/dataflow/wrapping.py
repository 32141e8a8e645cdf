"""Code that is given a function to call when it sees fit: wrappers, decorators and promises.

A wrapper such as `withAuth(handler)` is walked once with a stand-in for the handler, like
middleware that calls `next`. Every handler that it wraps then shares that one summary.
"""

from checkyourself.dataflow import calls, conditions, functions
from checkyourself.dataflow.effects import PLAUSIBLE, Act, Proofs, Site
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    UNKNOWN,
    Kind,
    Value,
    compound,
    primary,
    text,
)
from checkyourself.vocabulary import words

_HANDLER = Value(Kind.NEXT, "the wrapped function")
_RESOLVE = Value(Kind.NEXT, "the promise's resolve")


def apply(walk: Walk, wrapper: Value, arguments: tuple[Value, ...], site: Site) -> Value | None:
    """The wrapped function, or None if the call turns out not to wrap one."""
    handlers = [argument for argument in arguments if argument.kind in CALLABLE]
    if len(handlers) != 1:
        return None
    general = tuple(
        _HANDLER if argument is handlers[0] else _general(argument) for argument in arguments
    )
    registered = len(walk.registrations)
    outer = primary(functions.invoke(walk, wrapper, general, site))
    if len(walk.registrations) > registered:
        del walk.registrations[registered:]
        return None
    return _around(outer, handlers[0], wrapper.text or site.name)


def _around(outer: Value, handler: Value, name: str) -> Value | None:
    """Puts the handler where the stand-in is, inside any library's wrappers."""
    if outer.kind is Kind.FUNCTION and outer.ref.frame:
        return compound(Kind.WRAPPED, name, (handler,), ref=outer._replace(text=name))
    inner = _around(outer.items[0], handler, name) if outer.kind is Kind.WRAPPED else None
    return inner and compound(Kind.WRAPPED, outer.text, (inner,), ref=outer.ref)


def _general(argument: Value) -> Value:
    """Labels and lists of permissions differ between handlers, but not in whether they check."""
    if argument.kind is Kind.OBJECT:
        return compound(
            Kind.OBJECT, argument.text, (), tuple((k, _general(v)) for k, v in argument.fields)
        )
    if argument.kind in (Kind.LIST, Kind.SCHEMA) and not any(
        words.is_admin_name(i.text) for i in argument.items
    ):
        return UNKNOWN
    label = (
        argument.constant
        and not words.is_optional_name(argument.text)
        and not words.is_admin_name(argument.text)
    )
    return text(HOLE) if label else argument


def hand_on(walk: Walk, stand_in: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    walk.attach(stand_in.text, compound(Kind.LIST, "", arguments))
    walk.record(Act.NEXT, stand_in.text, site)
    return UNKNOWN


def _reached(walk: Walk, stand_in: Value, first: int) -> tuple[Proofs | None, Value | None]:
    """What held at every call of the stand-in since step `first`, and what it was given."""
    steps = walk.steps[first:]
    passes = [step.proofs for step in steps if step.target == stand_in.text]
    walk.steps[first:] = [step for step in steps if step.target != stand_in.text]
    attached = dict(walk.attached)
    passed = attached.pop(stand_in.text, None)
    walk.attached, walk.alive = tuple(attached.items()), True
    return frozenset.intersection(*passes) if passes else None, passed


def call(walk: Walk, wrapped: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    first, before = len(walk.steps), walk.proofs
    functions.invoke_shared(walk, wrapped.ref, arguments, site._replace(name=wrapped.text))
    proofs, passed = _reached(walk, _HANDLER, first)
    # If it was not seen to call the handler, what it checks is not known either.
    walk.proofs = before | PLAUSIBLE if proofs is None else proofs
    conditions.allow_for_route_tests(walk, first)
    functions.note_hollow(walk, wrapped.ref, first, UNKNOWN)
    return calls.call(
        walk, wrapped.items[0], passed.items if passed else arguments, site._replace(name="")
    )


def promise(walk: Walk, executor: Value, site: Site) -> Value | None:
    """`new Promise(executor)` gives what is passed to `resolve`, and proves what held there."""
    first, before = len(walk.steps), walk.proofs
    calls.call(walk, executor, (_RESOLVE, Value(Kind.EXTERNAL, "reject")), site)
    proofs, passed = _reached(walk, _RESOLVE, first)
    walk.proofs = proofs or before
    return passed.items[0] if passed and passed.items else None
