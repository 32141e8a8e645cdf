"""Whether an entry point passes a named guard on every path, before all that it does."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.follow import followed
from checkyourself.access.handler import Handler
from checkyourself.access.required.scope import files_naming
from checkyourself.access.required.watching import DROPPED, KEPT, PASSED, PERHAPS, Watched, mark
from checkyourself.dataflow.effects import CHANGES, Action, Effect, Opacity
from checkyourself.dataflow.guards import GuardKind, Guards
from checkyourself.dataflow.shapes import arguments_of, fields_in, items_of, name_of, primary
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import Data, Function, List, Procedure, Text, Value, Wrapped
from checkyourself.frameworks.chain import Entry, Layer
from checkyourself.frameworks.exports import value_of
from checkyourself.languages.lowered import module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.externals import is_lost
from checkyourself.libraries.loader import ECOSYSTEMS
from checkyourself.libraries.wrappers import admitted_by
from checkyourself.project.facts import Project, fact

_DEPTH = 3


class Bypass(NamedTuple):
    """An entry point does something that the guard may not stand before."""

    handler: Handler
    # None if it only answers.
    effect: Effect | None
    # A call of the guard that does not protect the effect, if there is one.
    call: Effect | None
    # What could not be told. Empty if the guard surely does not stand there.
    doubt: str


@fact
def bypass_of(project: Project, entry: Entry, names: tuple[str, ...]) -> Bypass | None:
    watched = _watched(project, names)
    program = program_of(project)._replace(interpreter=watched)
    *middleware, last = entry.layers
    layers = (*(one for layer in middleware for one in _noting(layer, watched)), last)
    handler = followed(program, entry._replace(layers=layers))
    deeds = [effect for effect in handler.effects if _is_deed(handler, effect)]
    is_met = _holds(handler.anywhere)
    calls = [e for e in handler.doing(Action.GUARD) if e.target in (KEPT, DROPPED)]
    bare = [e for e in deeds if not _holds(e.guards) and not (is_met and _prepares(handler, e))]
    if not bare and (is_met or entry.method == "OPTIONS"):
        return None
    found = [Bypass(handler, e, next(iter(calls), None), _doubt(handler, e, names)) for e in bare]
    if not found:
        return Bypass(handler, None, next(iter(calls), None), _doubt(handler, None, names))
    return min(
        found, key=lambda one: (bool(one.doubt), one.effect and one.effect.action not in CHANGES)
    )


@fact
def _watched(project: Project, names: tuple[str, ...]) -> Watched:
    defined = (
        primary(value_of(project, path, name))
        for name in names
        for path in files_naming(project, name)
        if name in module_at(project, path).names
    )
    return Watched(names, tuple(part for value in defined for part in _last_check(value)))


def _last_check(value: Value, depth: int = _DEPTH) -> list[Value]:
    """A name may stand for a list, a procedure builder or `Depends(check)`, as for a function."""
    if isinstance(value, Function | Wrapped):
        return [value]
    if not depth:
        return []
    parts = value.layers if isinstance(value, Procedure) else _parts(value)
    own = [check for part in parts for check in _last_check(primary(part), depth - 1)]
    if isinstance(value, Procedure | List):
        return own[-1:] or list(parts[-1:])
    return [value, *own[-1:]] if name_of(value) else []


def _parts(value: Value) -> tuple[Value, ...]:
    return *arguments_of(value), *items_of(value), *(part for _, part in fields_in(value))


def _noting(layer: Layer, watched: Watched) -> Iterator[Layer]:
    """The layer, and then one that notes the guard if the layer is it, or may run it unseen."""
    function = primary(layer.function)
    if not watched.is_one(function) and _is_handed_over(function, watched):
        yield layer._replace(run=_note_perhaps, arguments=())
        return
    yield layer
    is_unknown = isinstance(function, Data | Text) or is_lost(function)
    if watched.is_one(function):
        yield layer._replace(run=_note_passed, arguments=())
    elif is_unknown or _is_given(function, watched):
        yield layer._replace(run=_note_perhaps, arguments=())


def _is_handed_over(value: Value, watched: Watched) -> bool:
    """A wrapper that has no model may run the guard for only some requests."""
    if not isinstance(value, Wrapped) or value.outer or not watched.is_one(value.function):
        return False
    return admitted_by(value.name, *ECOSYSTEMS) is None


def _is_given(value: Value, watched: Watched, depth: int = _DEPTH) -> bool:
    parts = _parts(value) if depth and not isinstance(value, Function) else ()
    return any(watched.is_one(part) or _is_given(part, watched, depth - 1) for part in parts)


def _note_passed(interp: Interpreter, layer: Layer) -> None:
    interp.enforce(mark(PASSED))


def _note_perhaps(interp: Interpreter, layer: Layer) -> None:
    interp.enforce(mark(PERHAPS))


def _holds(guards: Guards) -> bool:
    return mark(PASSED) <= guards


def _is_deed(handler: Handler, effect: Effect) -> bool:
    """An answer is one only if it holds what was looked up without the guard."""
    if effect.recovering:
        return False
    if effect.action is not Action.RESPOND:
        return effect.action in (*CHANGES, Action.OPAQUE)
    bare = [one for one in handler.doing(Action.READ, Action.CONFIRM) if not _holds(one.guards)]
    if effect.tainted_by(Source.PROVIDER) and any(one.action is Action.CONFIRM for one in bare):
        return True
    return any(one.is_source_of(taint) for one in bare for taint in effect.tainted_by(Source.ROW))


def _prepares(handler: Handler, effect: Effect) -> bool:
    """Whether it only leads up to the guard, as a rate limit or the renewal of a session does."""
    sent = (t.name for t in effect.tainted_by(*CONTROLLED))
    is_chosen = any(not name.startswith(("headers", "cookies", "route.")) for name in sent)
    if effect.action is Action.OPAQUE or (effect.store and not is_chosen):
        return True
    if is_chosen or effect.action not in (Action.INSERT, Action.UPDATE, Action.FETCH):
        return False
    # It lies in a call that does not lead to the guard: earlier middleware, or another check.
    checks = handler.doing(Action.GUARD, Action.ENFORCE, Action.RATE_LIMIT)
    guarded = [e.trail for e in handler.effects if _holds(e.guards) or e.target in (KEPT, DROPPED)]
    ways = (effect.trail[:depth] for depth in range(1, len(effect.trail) + 1))
    own = next((way for way in ways if all(t[: len(way)] != way for t in guarded)), ())
    return len(own) == 1 or bool(own and any(e.trail[: len(own)] == own for e in checks))


def _doubt(handler: Handler, effect: Effect | None, names: tuple[str, ...]) -> str:
    """The end of a sentence, if something before the effect may be the guard or may obey it."""
    guards = effect.guards if effect else handler.anywhere
    earlier = [*handler.before(effect, *Action), effect] if effect else handler.effects
    for one in earlier:
        if one.action is Action.OPAQUE and _may_hold_guard(one):
            name = one.target.rpartition(".")[2]
            return f"{f'`{name}`' if name else 'some of its code'} {one.opacity}"
    if any(clause <= {PASSED, PERHAPS} for clause in guards):
        return "code that could not be read may run it, or decide for it"
    unread = (g for g in guards.atoms if g.kind is GuardKind.UNCONFIRMED)
    if any(not any(g.names) or not set(names).isdisjoint(g.names) for g in unread):
        return "some of what runs before it could not be read"
    kept = next((n for n, one in enumerate(earlier) if one.target == KEPT), len(earlier))
    tests = [e for e in earlier[kept:] if e.action is Action.ENFORCE and not _holds(e.guards)]
    if any(e.refusal for e in tests) and not any(PASSED in e.enforces.atoms for e in tests):
        return "the test of its answer could not be followed"
    return ""


def _may_hold_guard(opaque: Effect) -> bool:
    """A guard is about the caller, so a call that is given only their input is none."""
    if opaque.opacity is Opacity.UNRESOLVED:
        return not opaque.values or bool(opaque.tainted_by(Source.SESSION))
    return opaque.opacity is not Opacity.NO_MODEL
