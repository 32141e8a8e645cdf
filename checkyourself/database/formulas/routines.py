"""Runs a function's body symbolically: what it returns, and when it reads or writes a table."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from checkyourself.database.bodies import block_of, expr_of, functions_called, is_understood
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.formulas.callers import mentions_caller
from checkyourself.database.formulas.implication import facts_of, implies
from checkyourself.database.formulas.scope import Bound, Scope
from checkyourself.database.formulas.ways import (
    ALWAYS,
    NEVER,
    NOT_TRUE,
    TRUE,
    Term,
    Ways,
    all_of,
    any_of,
    applied,
)
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.procedural import Step, all_steps
from checkyourself.database.sql.script import without_comments
from checkyourself.database.sql.terms import Expr

if TYPE_CHECKING:
    from checkyourself.database.formulas.conditions import Translator

K = TypeVar("K", bound=Hashable)
# What may come of running on from some point, and when.
Outcomes = dict[Any, Ways]
Then = Callable[[Scope], Outcomes]

_MAX_DEPTH = 6
_CATCHES_REFUSALS = ("others", "raise_exception", "insufficient_privilege")
_LOOPS = ("for", "foreach", "loop")
_NOT_FOLLOWED = ("execute", "yield", *_LOOPS)


class Exits(NamedTuple):
    returns: Callable[[Expr, Scope], Outcomes]
    raises: Callable[[], Outcomes]
    # What follows the innermost loop.
    leaves: Then | None = None


def digest(catalog: Catalog, function: Function) -> str:
    """Stands for a function that is not followed. It changes if any code that it runs does."""
    bodies = (f.body for f in functions_called(catalog, f"{function.name.sql}()"))
    return "".join(without_comments("\n".join(bodies)).lower().split())


def entered(function: Function, call: Expr, outer: Scope) -> Scope | None:
    """The scope of a call's body. None if it is not to be followed."""
    is_deep = function.name in outer.within or len(outer.within) > _MAX_DEPTH
    if is_deep or not is_understood(function):
        return None
    given = call.arguments(function.parameters)
    variables: dict[str, Bound | Term] = {}
    for position, name in enumerate(function.parameters):
        default = expression((function.defaults and function.defaults[position]) or "null")
        unnamed = call.args[position] if not name and position < len(call.args) else default
        bound = Bound(given.get(name, default) if name else unnamed, outer)
        variables[name] = variables[f"${position + 1}"] = bound
    as_owner = outer.as_owner or function.definer
    return Scope(variables, (), function, as_owner, (*outer.within, function.name))


def result(
    translator: "Translator",
    function: Function,
    call: Expr,
    outer: Scope,
    use: Callable[[Expr, Scope], dict[K, Ways]],
) -> dict[K, Ways] | None:
    steps, scope = block_of(function) or (), entered(function, call, outer)
    if steps and steps[-1].kind == "yield":
        steps = (*steps[:-1], steps[-1]._replace(kind="return"))
    if scope is None or any(step.kind in _NOT_FOLLOWED for step in all_steps(steps)):
        return None
    return Runner(translator).run(steps, scope, Exits(use, dict), lambda s: use(Expr("null"), s))


def choice(
    translator: "Translator",
    test: Expr,
    scope: Scope,
    then: Callable[[], dict[K, Ways]],
    otherwise: Callable[[], dict[K, Ways]],
    only_callers: bool = False,
) -> dict[K, Ways]:
    """With `only_callers`, a test that is not about the caller may go either way."""
    yes, no = (
        frozenset(way for way in translator.when(test, scope, side) if facts_of(way).is_possible)
        for side in (TRUE, NOT_TRUE)
    )
    if only_callers and yes and no and not any(map(mentions_caller, yes | no)):
        yes = no = ALWAYS
    first, second = then() if yes else {}, otherwise() if no else {}
    found = {}
    for key in first | second:
        a, b = first.get(key, NEVER), second.get(key, NEVER)
        # Whoever gets there by the harder branch would have by the other too.
        found[key] = any_of(
            (
                a if _is_within(a, b) else all_of((yes, a)),
                b if _is_within(b, a) else all_of((no, b)),
            )
        )
    return found


def _is_within(ways: Ways, others: Ways) -> bool:
    return all(way in others or any(implies(way, other) for other in others) for way in ways)


class Runner:
    """Each step is given what follows it, so that a later error takes back an earlier write."""

    only_callers = False

    def __init__(self, translator: "Translator") -> None:
        self.translator = translator

    def run(self, steps: Sequence[Step], scope: Scope, exits: Exits, then: Then) -> Outcomes:
        if not steps:
            return then(scope)
        self.translator.spend()
        return self.step(
            steps[0], scope, exits, cache(lambda s: self.run(steps[1:], s, exits, then))
        )

    def step(self, step: Step, scope: Scope, exits: Exits, then: Then) -> Outcomes:
        expr = expr_of(step)
        if step.kind == "return":
            return exits.returns(expr, scope)
        if step.kind == "raise":
            return exits.raises()
        if step.kind == "try":
            return self._try(step, scope, exits, then)
        if step.kind in _LOOPS:
            return self._loop(step, scope, exits._replace(leaves=then), then)
        if step.kind in ("exit", "continue") and exits.leaves:
            return exits.leaves(scope)
        if step.kind == "if" and not self.only_sets(step):
            return choice(
                self.translator,
                expr,
                scope,
                lambda: self.run(step.body, scope, exits, then),
                lambda: self.run(step.otherwise, scope, exits, then),
                self.only_callers,
            )
        if step.strict and expr.query:
            found = expr._replace(kind="exists")
            rest = partial(then, after(step, scope))
            return choice(self.translator, found, scope, rest, exits.raises, self.only_callers)
        return then(after(step, scope))

    def only_sets(self, step: Step) -> bool:
        """Whether all that it does is to give variables their values."""
        return all(s.kind in ("if", "assign") or _is_look_up(s) for s in all_steps([step]))

    def _loop(self, step: Step, scope: Scope, exits: Exits, then: Then) -> Outcomes:
        """The body runs once, or not at all if its query finds nothing."""
        expr, body = expr_of(step), partial(self.run, step.body, after(step, scope), exits, then)
        if step.kind != "for" or not expr.query:
            return body()
        found = expr._replace(kind="exists")
        return choice(self.translator, found, scope, body, partial(then, scope), self.only_callers)

    def _try(self, step: Step, scope: Scope, exits: Exits, then: Then) -> Outcomes:
        for handler in step.otherwise:
            if any(name in handler.text for name in _CATCHES_REFUSALS):
                caught = cache(lambda body=handler.body: self.run(body, scope, exits, then))
                return self.run(step.body, scope, exits._replace(raises=caught), then)
        return self.run(step.body, scope, exits, then)


def _is_look_up(step: Step) -> bool:
    query = expr_of(step).query
    is_select = step.kind == "sql" and query is not None and query.verb == "select"
    return is_select and bool(step.variables) and not step.strict


def after(step: Step, scope: Scope) -> Scope:
    return scope.setting(dict(_assigned(step, scope)))


def _assigned(step: Step, scope: Scope) -> Iterator[tuple[str, Bound | Term]]:
    expr = expr_of(step)
    query = expr.query if step.kind in ("sql", "for") else None
    if step.kind == "if":
        yield from _joined(step, scope)
    elif step.kind == "assign":
        yield step.variables[0], Bound(expr, scope)
    elif step.kind == "count":
        counts = Expr("name", "found"), Expr("number", "1"), Expr("number", "0")
        yield step.variables[0], Bound(Expr("case", args=counts), scope)
    elif query and query.verb == "select":
        for position, name in enumerate(step.variables):
            targets = query.targets[position:][:1] if len(step.variables) > 1 else query.targets
            yield name, Bound(query._replace(targets=targets).as_expr, scope)
    else:
        yield from ((name, applied(name)) for name in step.variables)
    body = scope.function.body.lower() if scope.function else ""
    if query and ("found" in body or "row_count" in body):
        is_sure = query.verb == "insert"
        yield (
            "found",
            Bound(Expr("bool", "true") if is_sure else expr._replace(kind="exists"), scope),
        )


def _joined(step: Step, scope: Scope) -> Iterator[tuple[str, Bound]]:
    """A variable that a branch sets holds a CASE."""
    ends = [scope, scope]
    for side, steps in enumerate((step.body, step.otherwise)):
        for inner in steps:
            ends[side] = after(inner, ends[side])
    for name in {**ends[0].variables, **ends[1].variables}:
        if ends[0].variables.get(name) is not ends[1].variables.get(name):
            parts = {
                "test": Bound(expr_of(step), scope),
                "then": Bound(Expr("name", name), ends[0]),
                "else": Bound(Expr("name", name), ends[1]),
            }
            case = Expr("case", args=tuple(Expr("name", part) for part in parts))
            yield name, Bound(case, Scope(parts))
