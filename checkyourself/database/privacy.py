"""What the rest of a schema says of who should see a table's rows."""

from functools import lru_cache

from checkyourself.database.bodies import expr_of, steps_of
from checkyourself.database.catalog import SIGNED_IN, Catalog, Column, Function, Relation, holds
from checkyourself.database.meaning import holds_users, personal_columns
from checkyourself.database.reach import existing_rows
from checkyourself.database.sql.terms import Query
from checkyourself.vocabulary.money import is_download, is_list_price
from checkyourself.vocabulary.secrets import is_secret_column, is_token_column
from checkyourself.vocabulary.tables import is_casual, is_published

_CONTENT = ("text", "character varying", "json", "jsonb", "numeric")


def is_hidden(catalog: Catalog, table: Relation) -> bool:
    """Whether users are shown some of its rows, and each only for who they are."""
    ways = existing_rows(catalog, table, SIGNED_IN, "select") if table.row_security else frozenset()
    return any(not way.gated for way in ways) and not any(way.needs_no_identity for way in ways)


def hidden_parent(catalog: Catalog, table: Relation) -> Relation | None:
    """The hidden table of whose rows these are a part, such as the order of an order's items."""
    name, columns = table.name.name, table.columns.values()
    has_content = any(column.type in _CONTENT and not column.primary for column in columns)
    if not has_content or is_published(name) or is_casual(name) or holds_users(table):
        return None
    keys = (c.references for c in columns if c.references and (c.cascades or not c.nullable))
    parents = [parent for key in keys if (parent := catalog.relation(key))]
    parents = [p for p in parents if p.name.schema != "auth" and not holds_users(p)]
    is_part = bool(parents) and all(is_hidden(catalog, parent) for parent in parents)
    return parents[0] if is_part and not _is_storefront(table) else None


def _is_storefront(table: Relation) -> bool:
    """A shop's own record may be private while what it offers is not."""
    return any(map(is_list_price, table.columns)) and "quantity" not in table.columns


def sold_files(table: Relation) -> list[str]:
    """The columns that say where to fetch what a row sells."""
    return (
        list(filter(is_download, table.columns)) if any(map(is_list_price, table.columns)) else []
    )


def _readable_personal(table: Relation, role: str) -> list[str]:
    readable = (column for column in table.columns if holds(table.grants, role, "select", column))
    return personal_columns(table, table.name, readable)


def readable_secrets(table: Relation, role: str) -> list[str]:
    """Keys, and the addresses of what a row sells."""
    keys = filter(is_secret_column, _readable_personal(table, role))
    sold = (name for name in sold_files(table) if holds(table.grants, role, "select", name))
    return [*keys, *sold]


def to_withhold(table: Relation, role: str) -> list[str]:
    return list(dict.fromkeys((*_readable_personal(table, role), *readable_secrets(table, role))))


def random_keys(catalog: Catalog, function: Function) -> set[str]:
    """The parameters that must equal a key which the database draws at random."""
    queries = (q for step in steps_of(function) or () for q in expr_of(step).queries())
    return {name for query in queries for name in _matched(catalog, query)} & {*function.parameters}


def _matched(catalog: Catalog, query: Query) -> set[str]:
    tables = [
        t for source in query.sources if source.table and (t := catalog.relation(source.table))
    ]
    return {
        given.last_name
        for test in query.where.conjuncts()
        if test.is_op("=")
        for key, given in (test.args, test.args[::-1])
        for table in tables
        if (column := table.columns.get(key.last_name)) and _is_drawn(catalog, column)
    }


def _is_drawn(catalog: Catalog, column: Column) -> bool:
    if not column.unique or column.primary or column.type not in _CONTENT[:2]:
        return False
    is_key = is_token_column(column.name) or column.name.endswith("_key")
    return is_key and (bool(column.default) or any(column.name in text for text in _draws(catalog)))


@lru_cache(maxsize=8)
def _draws(catalog: Catalog) -> tuple[str, ...]:
    functions = (f for overloads in catalog.functions.values() for f in overloads.values())
    return tuple(f"{f.name.name} {f.body}" for f in functions if "random" in f.body.lower())
