"""An interpreter that also tells which paths have passed a guard that is known by its name.

A path has passed it inside the guard itself, and so wherever the guard hands the request on. After
the guard returns, it has passed only if the guard throws to refuse, or once its answer is tested.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from checkyourself.dataflow.effects import Action, Refusal, Site
from checkyourself.dataflow.guards import Guard, GuardKind, Guards
from checkyourself.dataflow.interpreter import AbstractInterpreter
from checkyourself.dataflow.lattice import assuming, either, implied, truth
from checkyourself.dataflow.refusals import of_returned
from checkyourself.dataflow.shapes import choices, name_of, primary, written
from checkyourself.dataflow.state import Interpreter, Mode, Program
from checkyourself.dataflow.values import Function, Object, Value, Wrapped, replace
from checkyourself.languages.cursor import root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import function_at
from checkyourself.libraries.externals import is_lost

PASSED = Guard(GuardKind.NAMED)
# It was called, and whether that turns anyone away could not be told.
PERHAPS = Guard(GuardKind.NAMED, subject="perhaps")
# The targets of the effects that note a call of the guard, by what becomes of its answer.
KEPT, DROPPED = "the named guard", "the named guard, with its answer dropped"


def mark(guard: Guard) -> Guards:
    return Guards((frozenset((guard,)),))


@dataclass(frozen=True)
class Watched:
    """Any one of these guards will do. As a program's interpreter, it starts one that watches."""

    names: tuple[str, ...]
    # What the names stand for, as `only("admin")` for `const isAdmin = only("admin")`.
    values: tuple[Value, ...]

    def __call__(self, program: Program, path: str, mode: Mode) -> Interpreter:
        interp = _Watching(program, path, mode)
        interp.watched, interp.watcher = self, None if mode is Mode.SETUP else interp.watch
        return interp

    def is_one(self, value: Value) -> bool:
        value = primary(value)
        if not set(self.names).isdisjoint(_names_of(value)):
            return True
        return any(_is_same(value, other) for other in self.values)


def _names_of(value: Value) -> Iterator[str]:
    yield name_of(value).rpartition(".")[2].lstrip("?")
    if isinstance(value, Function) and value.receiver:
        yield name_of(value.receiver)


def _is_same(one: Value, other: Value) -> bool:
    """Each program makes its own closures, so they are compared by what they hold."""
    if not (isinstance(one, Function) and isinstance(other, Function)):
        return one == other
    (site, scope), (other_site, other_scope) = one.closure, other.closure
    return site == other_site and (scope and scope.variables) == (
        other_scope and other_scope.variables
    )


class _Watching(AbstractInterpreter):
    watched: Watched

    def enforce(self, guards: Guards | None, site: Site | None = None) -> None:
        """A library's guard is enforced under its own name, with no call to watch."""
        if guards and guards.checked and site and site.name in self.watched.names:
            guards = guards.plus(mark(PASSED))
        super().enforce(guards, site)

    def watch(self, callee: Value, site: Site, run: Callable[[], Value]) -> Value:
        is_guard = site.name in self.watched.names or self.watched.is_one(callee)
        if self.mode is Mode.SETUP or mark(PASSED) <= self.guards:
            return run()
        if is_guard:
            return self._pass(callee, site, run)
        before, value = self.guards, run()
        if is_lost(primary(callee)) and GuardKind.UNCONFIRMED in self.guards.beyond(before).kinds:
            self.enforce(mark(PERHAPS))  # It may be a check, and so may run the guard.
        return value

    def _pass(self, callee: Value, site: Site, run: Callable[[], Value]) -> Value:
        is_dropped = self.dropped == site[:3]
        self.record(Action.GUARD, DROPPED if is_dropped else KEPT, site)
        before, threw, first = self.guards, self.throws, len(self.effects)
        self.guards, self.throws, self.dropped = before.plus(mark(PASSED)), False, None
        value = run()
        self.guards, throws, self.throws = Guards(self.guards - mark(PASSED)), self.throws, threw
        self.throws |= throws
        if is_dropped and self._is_left_running(primary(callee), site):
            self.guards = before
            return value
        is_read = isinstance(primary(callee), Function)
        gained = self.guards.beyond(before)
        is_trusted = gained.has(GuardKind.DECLARED) or self._wraps(primary(callee))
        if not is_trusted and self._is_verdict(value):
            return _admitting(value)
        if is_trusted or throws or (not is_read and gained.checked):
            self.enforce(mark(PASSED))
            return value
        inside = self.effects[first:]
        is_void = all(written(choice) == "null" for choice in choices(value))
        is_unseen = not is_read or any(effect.action is Action.OPAQUE for effect in inside)
        if is_unseen or (is_void and not any(effect.refusal for effect in inside)):
            self.enforce(mark(PERHAPS))
        return _admitting(value)

    def _wraps(self, callee: Value) -> bool:
        """Whether the call was of a handler inside the guard, which has then run already."""
        return isinstance(callee, Wrapped) and self.watched.is_one(callee)

    def _is_left_running(self, callee: Value, site: Site) -> bool:
        if not isinstance(callee, Function):
            return False
        call = root_of(self.project, site.path).at(site.start, site.end)
        is_async = function_at(self.project, *callee.closure.site[:3]).is_async
        return is_async and call is not None and call.op is Op.CALL and not call.text

    def _is_verdict(self, value: Value) -> bool:
        """Whether some of its answers are refusals, whatever else it may throw."""
        levels = set(map(of_returned, choices(value)))
        if len(levels) > 1 and (
            max(levels) > Refusal.EMPTY or "false" in map(written, choices(value))
        ):
            return True
        yes, no = (implied(value, outcome) for outcome in (True, False))
        if yes is None or no is None:
            return False
        return bool(yes.beyond(self.guards.plus(no))) and not no.beyond(self.guards.plus(yes))


def _admitting(value: Value) -> Value:
    """The guard's answer, in which each way of saying yes carries the mark."""
    levels = [of_returned(choice) for choice in choices(value)]
    mildest, worst = min(levels), max(levels)

    def marked(choice: Value, level: Refusal) -> Value:
        if level > mildest or (level and mildest == worst):
            return choice
        if worst > Refusal.EMPTY or (worst and truth(choice)):
            return assuming(choice, mark(PASSED))
        if isinstance(choice, Object):
            return replace(choice, fields=tuple((k, _admitting(v)) for k, v in choice.fields))
        return (
            choice if truth(choice) else replace(choice, if_true=choice.if_true.plus(mark(PASSED)))
        )

    return either(map(marked, choices(value), levels))
