"""Runs the body of a function, to learn in which circumstances a stranger reaches each step."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from checkyourself.database.bodies import block_of, expr_of, knows_caller
from checkyourself.database.catalog import Function
from checkyourself.database.logic.queries import Search, search
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.values import (
    FALSE,
    Atom,
    Truth,
    Value,
    certain,
    derived,
    merged,
    scalar,
    within,
)
from checkyourself.database.logic.ways import ALWAYS, NEVER, Ways, all_of, any_of
from checkyourself.database.sql.procedural import Step
from checkyourself.database.sql.terms import Expr

if TYPE_CHECKING:
    from checkyourself.database.logic.evaluator import Evaluator

# Says what a step does, and in which circumstances, given those in which it is reached.
Observer = Callable[["Evaluator", Step, Scope, Ways], Iterable[tuple[object, Ways]]]

_MAX_DEPTH = 5
_MAX_EVALUATIONS = 50_000
_CATCHES_REFUSALS = ("others", "raise_exception", "insufficient_privilege")


class TooLong(Exception):
    """There is too much to follow."""


@dataclass
class _Call:
    scope: Scope
    results: list[tuple[Atom, Ways]] = field(default_factory=list)
    # Each RETURN, after how many events. Each EXIT or CONTINUE of the loops that are running.
    exits: list[tuple[int, Ways]] = field(default_factory=list)
    breaks: list[Ways] = field(default_factory=list)
    # Each write, which the caller may make fail.
    writes: list[Ways] = field(default_factory=list)


class Routines:
    def __init__(self, evaluator: "Evaluator", observer: Observer | None) -> None:
        self.evaluator = evaluator
        self.observer = observer
        self.fuel = _MAX_EVALUATIONS
        self.reach = ALWAYS
        # What the observer saw, and each error that may be raised, after how many of those.
        self.events: list[tuple[object, Ways]] = []
        self.errors: list[tuple[int, Ways]] = []

    def spend(self) -> None:
        self.fuel -= 1
        if self.fuel < 0:
            raise TooLong

    def call(self, function: Function, call: Expr, outer: Scope) -> Value:
        scope = Scope(outer.catalog, function, outer.depth + 1, outer.as_owner, outer.is_nested)
        given = call.arguments(function.parameters)
        for position, name in enumerate(function.parameters, 1):
            if name in given:
                value = scalar(self.evaluator.value(given[name], outer))
                scope.note((name, f"${position}"), given[name], outer)
            else:
                value = self._default(function, position, outer)
            scope.variables[name] = scope.variables[f"${position}"] = value
        atoms = [atom for value in scope.variables.values() for atom in value]
        unknown = derived(function.name.name, atoms)
        if (
            self.evaluator.logic.in_policy
            or scope.callers
            or knows_caller(outer.catalog, call.value + "(")
        ):
            unknown = Atom("opaque", "", unknown.columns)
        return self.run(scope, unknown) if outer.depth < _MAX_DEPTH else certain(unknown)

    def _default(self, function: Function, position: int, outer: Scope) -> Value:
        default = function.defaults[position - 1] if function.defaults else ""
        return self.evaluator.value(expr_of(Step("assign", 0, default)), Scope(outer.catalog))

    def run(self, scope: Scope, unknown: Atom) -> Value:
        """The function's result. `unknown` stands for one that cannot be told."""
        function = scope.function
        steps = block_of(function) if function else None
        if function is None or steps is None:
            return certain(unknown)
        scope.as_owner = scope.as_owner or function.definer
        scope.variables["found"] = certain(FALSE)
        call, before, start = _Call(scope), self.reach, (len(self.events), len(self.errors))
        self._steps(steps, call)
        self._undo_refused(start, call)
        is_set = function.returns.startswith("setof ") or not function.returns
        results = merged([*call.results, (unknown, self.reach)])
        has_errors = len(self.errors) > start[1]
        self.reach = any_of([self.reach, *(w for _, w in call.exits)]) if has_errors else before
        if is_set and function.language != "sql":
            return certain(unknown)
        return results if is_set else scalar(results)

    def _undo_refused(self, start: tuple[int, int], call: _Call) -> None:
        """An error takes back what was done before it."""
        last_error = max((seen for seen, _ in self.errors[start[1] :]), default=0)
        for index in range(start[0], last_error):
            ends = any_of([self.reach, *(ways for seen, ways in call.exits if seen > index)])
            event, ways = self.events[index]
            self.events[index] = event, all_of(ways, ends)

    def _steps(self, steps: Sequence[Step], call: _Call) -> None:
        for step in steps:
            if not self.reach:
                return
            self.spend()
            if self.observer:
                self.events += self.observer(self.evaluator, step, call.scope, self.reach)
            self._step(step, expr_of(step), call)

    def _step(self, step: Step, expr: Expr, call: _Call) -> None:
        scope = call.scope
        match step.kind:
            case "if":
                truth = self.evaluator.truth(expr, scope)
                self._branch(call, (truth.true, step.body), (truth.not_true, step.otherwise))
            case "assign":
                self._set(scope, step.variables[0], scalar(self.evaluator.value(expr, scope)))
            case "sql" if expr.query:
                call.writes += [self.reach] if expr.query.verb != "select" else []
                self._query(step, search(self.evaluator, expr.query, scope), scope)
            case "count":
                counts = {"true": Atom("const", "1"), "false": Atom("const", "0")}
                found = scope.variables["found"].items()
                self._set(scope, step.variables[0], {counts[a.text]: ways for a, ways in found})
            case "execute" | "for" | "foreach" | "loop":
                self._loop(step, expr, call)
            case "try":
                self._try(step, call)
            case "return":
                call.results += within(self.evaluator.value(expr, scope), self.reach)
                call.exits.append((len(self.events), self.reach))
            case "exit" | "continue":
                call.breaks.append(self.reach)
            case "raise":
                # OTHERS does not catch a failed ASSERT.
                self.errors.append((len(self.events), NEVER if step.text else self.reach))
        if step.kind in ("return", "exit", "continue", "raise"):
            self.reach = NEVER
        scope.note(step.variables, expr, scope)

    def _query(self, step: Step, found: Search, scope: Scope) -> None:
        query = found.query
        if query.verb != "select":
            is_own = scope.asks_caller(query.where)
            self._set_unknown(step, scope, is_own)
        elif len(step.variables) == len(query.targets) and "*" not in (
            t.name for t in query.targets
        ):
            values = [scalar(found.column(target.expr)) for target in query.targets]
            for name, target, value in zip(step.variables, query.targets, values, strict=True):
                self._set(scope, name, value)
                scope.variables[f"{name}.{target.name}"] = value
        elif step.variables:
            self._set_record(step, found, scope)
        else:
            for target in query.targets:
                found.column(target.expr)
        scope.variables["found"] = Truth(found.present, found.absent).value
        if step.strict and not found.is_plain:
            self.errors.append((len(self.events), all_of(self.reach, found.absent)))
            self.reach = all_of(self.reach, found.present)

    def _set_record(self, step: Step, found: Search, scope: Scope) -> None:
        fields = {t.name: t.expr for t in found.query.targets if t.name != "*"}
        for source in found.query.sources if len(fields) < len(found.query.targets) else ():
            table = scope.catalog.relation(source.table) if source.table else None
            for column in table.columns if table else ():
                fields.setdefault(column, Expr("name", f"{source.alias}.{column}"))
        alias = found.query.sources[0].alias if found.query.sources else ""
        whole = scalar(found.column(Expr("name", f"{alias}.*")))
        values = {field: scalar(found.column(expr)) for field, expr in fields.items()}
        for name in step.variables:
            self._set(scope, name, whole)
            scope.variables |= {f"{name}.{field}": value for field, value in values.items()}

    def _set(self, scope: Scope, name: str, value: Value) -> None:
        for stale in [key for key in scope.variables if key.startswith(f"{name}.")]:
            del scope.variables[stale]
        scope.variables[name] = value

    def _set_unknown(self, step: Step, scope: Scope, is_opaque: bool) -> None:
        for name in step.variables:
            unknown = Atom("opaque") if is_opaque else Atom("data", f"{name} on line {step.row}")
            self._set(scope, name, certain(unknown))

    def _loop(self, step: Step, expr: Expr, call: _Call) -> None:
        """The body runs once. Skipping it counts only where a stranger's query finds nothing."""
        scope, paths = call.scope, [(ALWAYS, step.body)]
        if step.kind == "for" and expr.query and expr.query.verb == "select":
            found = search(self.evaluator, expr.query, scope)
            self._query(step, found, scope)
            if not found.is_plain:
                paths = [(found.present, step.body), (found.absent, ())]
        else:
            is_unseen = step.kind == "execute" or (step.kind == "for" and not expr.query)
            body = scope.function.body if scope.function else ""
            is_opaque = knows_caller(scope.catalog, body) if is_unseen else scope.asks_caller(expr)
            self._set_unknown(step, scope, is_opaque)
        scope.note(step.variables, expr, scope)
        before, stops, breaks = self.reach, (len(self.errors), len(call.exits)), len(call.breaks)
        self._branch(call, *paths)
        is_whole = stops == (len(self.errors), len(call.exits))
        self.reach = before if is_whole else any_of([self.reach, *call.breaks[breaks:]])
        del call.breaks[breaks:]

    def _branch(self, call: _Call, *paths: tuple[Ways, Sequence[Step]]) -> None:
        before, variables = self.reach, call.scope.variables
        ends, is_whole = [], True
        for ways, steps in paths:
            entry = self.reach = all_of(before, ways)
            call.scope.variables = dict(variables)
            self._steps(steps, call)
            is_whole = is_whole and self.reach == entry
            ends.append((self.reach, call.scope.variables))
        self._join(call.scope, ends, before if is_whole else None)

    def _join(
        self, scope: Scope, ends: list[tuple[Ways, dict[str, Value]]], reach: Ways | None
    ) -> None:
        live = [end for end in ends if end[0]] or ends
        scope.variables = {}
        for name in dict.fromkeys(name for _, variables in live for name in variables):
            values = [(ways, held[name]) for ways, held in live if name in held]
            if all(value is values[0][1] for _, value in values):
                scope.variables[name] = values[0][1]
            else:
                scope.variables[name] = merged(a for ways, v in values for a in within(v, ways))
        self.reach = any_of(ways for ways, _ in ends) if reach is None else reach

    def _try(self, step: Step, call: _Call) -> None:
        """A handler may swallow a refusal. It also runs for errors that the body's work meets."""
        scope, start = call.scope, (len(self.events), len(self.errors))
        writes = len(call.writes)
        self._steps(step.body, call)
        self._undo_refused(start, call)
        worked = any_of(call.writes[writes:])
        refused = any_of(ways for _, ways in self.errors[start[1] :])
        ends, variables = [(self.reach, scope.variables)], scope.variables
        for handler in step.otherwise:
            catches = any(name in handler.text for name in _CATCHES_REFUSALS)
            if catches:
                self.errors[start[1] :] = [(0, NEVER) for _ in self.errors[start[1] :]]
            # A stranger cannot make a helper fail at will, to get what its handler returns.
            failed = NEVER if scope.depth else worked
            self.reach, scope.variables = failed | (refused if catches else NEVER), dict(variables)
            self._steps(handler.body, call)
            ends.append((self.reach, scope.variables))
        self._join(scope, ends, None)
