"""Queries as rows that must exist, and row security as a condition on a row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from checkyourself.database.bodies import knows_caller
from checkyourself.database.catalog import Policy, Relation
from checkyourself.database.formulas.atoms import SOME
from checkyourself.database.formulas.callers import mentions_caller
from checkyourself.database.formulas.scope import Scope, Searched
from checkyourself.database.formulas.ways import (
    ALWAYS,
    NEVER,
    NULL,
    TRUE,
    Row,
    Term,
    Way,
    Ways,
    all_of,
    any_of,
    applied,
    const,
    having,
    none_of,
    passing,
)
from checkyourself.database.logic.queries import is_summary
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import UNREADABLE, Expr, Query, Source

if TYPE_CHECKING:
    from checkyourself.database.formulas.conditions import Translator, Value

# With one row, these give its value.
_OF_ONE_ROW = ("array_agg", "bool_or", "bool_and", "every", "min", "max")


def row_of(translator: "Translator", table: Relation, number: int) -> Row:
    renames, columns = translator.renames, table.columns.values()
    keys = (*((c.name,) for c in columns if c.unique), *table.keys)
    return Row(
        number,
        renames.table(table.name),
        tuple(tuple(renames.column(table.name, name) for name in key) for key in keys),
        tuple(
            (renames.column(table.name, c.name), renames.table(_qualified(c.references)))
            for c in columns
            if c.references
        ),
    )


def _qualified(name: Name) -> Name:
    return Name(name.schema or "public", name.name)


def named(translator: "Translator", dotted: str, scope: Scope) -> Term:
    if isinstance(term := scope.variable(dotted), Term):
        return term
    source, name = scope.source_of(dotted), dotted.rpartition(".")[2]
    if source is None:
        return applied(name)
    table = source.relation
    earlier = translator.renames.column(table.name, name) if table else name
    term = Term("column", earlier, (), source.row.number)
    column = table.columns.get(name) if table else None
    if name == "*" or (column and (column.primary or not column.nullable)):
        translator.not_null.add(term)
    if column and (values := translator.catalog.values_of(column)):
        translator.domains[term] = frozenset(values)
    return translator.fixed.get(term, term)


def search(
    translator: "Translator", query: Query, scope: Scope, is_scalar: bool = False
) -> tuple[Ways, Scope]:
    """When a row meets the query's conditions, and the scope of its columns."""
    sources = tuple(_searched(translator, query, s, scope, is_scalar) for s in query.sources)
    inner = replace(scope, sources=sources + scope.sources)
    tests = [translator.when(test, inner, TRUE) for test in (query.where, *query.joins)]
    common = {other.value: other for other in query.others if other.value}
    for source, found in zip(query.sources, sources, strict=True):
        made = common.get(source.table.name) if source.table else source.expr
        if made and (term := opaque(translator, made, scope)).kind == "unknown":
            whole = Term("column", "*", (), found.row.number)
            tests.append(passing(term._replace(args=(*term.args, whole)), TRUE))
    ways = all_of((*tests, having(*(source.row for source in sources))))
    for test in reversed(query.optional):
        ways = _with_outer_join(translator, ways, test, inner, sources)
    if translator.applies_row_security and not scope.as_owner:
        ways = any_of(_as_seen(translator, way, sources, scope) for way in ways)
    return ways, inner


def _searched(
    translator: "Translator", query: Query, source: Source, scope: Scope, is_scalar: bool
) -> Searched:
    number = next(translator.numbers)
    if is_scalar:
        number = translator.found.setdefault((source, query.where, query.joins, scope), number)
    table = translator.catalog.relation(source.table) if source.table else None
    name = str(source.table) if source.table else opaque(translator, source.expr, scope).text
    row = row_of(translator, table, number) if table else Row(number, name)
    if is_scalar and table and len(query.sources) == 1:
        # It fails, or takes the same one each time, if several rows match.
        names = {name for test in query.where.conjuncts() for name in test.names()}
        tested = (translator.renames.column(table.name, c) for c in table.columns if c in names)
        if (key := tuple(tested)) and all(test.is_op("=") for test in query.where.conjuncts()):
            row = row._replace(keys=(*row.keys, key))
    return Searched(source.alias, row, table)


def _with_outer_join(
    translator: "Translator", ways: Ways, test: Expr, scope: Scope, sources: tuple[Searched, ...]
) -> Ways:
    """The joined row need not exist, unless something tests it."""
    joined = translator.when(test, scope, TRUE)
    rows = {term.row for way in joined for term in way.terms()}
    last = next((s.row for s in reversed(sources[1:]) if s.row.number in rows), None)

    def completed(way: Way) -> Ways:
        if last is None or any(term.row == last.number for term in way.terms()):
            return all_of((frozenset({way}), joined))
        return frozenset({way._replace(rows=way.rows - {last})})

    return any_of(map(completed, ways))


def _as_seen(
    translator: "Translator", way: Way, sources: tuple[Searched, ...], scope: Scope
) -> Ways:
    """A subquery that does not ask for the caller leaves that to its tables' own policies."""
    tables = (s for s in sources if s.relation and s.relation.policies and s.row in way.rows)
    seen = (reached(translator, s, "select", scope) for s in tables if not mentions_caller(way))
    return all_of((frozenset({way}), *seen))


def reached(translator: "Translator", source: Searched, command: str, scope: Scope) -> Ways:
    """When row security lets the role at a row."""
    table = source.relation
    if table is None or not table.row_security or table.name in scope.within:
        return ALWAYS
    found = through_each(translator, source, command, command == "insert", scope)
    return any_of(ways for _, ways in found)


def through_each(
    translator: "Translator", source: Searched, command: str, is_new: bool, outer: Scope
) -> Iterator[tuple[Policy, Ways]]:
    """What each permissive policy lets through, of the rows that exist or of new ones."""
    if (table := source.relation) is None:
        return
    own = source._replace(alias=table.name.name)
    scope = Scope(sources=(own,), within=(*outer.within, table.name))
    policies = (p for p in table.policies.values() if p.applies(translator.role, command))
    texts = [(p, text) for p in policies if (text := (is_new and p.check) or p.using)]
    tests = [(policy, _condition(translator, text, scope)) for policy, text in texts]
    limit = all_of(ways for policy, ways in tests if not policy.permissive)
    yield from ((policy, all_of((ways, limit))) for policy, ways in tests if policy.permissive)


def _condition(translator: "Translator", text: str, scope: Scope) -> Ways:
    if (expr := expression(text)) is UNREADABLE:
        return passing(Term("unknown", " ".join(text.split())), TRUE)
    return translator.when(expr, scope, TRUE)


def arms_of(query: Query) -> list[Query]:
    """Those of a UNION."""
    others = (other.query for other in query.others if other.query and not other.value)
    return [query, *(arm for other in others for arm in arms_of(other))]


def exists(translator: "Translator", query: Query, scope: Scope) -> Ways:
    if any(is_summary(target.expr) for target in query.targets) and not query.is_reshaped:
        return ALWAYS
    return any_of(search(translator, arm, scope)[0] for arm in arms_of(query))


def members(
    translator: "Translator", query: Query, scope: Scope, is_scalar: bool = False
) -> "Value | None":
    """Each value that its first column may hold."""
    value: Value = {}
    for arm in arms_of(query):
        if not arm.targets or arm.verb != "select":
            return None
        if given := _set_from_function(translator, arm, scope):
            parts = given
        else:
            ways, inner = search(translator, arm, scope, is_scalar)
            found = translator.value(_of_one_row(arm.targets[0].expr), inner)
            parts = {term: all_of((ways, when)) for term, when in found.items()}
        for term, ways in parts.items():
            value[term] = any_of((value.get(term, NEVER), ways))
    return value


def _set_from_function(translator: "Translator", query: Query, scope: Scope) -> "Value | None":
    """`select id from my_teams()` is `my_teams()`."""
    is_bare = query == Query(targets=query.targets, sources=query.sources[:1])
    call = query.sources[0].expr if is_bare and query.sources else Expr("null")
    is_plain = query.targets[0].expr.kind == "name" and translator.function_of(call)
    return translator.value(call, scope) if is_plain else None


def _of_one_row(expr: Expr) -> Expr:
    if expr.kind == "call" and expr.value in _OF_ONE_ROW and expr.args:
        return expr.args[0]
    if expr[:2] == ("call", "count"):
        return Expr("other", SOME.text)
    if expr[:2] == ("call", "coalesce") and is_summary(expr):
        return _of_one_row(expr.args[0])
    return expr._replace(args=tuple(map(_of_one_row, expr.args)))


def _of_no_rows(expr: Expr) -> Expr:
    if expr[:2] == ("call", "count"):
        return Expr("number", "0")
    if is_summary(expr._replace(args=())):
        return Expr("null")
    return expr._replace(args=tuple(map(_of_no_rows, expr.args)))


def scalar(translator: "Translator", query: Query, scope: Scope) -> "Value":
    value = members(translator, query, scope, is_scalar=True)
    if value is None:
        return {opaque(translator, query.as_expr, scope): ALWAYS}
    target, absent = query.targets[0].expr, NEVER
    if not _set_from_function(translator, query, scope):
        absent = none_of(any_of(search(translator, arm, scope)[0] for arm in arms_of(query)))
    empty = translator.value(_of_no_rows(target), scope) if is_summary(target) else {NULL: ALWAYS}
    for term, ways in empty.items():
        value[term] = any_of((value.get(term, NEVER), all_of((ways, absent))))
    return value


def opaque(translator: "Translator", expr: Expr, scope: Scope) -> Term:
    """What is not followed is known by its text, and by what it takes from around it."""
    calls = " ".join(f"{part.value}()" for part in expr.walk() if part.kind == "call")
    names = sorted({part.value for part in expr.walk() if part.kind == "name"})
    given = (Expr("name", name) for name in names if name in scope.variables)
    args = tuple(min(translator.value(name, scope), default=const("")) for name in given)
    asks = knows_caller(translator.catalog, calls) or any(
        term.kind in ("me", "claim", "unknown") for arg in args for term in arg.walk()
    )
    return Term("unknown" if asks else "op", repr(expr), args)
