"""The queries that policies, views and functions make with their caller's rights."""

from collections.abc import Iterator
from functools import lru_cache

from checkyourself.access.clients.query import ANY, ME, NULL, OTHER, Known, Query
from checkyourself.database.bodies import expr_of, functions_called, steps_of, unwrapped
from checkyourself.database.catalog import Catalog, Column, Function, Origin
from checkyourself.database.sql import terms
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.terms import Expr

# In the name of a function that tells whether an update leaves some columns as they were.
KEEPS = "_keeps_"


def queries_in_rules(catalog: Catalog) -> list[Query]:
    """Those of policies, and of the triggers that a client's write may set off."""
    return list(_in_rules(catalog))


@lru_cache(maxsize=4)
def _in_rules(catalog: Catalog) -> tuple[Query, ...]:
    found: list[Query] = []
    for table in catalog.relations.values():
        for policy in table.policies.values():
            for text in filter(None, (policy.using, policy.check)):
                found += _queries(catalog, expression(text), policy.origin, frozenset(), 0)
        for trigger in table.triggers.values() if table.name.schema != "auth" else ():
            for function in catalog.overloads(trigger.function):
                found += queries_in_function(catalog, function, frozenset())
    return tuple(dict.fromkeys(found))


def queries_in_view(catalog: Catalog, text: str, origin: Origin) -> Iterator[Query]:
    if query := query_from(text):
        yield from _queries(catalog, query.as_expr, origin, frozenset(), 0)


def queries_in_function(
    catalog: Catalog, function: Function, mine: frozenset[str], depth: int = 0
) -> Iterator[Query]:
    """`mine` names the parameters that hold the caller's id. A definer's queries need no right."""
    for step in () if function.definer or depth > 3 else steps_of(function) or ():
        yield from _queries(catalog, expr_of(step), function.origin, mine, depth)


def definers_calling(catalog: Catalog, function: Function) -> list[Function]:
    """They need no grant to call it, but a guard inside it still sees their caller."""
    every = (other for overloads in catalog.functions.values() for other in overloads.values())
    return [
        other
        for other in every
        if other.definer
        and other is not function
        and function.name.name in other.body.lower()
        and function in functions_called(catalog, other.body)
    ]


def known_in_sql(expr: Expr, mine: frozenset[str] = frozenset()) -> Known:
    expr = unwrapped(expr)
    if expr[:2] == ("call", "auth.uid") or (expr.kind == "name" and expr.last_name in mine):
        return ME
    if expr.kind in ("string", "number", "bool"):
        return Known("const", expr.value)
    return NULL if expr.kind == "null" else OTHER


def default_of(column: Column) -> Known:
    """The catalogue keeps a default's first word, so a call has no brackets."""
    return (
        ME if column.default == "auth.uid" else known_in_sql(expression(column.default or "null"))
    )


def _queries(
    catalog: Catalog, expr: Expr, origin: Origin, mine: frozenset[str], depth: int
) -> Iterator[Query]:
    for query in expr.queries():
        for position, source in enumerate(query.sources):
            if table := catalog.relation(source.table) if source.table else None:
                command = "select" if position else query.verb
                start = Query(origin.location, "table", table.name.name, command)
                found = _described(start, query, source.alias, mine)
                reads = (name for name in found.reads if name in table.columns or name == ANY)
                yield found._replace(reads=tuple(reads))
    for call in (each for each in expr.walk() if each.kind == "call"):
        for function in catalog.overloads(call.called):
            given = call.arguments(function.parameters).items()
            values = tuple((name, known_in_sql(value, mine)) for name, value in given)
            yield Query(origin.location, "function", function.name.name, "execute", values=values)
            own = frozenset(name for name, value in values if value == ME)
            inside = queries_in_function(catalog, function, own, depth + 1)
            # Whoever updates a row can select it, so a look at its stored values needs no more.
            yield from (q._replace(is_probe=KEEPS in function.name.name) for q in inside)


def _described(start: Query, query: terms.Query, alias: str, mine: frozenset[str]) -> Query:
    tests = (test for part in (query.where, *query.joins) for test in part.conjuncts())
    filters = tuple(
        (column.last_name, known_in_sql(value, mine))
        for test in tests
        if test.is_op("=")
        for column, value in (test.args, test.args[::-1])
        if column.kind == "name"
        and column.value in (column.last_name, f"{alias}.{column.last_name}")
    )
    writes = start.command in ("insert", "update")
    values = ((t.name or ANY, known_in_sql(t.expr, mine)) for t in query.targets if writes)
    read = () if start.command == "insert" else sorted(query.as_expr.names())
    return start._replace(reads=tuple(read), filters=filters, values=tuple(values))
