"""Which rows a query finds for a stranger."""

from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from checkyourself.database.logic.caller import starting_value
from checkyourself.database.logic.scope import Columns, Scope
from checkyourself.database.logic.values import (
    NO,
    NO_ROWS,
    YES,
    Atom,
    Truth,
    Value,
    certain,
    merged,
    scalar,
    tested,
    within,
)
from checkyourself.database.logic.ways import (
    ALWAYS,
    GATED,
    NEVER,
    Way,
    Ways,
    all_of,
    any_of,
    assuming,
    open_ways,
)
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query, Source
from checkyourself.vocabulary.people import is_everyone_table

if TYPE_CHECKING:
    from checkyourself.database.logic.evaluator import Evaluator

# These give one row, even where there is none to sum up.
AGGREGATES = frozenset(
    "count sum avg min max every bool_or bool_and array_agg string_agg json_agg jsonb_agg".split()
)
_SUBJECT = "in?"


class Search(NamedTuple):
    evaluator: "Evaluator"
    query: Query
    scope: Scope
    # The circumstances in which a row meets the conditions.
    matching: Ways
    # Each kind of row that may come back, with what its columns hold.
    results: tuple[tuple[Ways, Columns], ...]
    absent: Ways
    # It is the same for every caller, so finding no row gains a caller nothing.
    is_plain: bool = False

    @property
    def present(self) -> Ways:
        return any_of(ways for ways, _ in self.results)

    def first_column(self) -> Value:
        return self.column(self.query.targets[0].expr if self.query.targets else Expr("name", "*"))

    def column(self, expr: Expr) -> Value:
        if self.is_plain:
            return self.evaluator.value(expr, self.scope.inside(self.query.sources, _data))
        found = []
        for ways, columns in self.results:
            if ways:
                inner = self.scope.inside(self.query.sources, columns)
                found += within(self.evaluator.value(_summed(expr, columns), inner), ways)
        if not is_summary(expr):
            return merged([*found, (NO_ROWS, self.absent)])
        nothing = scalar(self.evaluator.value(_summed(expr, None), self.scope))
        return merged(found + within(nothing, self.absent))


def is_summary(expr: Expr) -> bool:
    return (expr.kind == "call" and expr.value in AGGREGATES) or any(map(is_summary, expr.args))


def _summed(expr: Expr, columns: Columns | None) -> Expr:
    """With each aggregate as it is for one row, or given no columns, for none."""
    if expr.kind != "call" or expr.value not in AGGREGATES:
        return expr._replace(args=tuple(_summed(arg, columns) for arg in expr.args))
    if expr.value == "count":
        return Expr("number", "0") if columns is None else Expr("number", "1")
    return expr.args[0] if columns and expr.args else Expr("null")


def exists(evaluator: "Evaluator", query: Query, scope: Scope) -> Truth:
    if any(is_summary(target.expr) for target in query.targets) and not query.is_reshaped:
        return YES
    found = search(evaluator, query, scope)
    if not query.sources and query.targets:
        return tested(found.first_column(), lambda atom: NO if atom == NO_ROWS else YES)
    if table := _own_account(evaluator, query, scope):
        absent = NEVER if evaluator.caller.first_row(table) is not None else found.absent
        return Truth(assuming(_has_row(table), True), absent)
    return Truth(found.present, found.absent)


def among(
    evaluator: "Evaluator", value: Value, subject: Expr, query: Query, scope: Scope
) -> Truth | None:
    """`subject IN (query)`, where that is a search for a row. Otherwise None."""
    if not query.sources or len(query.targets) != 1 or is_summary(query.targets[0].expr):
        return None
    test = Expr("op", "=", (query.targets[0].expr, Expr("name", _SUBJECT)))
    narrowed = query._replace(joins=(*query.joins, test))

    def has(atom: Atom) -> Truth:
        if atom.kind == "null":
            found = search(evaluator, query, scope)
            return Truth(NEVER, NEVER if found.is_plain else found.absent, found.present)
        inner = scope.inside((), _data)
        inner.variables = scope.variables | {_SUBJECT: certain(atom)}
        inner.callers = scope.callers | ({_SUBJECT} if scope.asks_caller(subject) else set())
        found = search(evaluator, narrowed, inner, atom.text)
        return Truth(found.present, found.absent)

    return tested(value, has)


def search(evaluator: "Evaluator", query: Query, scope: Scope, label: str = "") -> Search:
    """For a write, the rows that it changes, and for an INSERT those that it copies."""
    if query.verb == "insert":
        query = query._replace(sources=query.sources[1:])
    tests = Expr("op", "and", (query.where, *query.joins))
    unfollowed = (*query.others, *query.optional, *(source.expr for source in query.sources))
    is_followed = not any(
        map(scope.asks_caller, (*unfollowed, *((tests,) if query.others else ())))
    )
    truth = evaluator.truth(tests, scope.inside(query.sources, _inner))
    if not query.sources and is_followed and not query.others and not query.rows:
        return Search(evaluator, query, scope, truth.true, ((truth.true, _data),), truth.not_true)
    matching = _owned_only(truth.true, tests, scope)
    if not is_followed:
        matching = frozenset(w._replace(linked=True, lacking=False) for w in matching) or GATED
    shown = NEVER if evaluator.logic.in_policy else open_ways(matching)
    absent = NEVER
    if is_followed and not evaluator.logic.in_policy and not scope.asks_caller(tests):
        question = f"{label} {_searched(query, scope)}"
        absent, shown = assuming(question, False), all_of(shown, assuming(question, True))
    hidden = frozenset(_tie(w, scope) for w in matching if not (shown and w.needs_no_identity))
    columns = frozenset().union(*(way.tested for way in hidden))
    results: tuple[tuple[Ways, Columns], ...] = (
        (shown, _data),
        (hidden, lambda *_: Atom("opaque", "", columns)),
    )
    found = Search(evaluator, query, scope, matching, results, absent, bool(absent))
    if absent or not all(way.lacking for way in matching):
        return found._replace(absent=absent or GATED)
    return _with_first_row(found, tests)


def _with_first_row(found: Search, tests: Expr) -> Search:
    """A stranger has no row of their own, unless sign-up makes one."""
    evaluator, query, scope = found[:3]
    tables = {source: _table_of(source) for source in query.sources}
    rows = {s: row for s, t in tables.items() if (row := evaluator.caller.first_row(t)) is not None}
    if not rows or not found.matching:
        lacks = (assuming(_has_row(table), False) for table in tables.values())
        return found._replace(absent=reduce(all_of, lacks, ALWAYS) if found.matching else ALWAYS)

    def columns(source: Source, name: str) -> Atom:
        return starting_value(rows[source], name) if source in rows else _inner(source, name)

    truth = evaluator.truth(tests, scope.inside(query.sources, columns))
    if len(query.sources) > 1:
        return found._replace(absent=ALWAYS if all(way.lacking for way in truth.true) else GATED)
    return found._replace(results=(*found.results, (truth.true, columns)), absent=truth.not_true)


def _tie(way: Way, scope: Scope) -> Way:
    """A row that a stranger may not have or see, as a condition of what is around the query."""
    columns = way.tested | way.owners
    if way.gated or not (columns or scope.is_nested):
        return Way(gated=True, lacking=way.lacking)
    return Way(tested=columns, linked=True, lacking=way.lacking)


def _owned_only(ways: Ways, tests: Expr, scope: Scope) -> Ways:
    """In `owner is null or owner = auth.uid()`, a row with no owner is nobody else's."""
    owners = {
        f"{column.last_name} is null"
        for test in tests.walk()
        if test.is_op("=")
        for column, other in (test.args, test.args[::-1])
        if column.kind == "name"
        and other.kind in ("name", "call", "query")
        and scope.asks_caller(other)
    }

    def settled(way: Way) -> Way:
        inner = {(q, answer) for q, answer in way.assumes if q.startswith("row ")}
        is_unowned = any(question.rpartition(".")[2] in owners for question, _ in inner)
        return way._replace(assumes=way.assumes - inner, linked=way.linked or is_unowned)

    return frozenset(map(settled, ways))


def _own_account(evaluator: "Evaluator", query: Query, scope: Scope) -> Name | None:
    """`exists (select 1 from profiles where id = auth.uid())` holds for any user who likes."""
    if len(query.sources) != 1 or not query.where.is_op("=") or not evaluator.logic.is_signed_in:
        return None
    table, inner = _table_of(query.sources[0]), scope.inside(query.sources, _inner)
    if not is_everyone_table(table.name) or query.where.names() - set(scope.variables) - {
        "id",
        "user_id",
    }:
        return None
    kinds = {atom.kind for side in query.where.args for atom in evaluator.value(side, inner)}
    return table if kinds == {"me", "inner"} else None


def _searched(query: Query, scope: Scope) -> str:
    """Two searches with one text and one set of arguments have one answer."""
    names = sorted(query.as_expr.names() & scope.variables.keys())
    given = [sorted(atom.text for atom in scope.variables[name]) for name in names]
    return f"{query.sources} {query.where} {given}"


def _has_row(table: Name) -> str:
    return f"the caller has a row in {table}"


def _table_of(source: Source) -> Name:
    schema, name = source.table or ("", "")
    return Name(schema or "public", name)


def _inner(source: Source, name: str) -> Atom:
    return Atom("inner", f"row {source.alias}.{name}")


def _data(source: Source, name: str) -> Atom:
    return Atom("data", f"{_table_of(source).name}.{name}")
