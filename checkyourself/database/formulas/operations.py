"""What a function or a view does to each table with its owner's rights, and for whom."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from checkyourself.database.bodies import block_of, expr_of, is_understood, steps_of
from checkyourself.database.catalog import Function, Relation
from checkyourself.database.formulas.conditions import Translator
from checkyourself.database.formulas.routines import Exits, Outcomes, Runner, Then, after, entered
from checkyourself.database.formulas.scope import Bound, Scope, resolved
from checkyourself.database.formulas.searches import arms_of, search
from checkyourself.database.formulas.ways import (
    ALWAYS,
    NEVER,
    TARGET,
    Term,
    TooLarge,
    Ways,
    all_of,
    any_of,
)
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.procedural import Step, all_steps
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.vocabulary.secrets import is_capability

# The outcome that a call ends with no error.
_ENDS = "ends"
_DYNAMIC = Name("", "")


class Operation(NamedTuple):
    # "select", "insert", "update", "delete", "execute" for SQL that is built at run time, or
    # "call" for a function of an extension, such as one that sends a request.
    command: str
    table: Name
    # Tells two statements apart.
    statement: object


Operations = dict[Operation, Ways]


def of_function(translator: Translator, function: Function, names: Mapping[str, str]) -> Operations:
    """`names` gives the earlier names of parameters."""
    if not is_understood(function):
        raise TooLarge
    variables: dict[str, Bound | Term] = {}
    for position, name in enumerate(function.parameters, 1):
        kind = "claim" if is_capability(names.get(name, name)) else "argument"
        term = Term(kind, names.get(name, name) or f"${position}")
        variables[name] = variables[f"${position}"] = term
    scope, runner = Scope(variables, (), function, True, (function.name,)), _Observer(translator)
    has_outputs = function.returns in ("", "record") and "return query" not in function.body.lower()

    def returning(expr: Expr, at: Scope) -> Outcomes:
        outputs = (Expr("name", name) for name in at.variables if has_outputs)
        return runner.showing(Expr("list", args=(expr, *outputs)), at, {_ENDS: ALWAYS})

    steps, ends = block_of(function) or (), partial(returning, Expr("null"))
    found = runner.run(steps, scope, Exits(returning, dict), ends)
    return {key: ways for key, ways in found.items() if key != _ENDS}


def of_view(translator: Translator, view: Relation) -> Operations:
    if (query := query_from(view.query)) is None:
        raise TooLarge
    return _merged({}, _reads(translator, query.as_expr, Scope(as_owner=True), ALWAYS))


class _Observer(Runner):
    only_callers = True

    def step(self, step: Step, scope: Scope, exits: Exits, then: Then) -> Outcomes:
        expr = expr_of(step)
        writes = [query for query in expr.queries() if query.verb != "select"]
        if writes or step.kind == "execute":
            rest = exits.returns(Expr("null"), scope) if step.is_query else then(after(step, scope))
            done = rest.get(_ENDS, NEVER)
            found = [_write(self.translator, query, scope) for query in writes]
            found = found or [(Operation("execute", _DYNAMIC, step), ALWAYS)]
            return _merged(rest, ((key, all_of((ways, done))) for key, ways in found))
        if step.kind == "yield":
            return self.showing(expr, scope, then(scope))
        go_on = cache(partial(super().step, step, scope, exits, then))
        if step.kind in ("sql", "assign", "return") and (call := self._acting_call(expr, scope)):
            if step.kind == "return":
                return self.run(*call, exits, lambda at: exits.returns(Expr("null"), at))
            return self.run(*call, Exits(lambda *_: go_on(), exits.raises), lambda _: go_on())
        bare = resolved(expr, scope).expr
        if step.kind == "sql" and bare.kind == "call" and bare.called.schema:
            called = Operation("call", bare.called, step), go_on().get(_ENDS, NEVER)
            return go_on() if self.translator.function_of(bare) else _merged(go_on(), [called])
        return go_on()

    def only_sets(self, step: Step) -> bool:
        inner = (expr_of(s) for s in all_steps([step]) if s.kind != "if")
        return super().only_sets(step) and not any(self._acting_call(e, Scope()) for e in inner)

    def _acting_call(self, expr: Expr, scope: Scope) -> tuple[tuple[Step, ...], Scope] | None:
        """A call of one of the project's functions that may refuse, or that writes."""
        call = expr if expr.kind == "name" else resolved(expr, scope).expr
        if call.query and len(call.query.sources) == 1 and not call.query.sources[0].table:
            call = call.query.sources[0].expr
        function = self.translator.function_of(call)
        inner = entered(function, call, scope) if function else None
        acts = function and any(
            step.kind in ("raise", "execute") or (step.kind == "sql" and not step.variables)
            for step in steps_of(function) or ()
        )
        return (block_of(function) or (), inner) if function and inner and acts else None

    def showing(self, expr: Expr, scope: Scope, rest: Outcomes) -> Outcomes:
        return _merged(rest, _reads(self.translator, expr, scope, rest.get(_ENDS, NEVER)))


def _merged(outcomes: Outcomes, more: Iterable[tuple[Operation, Ways]]) -> Outcomes:
    merged = dict(outcomes)
    for key, ways in more:
        merged[key] = any_of((merged.get(key, NEVER), ways))
    return merged


def _write(translator: Translator, query: Query, scope: Scope) -> tuple[Operation, Ways]:
    schema, name = query.sources[0].table or _DYNAMIC
    operation = Operation(query.verb, Name(schema or "public", name), query)
    if query.verb == "insert":
        return operation, search(translator, query._replace(sources=query.sources[1:]), scope)[0]
    ways, inner = search(translator, query, scope)
    return operation, _aimed(ways, inner.sources[0].row.number)


def _aimed(ways: Ways, number: int) -> Ways:
    return frozenset(way.renumbered({number: TARGET}) for way in ways)


def _reads(
    translator: Translator, expr: Expr, scope: Scope, around: Ways
) -> Iterator[tuple[Operation, Ways]]:
    """The tables that a value is made from. What is only tested is not shown."""
    translator.spend()
    expr, scope = resolved(expr, scope)
    if expr.kind != "query" or not expr.query:
        results = (*expr.args[1::2], *expr.args[-1:]) if expr.kind == "case" else expr.args
        for arg in results:
            yield from _reads(translator, arg, scope, around)
        return
    for arm in (arm for arm in arms_of(expr.query) if arm.verb == "select"):
        ways, inner = search(translator, arm, scope, is_scalar=True)
        ways = all_of((ways, around))
        for source, found in zip(arm.sources, inner.sources, strict=False):
            name = found.relation.name if found.relation else source.table
            if name and any(found.row in way.rows for way in ways):
                yield Operation("select", name, source), _aimed(ways, found.row.number)
        parts = (*(t.expr for t in arm.targets), *(s.expr for s in arm.sources))
        for part in (*parts, *(other for other in arm.others if other.value)):
            yield from _reads(translator, part, inner, ways)
