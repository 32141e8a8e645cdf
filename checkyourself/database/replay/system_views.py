"""The rows that DO blocks read from `pg_tables`, `pg_policies` and the like."""

from collections.abc import Iterable, Iterator
from typing import Any

from checkyourself.database.catalog import NOWHERE, Catalog, Relation
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Source

Row = dict[str, Any]

# The columns that hold a relation's name, by which a look-up is narrowed.
NAME_COLUMNS = ("tablename", "table_name", "relname", "viewname", "event_object_table")
# Where a query joins several of these, the first gives the rows.
_VIEWS = (
    *("pg_policies", "pg_policy", "columns", "pg_attribute", "pg_trigger", "triggers"),
    *("pg_tables", "pg_views", "tables", "views", "pg_class", "pg_proc", "routines"),
    *("pg_namespace", "schemata"),
)
_RELKINDS = {"table": "r", "view": "v", "materialized view": "m"}


class Id(str):
    """An object's id, as its name. Casts are not kept, so it equals any spelling of the name."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and _plain(self) == _plain(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _plain(name: str) -> str:
    return name.replace('"', "").replace(" ", "").removeprefix("public.")


def aliased(row: Row, sources: Iterable[Source]) -> Row:
    """A row of a join, and the same under each alias, where only `oid` differs."""
    named = dict(row)
    for source in sources:
        is_schema = source.table is not None and source.table.name == "pg_namespace"
        named[f"{source.alias}."] = row | {"oid": Id(row["nspname"])} if is_schema else row
    return named


def system_rows(catalog: Catalog, tables: list[Name], only: str | None) -> list[Row] | None:
    """The rows of a join of system views, or None if one of them is not modelled."""
    names = [t.name for t in tables if t.schema == "information_schema" or t.name.startswith("pg_")]
    if len(names) < len(tables) or not set(names) <= set(_VIEWS):
        return None
    view = min(names, key=_VIEWS.index)
    if view in ("pg_proc", "routines"):
        return list(_functions(catalog))
    if view in ("pg_namespace", "schemata"):
        return [{"nspname": s, "schema_name": s, "oid": Id(s)} for s in catalog.schemas]
    relations: Iterable[Relation | None] = catalog.relations.values()
    if only is not None:
        relations = [catalog.relations.get(Name(schema, only)) for schema in catalog.schemas]
    return [_described(r) | part for r in relations if r for part in _parts(view, r)]


def _described(relation: Relation) -> Row:
    schema, name = relation.name
    return {
        **dict.fromkeys(("oid", "attrelid", "polrelid", "tgrelid"), Id(relation.name.sql)),
        "relnamespace": Id(schema),
        **dict.fromkeys(NAME_COLUMNS, name),
        **dict.fromkeys(("schemaname", "table_schema", "nspname", "trigger_schema"), schema),
        **dict.fromkeys(("rowsecurity", "relrowsecurity"), bool(relation.row_security)),
        "table_type": "BASE TABLE" if relation.kind == "table" else "VIEW",
        "relkind": _RELKINDS[relation.kind],
        "tableowner": "postgres",
        "relispartition": relation.partition_of is not None,
    }


def _parts(view: str, relation: Relation) -> list[Row]:
    match view:
        case "pg_policies" | "pg_policy":
            return [
                {"policyname": p.name, "polname": p.name, "cmd": p.command.upper()}
                | {"roles": list(p.roles), "qual": p.using or None, "with_check": p.check or None}
                | {"permissive": "PERMISSIVE" if p.permissive else "RESTRICTIVE"}
                for p in relation.policies.values()
            ]
        case "columns" | "pg_attribute":
            return [
                {"column_name": c.name, "attname": c.name, "data_type": c.type}
                for c in relation.columns.values()
            ]
        case "pg_trigger" | "triggers":
            return [{"tgname": n, "trigger_name": n} for n in relation.triggers]
        case "pg_tables":
            return [{}] if relation.kind == "table" else []
        case "pg_views" | "views":
            return [{}] if relation.kind == "view" and relation.origin != NOWHERE else []
    return [{}]


def _functions(catalog: Catalog) -> Iterator[Row]:
    for (schema, name), overloads in catalog.functions.items():
        for function in overloads.values():
            yield {
                "oid": Id(f"{function.name.sql}({', '.join(function.types)})"),
                "pronamespace": Id(schema),
                "prokind": "p" if function.returns == "procedure" else "f",
                "proname": name,
                "routine_name": name,
                "prosecdef": function.definer,
                "nspname": schema,
                "routine_schema": schema,
            }
