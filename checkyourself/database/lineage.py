"""Which table's column each column of a query shows."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.catalog import Catalog
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query, Source

ACCOUNTS = Name("auth", "users")
_ACCOUNT_COLUMNS = ("id", "email", "phone", "encrypted_password", "raw_user_meta_data")
# These show their argument. Others, such as count and md5, do not.
_TRANSPARENT = frozenset(
    "coalesce lower upper trim nullif concat concat_ws min max array_agg string_agg json_agg "
    "jsonb_agg json_build_object jsonb_build_object".split()
)
_MAX_DEPTH = 8


class Output(NamedTuple):
    name: str
    # Pairs of table and column.
    shows: tuple[tuple[Name, str], ...] = ()


def outputs(catalog: Catalog, query: Query, schema: str = "public") -> list[Output]:
    return _outputs(catalog, query, schema, {}, 0)


def _outputs(
    catalog: Catalog, query: Query, schema: str, common: dict[str, Query], depth: int
) -> list[Output]:
    common = common | {other.value: other.query for other in query.others if other.query}
    scope = [(s.alias, _offered(catalog, s, schema, common, depth)) for s in query.sources]
    found: list[Output] = []
    for target in query.targets:
        if target.expr.kind == "name" and target.expr.last_name == "*":
            alias = _qualifier(target.expr)
            found += [o for name, offered in scope if alias in ("", name) for o in offered]
            continue
        shows = [s for name in _shown(target.expr) for s in _lookup(name, query, scope)]
        found.append(Output(target.name, tuple(shows)))
    return found


def _offered(
    catalog: Catalog, source: Source, schema: str, common: dict[str, Query], depth: int
) -> list[Output]:
    table = source.table
    inner = common.get(table.name) if table and not table.schema else source.expr.query
    if inner:
        rest = {name: query for name, query in common.items() if query is not inner}
        return _outputs(catalog, inner, schema, rest, depth + 1) if depth < _MAX_DEPTH else []
    if table == ACCOUNTS:
        return [Output(name, ((ACCOUNTS, name),)) for name in _ACCOUNT_COLUMNS]
    relation = catalog.relation(table, schema) if table else None
    if relation is None:
        return []
    if depth < _MAX_DEPTH and relation.query and (view := query_from(relation.query)):
        shown = _outputs(catalog, view, relation.name.schema, {}, depth + 1)
        return [o._replace(name=name) for name, o in zip(relation.columns, shown, strict=False)]
    return [Output(name, ((relation.name, name),)) for name in relation.columns]


def _lookup(
    name: Expr, query: Query, scope: list[tuple[str, list[Output]]]
) -> tuple[tuple[Name, str], ...]:
    alias = _qualifier(name)
    for source_alias, offered in scope:
        for output in offered if alias in ("", source_alias) else ():
            if output.name == name.last_name:
                return output.shows
    tables = [s.table for s in query.sources if s.table and alias in ("", s.alias)]
    if len(tables) != 1:
        return ()
    return ((Name(tables[0].schema or "public", tables[0].name), name.last_name),)


def _shown(expr: Expr) -> Iterator[Expr]:
    if expr.kind == "name":
        yield expr
    elif expr.is_op("||") or (expr.kind == "call" and expr.value in _TRANSPARENT):
        for arg in expr.args:
            yield from _shown(arg)


def _qualifier(name: Expr) -> str:
    return name.value.rpartition(".")[0].rpartition(".")[2]
