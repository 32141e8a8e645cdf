"""What a stranger can do by calling a function: the steps that no test of the caller stops."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.bodies import expr_of, unwrapped
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.lineage import outputs
from checkyourself.database.logic.evaluator import Evaluator
from checkyourself.database.logic.queries import search
from checkyourself.database.logic.routines import TooLong
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.values import NULL, Atom, Value, certain, is_me
from checkyourself.database.logic.ways import Way, Ways, all_of, assuming, open_ways
from checkyourself.database.privacy import random_keys
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.procedural import Step
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.vocabulary.people import is_actor_column, is_owner_column, is_user_column
from checkyourself.vocabulary.secrets import is_capability
from checkyourself.vocabulary.tables import is_timestamp


class Write(NamedTuple):
    verb: str
    table: Name
    # The columns that it sets, and those of them whose value the caller chooses.
    columns: tuple[str, ...]
    chosen: tuple[str, ...]
    # It is limited to the caller's own rows, or else to rows that an argument picks.
    own: bool
    aimed: bool
    only_counts: bool
    # An update whose values all come from the database, so that its caller decides nothing.
    recomputes: bool
    # The columns that an insert overwrites where the row is already there.
    replaced: tuple[str, ...] = ()


class Reveal(NamedTuple):
    """A column that is returned from rows other than the caller's."""

    table: Name
    column: str
    # The caller names the user whose rows they are.
    of_named_user: bool = False


class RunsArgument(NamedTuple):
    """An argument becomes SQL text."""

    sql: Expr


Effect = Write | Reveal | RunsArgument
_Seen = Iterator[tuple[Effect, Ways]]


def effects_of(catalog: Catalog, function: Function, role: str) -> list[Effect] | None:
    """None if there is too much to follow."""
    scope, keys = Scope(catalog, function), random_keys(catalog, function)
    for position, name in enumerate(function.parameters, 1):
        names = name, f"${position}"
        is_secret = is_capability(name) or name in keys
        scope.variables |= dict.fromkeys(names, _argument(name, is_secret, function.strict))
        scope.given.update(names)
        scope.callers.update(names if is_secret else ())
    routines = Evaluator(catalog, role, _Observer()).routines
    try:
        routines.run(scope, Atom("data"))
    except (TooLong, RecursionError):
        return None
    reached = (event for event, ways in routines.events if open_ways(ways))
    return [event for event in reached if isinstance(event, Effect)]


def _argument(name: str, is_secret: bool, is_strict: bool) -> Value:
    atom, question = Atom("secret" if is_secret else "argument", name), f"{name} is null"
    if is_strict:
        return certain(atom)
    return {atom: assuming(question, False), NULL: assuming(question, True)}


class _Observer:
    def __init__(self) -> None:
        # What each variable of the called function shows, if it is returned.
        self.loaded: dict[str, list[tuple[Effect, Ways]]] = {}

    def __call__(self, evaluator: Evaluator, step: Step, scope: Scope, reach: Ways) -> _Seen:
        expr = expr_of(step)
        for query in (query for query in expr.queries() if query.verb != "select"):
            yield from _writes(evaluator, _with_common(query, expr), scope, reach)
        if step.kind == "execute" and _is_spliced(expr, scope):
            yield RunsArgument(expr), reach
        elif step.kind in ("return", "yield") and not scope.depth:
            shown = self._shown(evaluator, expr, scope)
            yield from ((reveal, all_of(ways, reach)) for reveal, ways in shown)
        elif step.variables and not scope.depth:
            self.loaded |= dict.fromkeys(step.variables, self._shown(evaluator, expr, scope))

    def _shown(self, evaluator: Evaluator, expr: Expr, scope: Scope) -> list[tuple[Effect, Ways]]:
        expr = unwrapped(expr)
        if expr.kind != "query" or not expr.query or expr.query.verb != "select":
            return self.loaded.get(expr.value, []) if expr.kind == "name" else []
        shown = [pair for output in outputs(scope.catalog, expr.query) for pair in output.shows]
        ways = search(evaluator, expr.query, scope).matching if shown else frozenset()
        is_named = _names_user(expr.query, scope)
        return [(Reveal(table, column, is_named), ways) for table, column in shown]


def _names_user(query: Query, scope: Scope) -> bool:
    return any(
        is_user_column(column.last_name) and given.kind == "name" and scope.is_given(given)
        for test in query.where.conjuncts()
        if test.is_op("=")
        for column, given in (test.args, test.args[::-1])
    )


def _with_common(write: Query, statement: Expr) -> Query:
    """A write inside WITH, together with the other queries there that it reads."""
    read = {name.name for name in write.as_expr.tables()}
    common = statement.query.others if statement.query and statement.query is not write else ()
    used = (table for table in common if table.value in read and table.query is not write)
    return write._replace(others=(*write.others, *used))


def _is_spliced(sql: Expr, scope: Scope) -> bool:
    """Whether an argument becomes SQL text, rather than a quoted value or name."""
    if sql.kind == "call" and sql.value == "format" and sql.args:
        return "%s" in sql.args[0].value and scope.is_given(sql)
    if sql.is_op("||"):
        return any(_is_spliced(part, scope) for part in sql.args)
    parameters = scope.function.parameters if scope.function else ()
    return sql.kind == "name" and sql.last_name in parameters and scope.is_given(sql)


def _writes(evaluator: Evaluator, query: Query, scope: Scope, reach: Ways) -> _Seen:
    """The write of other people's rows, and that of the caller's own."""
    write, found = _described(query, scope), search(evaluator, query, scope)
    ways = all_of(reach, found.present if query.verb == "insert" else found.matching)
    if query.verb == "insert":
        own = frozenset(way for way in ways if _adds_own_row(query, scope, way))
    else:
        own = frozenset(way for way in ways if way.lacking)
    yield write, frozenset(way for way in ways - own if not _misses(write, query, way))
    if evaluator.logic.is_signed_in:
        yield write._replace(own=True), frozenset(way._replace(lacking=False) for way in own)


def _misses(write: Write, query: Query, way: Way) -> bool:
    """Whether a test was passed only for a row that is not there, or for a NULL value."""
    nulls = [q.removesuffix(" is null") for q, yes in way.assumes if yes and q.endswith(" is null")]
    if write.verb == "insert":
        return any(target.expr[:2] == ("name", name) for target in query.targets for name in nulls)
    columns = (name.partition(".")[2] for name in nulls if name.startswith(f"{write.table.name}."))
    return any(is_owner_column(column) for column in columns)


def _adds_own_row(query: Query, scope: Scope, way: Way) -> bool:
    """Whether the new row names the caller, and no one else as its user."""

    def is_caller(expr: Expr) -> bool:
        atoms = scope.value_of(expr.value) if expr.kind == "name" else ()
        return scope.asks_caller(expr) or any((is_me(atom), True) in way.assumes for atom in atoms)

    users = [t.expr for t in query.targets if is_user_column(t.name)]
    others = [t.expr for t in query.targets if not is_actor_column(t.name)]
    return any(map(is_caller, users or others))


def _described(query: Query, scope: Scope) -> Write:
    table = query.sources[0].table or Name("", "")
    chosen = tuple(t.name for t in query.targets if scope.is_given(t.expr) and not t.expr.tables())
    changes = [t for t in query.targets if not is_timestamp(t.name)]
    is_derived = query.verb == "update" and not any(t.name in chosen for t in changes)
    # A row that holds only the id of another, which is looked up, is a tally mark.
    is_mark = query.verb == "insert" and len(changes) == 1 and not chosen
    picks = scope.picks_rows(Expr("list", args=(query.where, *(s.expr for s in query.sources))))
    return Write(
        query.verb,
        Name(table.schema or "public", table.name),
        tuple(target.name for target in query.targets),
        chosen,
        False,
        picks or (query.verb == "insert" and bool(chosen)),
        is_mark or (is_derived and all(t.name in t.expr.names() for t in changes)),
        is_derived and any(t.expr.names() for t in changes),
        tuple(t.name for t in changes if t.expr.value.startswith("excluded.")),
    )
