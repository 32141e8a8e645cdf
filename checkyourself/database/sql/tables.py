"""Reads the statements that create and alter tables and views."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from tree_sitter import Node

from checkyourself.database.catalog import Column, Origin
from checkyourself.database.sql.changes import AlterRelation, CreateRelation, NotUnderstood
from checkyourself.database.sql.expressions import read_expression
from checkyourself.database.sql.grammar import (
    Name,
    each,
    first,
    identifier,
    identifiers,
    name_from,
    name_of,
    parts_of,
    text_of,
    type_of,
    words_of,
)
from checkyourself.database.sql.security import names_client
from checkyourself.project.regex import Regex

_STRING = Regex(r"'((?:[^']|'')*)'")
_TRAIT = Regex(
    r"""(?ix) '[^']*' | "[^"]*"
    | \b(?P<primary> primary\s+key)\b | \b(?P<unique> unique)\b
    | \bis\s+not\s+null\b | \b(?P<required> not\s+null)\b
    | \bset\s+default\b | \b(?P<cascades> delete\s+cascade)\b
    | \b(?P<generated> always\s+as) \s*\(
    | \bdefault \s+ (?P<default> '[^']*' | [\w.-]+ | \()
    | \breferences \s+ (?P<references> (?:"[^"]*" | [\w$.])+)
    | (?P<allowed> (?:\bin\s*\(|\barray\s*\[) (?:'[^']*' | [^'()\[\]])* | (?<![<>!])=\s*'[^']*')"""
)
_FALSE = ("false", "off", "0", "no", "f", "n")
# The columns that a table constraint is about, and the fields of each that it sets. Several
# columns are a key.
Constraint = tuple[tuple[str, ...], dict[str, Any]]


def create_table(node: Node) -> Iterator[CreateRelation]:
    parts = parts_of(node)
    if "temp" in words_of(parts.get("OptTemp")):
        return
    name, *parents = (name_of(n) for n in node.children if n.type == "qualified_name")
    like = [*parents, *map(name_of, each(parts.get("OptInherit"), "qualified_name"))]
    columns, constraints = [], []
    elements = parts.get("OptTableElementList")
    for element in each(elements, "columnDef", "TableConstraint", "TableLikeClause"):
        if element.type == "columnDef":
            columns.append(_column(element))
        elif element.type == "TableConstraint":
            constraints.append(_constraint(element))
        else:
            like.append(name_of(first(element, "qualified_name")))
    table = table_of(name, "kw_exists" in parts, columns, constraints)
    parent = parents[0] if parents else None
    yield table._replace(like=tuple(like), partition_of=parent, is_foreign="kw_foreign" in parts)


def table_of(
    name: Name, guarded: bool, listed: list[Column], constraints: list[Constraint]
) -> CreateRelation:
    columns = {column.name: column for column in listed}
    for targets, fields in constraints:
        for target in columns.keys() & targets:
            columns[target] = columns[target]._replace(**fields)
    needs = tuple(column.references for column in columns.values() if column.references)
    keys = tuple(targets for targets, _ in constraints if len(targets) > 1)
    return CreateRelation(name, "table", guarded, tuple(columns.values()), needs=needs, keys=keys)


def create_from_query(node: Node) -> Iterator[CreateRelation]:
    """CREATE VIEW, CREATE MATERIALIZED VIEW and CREATE TABLE AS."""
    parts = parts_of(node)
    if "temp" in words_of(parts.get("OptTemp")):
        return
    target = parts_of(parts.get("create_as_target") or parts.get("create_mv_target") or node)
    kind = {"ViewStmt": "view", "CreateAsStmt": "table"}.get(node.type, "materialized view")
    yield CreateRelation(
        name_of(target["qualified_name"]),
        kind,
        "kw_exists" in parts,
        tuple(map(Column, identifiers(target.get("opt_column_list"), "columnElem"))),
        query=text_of(parts.get("SelectStmt")),
        invoker=bool(_invoker(parts.get("opt_reloptions"))),
    )


def select_into(node: Node) -> Iterator[CreateRelation]:
    into = first(node, "into_clause")
    if into and not first(into, "kw_temp", "kw_temporary"):
        yield CreateRelation(name_of(first(into, "qualified_name")), "table", query=text_of(node))


def alter_table(node: Node) -> Iterator[AlterRelation | NotUnderstood]:
    parts = parts_of(node)
    if "kw_index" in parts or "kw_sequence" in parts:
        return
    name = name_of(first(node, "qualified_name"))
    for command in each(parts.get("alter_table_cmds"), "alter_table_cmd"):
        if command.children[0].type == "kw_owner" and names_client(command):
            yield NotUnderstood("a table that a client role owns")
        yield AlterRelation(name, "kw_exists" in parts, *_action(command))


def _action(command: Node) -> tuple[str, str, Any]:
    parts, verb = parts_of(command), command.children[0].type
    column = identifier(parts["ColId"]) if "ColId" in parts else ""
    if "kw_security" in parts:
        setting = "forced" if "kw_force" in parts else "row_security"
        return "set", setting, verb in ("kw_enable", "kw_force")
    if "columnDef" in parts:
        added = _column(parts["columnDef"])
        return "add column", added.name, added
    if "TableConstraint" in parts:
        return "constrain", "", _constraint(parts["TableConstraint"])
    if column and "kw_null" in parts:
        return "alter column", column, {"nullable": "kw_drop" in parts}
    if verb == "kw_drop" and column:
        return "drop column", column, "kw_exists" in parts
    if verb == "kw_drop":
        return "drop constraint", identifier(parts.get("name")), None
    if column and "Typename" in parts:
        return "alter column", column, {"type": type_of(parts["Typename"])}
    if default := parts.get("alter_column_default"):
        return "alter column", column, {"default": text_of(first(default, "a_expr"))}
    if "kw_trigger" in parts:
        is_on = verb == "kw_enable" and "kw_replica" not in parts
        return "switch trigger", identifier(parts.get("name")), is_on
    if (invoker := _invoker(parts.get("reloptions"))) is not None:
        return "set", "invoker", invoker and verb == "kw_set"
    return "other", "", None


def _invoker(options: Node | None) -> bool | None:
    for option in each(options, "reloption_elem"):
        name, _, value = words_of(option).partition("=")
        if name.strip(' "') == "security_invoker":
            return value.strip(" '\"") not in _FALSE
    return None


def _column(node: Node) -> Column:
    parts = node.children
    traits = traits_of(text_of(parts[-1])) if len(parts) > 2 else {}
    origin = Origin(0, "", node.start_point[0])
    return Column(identifier(parts[0]), type_of(parts[1]), origin=origin, **traits)


def _constraint(node: Node) -> Constraint:
    element = node.children[-1]
    parts = parts_of(element)
    if "a_expr" in parts and "kw_check" in parts:
        columns = tuple(sorted(read_expression(parts["a_expr"]).names()))
    else:
        columns = identifiers(parts.get("columnList"), "columnElem")
    return constraint_on(columns, text_of(element))


def constraint_on(columns: tuple[str, ...], text: str) -> Constraint:
    traits = traits_of(text)
    if len(columns) == 1:
        return columns, traits
    if "unique" not in traits:
        return (), {}
    return columns, {"primary": True, "nullable": False} if "primary" in traits else {}


@lru_cache(maxsize=1024)
def traits_of(constraints: str) -> dict[str, Any]:
    """What a column's constraints say. Walking their trees would take half of a replay's time."""
    traits: dict[str, Any] = {}
    for found in _TRAIT.finditer(constraints):
        match found.lastgroup:
            case "unique" | "generated" | "cascades":
                traits[found.lastgroup] = True
            case "primary":
                traits |= {"primary": True, "unique": True, "nullable": False}
            case "required":
                traits["nullable"] = False
            case "default":
                traits["default"] = found["default"]
            case "references":
                traits["references"] = name_from(found["references"])
            case "allowed":
                traits["allowed"] = (*traits.get("allowed", ()), *_STRING.findall(found[0]))
    return traits
