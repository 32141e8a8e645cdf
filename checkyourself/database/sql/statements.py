"""Reads a script into the changes that its statements make."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tree_sitter import Node

from checkyourself.database.sql import changes, security, tables
from checkyourself.database.sql.changes import Signature, Statement
from checkyourself.database.sql.expressions import read_query
from checkyourself.database.sql.grammar import (
    Name,
    each,
    first,
    identifier,
    name_from,
    name_of,
    parse_statement,
    parts_of,
    string_of,
    text_of,
    words_of,
)
from checkyourself.database.sql.script import split_script
from checkyourself.database.sql.shortcuts import read_plain
from checkyourself.project.regex import Regex

# Most of a script's bytes are data, indexes and comments. They are not worth parsing.
_NO_EFFECT = Regex(
    r"""(?ix) (?: (?:insert\s+into|update|delete\s+from) \s++ (?!"?storage"?\."?buckets)
    | (?:comment|copy|with|truncate|analyze|vacuum|notify|commit|refresh|explain|show) \b
    | (?:create|alter|drop) \s+ (?:unique\s+)? (?:index|sequence|extension|publication) \b
    | \\ (?:echo|restrict|unrestrict|set|unset|pset|timing|encoding|x|q|d\w*) \b )"""
)
_USES_TABLE = Regex(
    r"""(?ix) (?: insert\s+into | update | delete\s+from | create\s[^(]*?\son )
    \s++ (?:only\s++)? ((?:"[^"]*"|[\w$.])++)"""
)
_CALL = Regex(r"(?i)(?:select|call)\b")
_OBJECTS = {
    **dict.fromkeys(("table", "view", "materialized", "foreign"), "relation"),
    **dict.fromkeys(("function", "procedure", "routine"), "function"),
    **{kind: kind for kind in ("policy", "trigger", "schema", "type")},
}
_NAMES = ("function_with_argtypes", "qualified_name", "any_name", "Typename", "name")


def read_script(text: str) -> tuple[Statement, ...]:
    return tuple(s for line, sql in split_script(text) for s in read_statement(sql, line))


def read_statement(sql: str, line: int) -> list[Statement]:
    if plain := read_plain(sql):
        return [Statement(line, type(plain), plain)]
    if _NO_EFFECT.match(sql):
        used = _USES_TABLE.match(sql)
        change = used and changes.UseTable(name_from(used[1]))
        return [Statement(line, changes.UseTable, change)] if change else []
    found: list[Any]
    if _CALL.match(sql):
        found = [changes.RunQuery(_CALL.compiled.sub("select", sql, 1))]
    elif sql.startswith("\\"):
        found = [changes.NotUnderstood(f"the psql command {sql.split()[0]}", sql)]
    else:
        found = read_parsed(sql)
    return [Statement(line, type(change), change) for change in found]


def read_parsed(sql: str) -> list[Any]:
    node = parse_statement(sql)
    if node is None:
        return [changes.NotUnderstood("a statement that is not valid PostgreSQL", sql)]
    try:
        return list(_READERS[node.type](node)) if node.type in _READERS else []
    except RecursionError:
        return [changes.NotUnderstood("a statement that nests too deeply", sql)]


def _object_kind(node: Node) -> str:
    return _OBJECTS.get(words_of(node.children[1]).split()[0], "")


def _drop(node: Node) -> Iterator[changes.Drop]:
    parts, kind = parts_of(node), _object_kind(node)
    guarded, cascade = "kw_exists" in parts, words_of(parts.get("opt_drop_behavior")) == "cascade"
    if kind in ("policy", "trigger"):
        table = Signature(name_of(parts["any_name"]))
        yield changes.Drop(kind, table, identifier(parts["name"]), guarded, cascade)
    elif kind:
        member = words_of(node.children[1]) if kind == "relation" else ""
        for target in each(node, *_NAMES):
            yield changes.Drop(kind, security.signature(target), member, guarded, cascade)


def _rename(node: Node) -> Iterator[changes.Rename]:
    parts, kind = parts_of(node), _object_kind(node)
    if not kind or "kw_constraint" in parts or "kw_attribute" in parts:
        return
    *named, new = each(node, *_NAMES)
    member = ""
    if kind in ("policy", "trigger"):
        member = identifier(named.pop(0))
    elif len(named) > 1:
        kind, member = "column", identifier(named[1])
    to = Name("", identifier(new)) if node.type == "RenameStmt" else Name(identifier(new), "")
    yield changes.Rename(kind, security.signature(named[0]), member, to, "kw_exists" in parts)


def _enum(node: Node) -> Iterator[changes.ExtendEnum]:
    parts = parts_of(node)
    if "kw_enum" in parts or "kw_value" in parts:
        values = tuple(map(string_of, each(node, "Sconst")))
        yield changes.ExtendEnum(identifier(parts["any_name"]).lower(), values, "kw_enum" in parts)


def _schema(node: Node) -> Iterator[changes.CreateSchema]:
    yield changes.CreateSchema(identifier(first(node, "ColId", "RoleSpec")))


def _set(node: Node) -> Iterator[changes.SetSearchPath]:
    if words_of(first(node, "var_name")) == "search_path":
        values = (text_of(value).replace("'", '"') for value in each(node, "var_value"))
        schemas = tuple(v.strip('"') if '"' in v else v.lower() for v in values)
        yield changes.SetSearchPath(schemas)


def _do(node: Node) -> Iterator[changes.RunBlock]:
    for item in each(node, "dostmt_opt_item"):
        if item.children[0].type == "Sconst":
            yield changes.RunBlock("\n" * item.start_point[0] + string_of(item))


def _buckets(node: Node) -> Iterator[changes.SetBucket]:
    query = read_query(node)
    public = [t.expr.value == "true" for t in query.targets if t.name == "public"]
    if query.verb == "insert":
        names = [t.expr.value for t in query.targets if t.name == "id"]
        yield from map(changes.SetBucket, names, public + [False] * len(names))
    elif public or query.verb == "delete":
        for name in sorted(query.where.strings()):
            yield changes.SetBucket(name, public[0] if public else None)


_READERS: dict[str, Callable[[Node], Iterable[Any]]] = {
    "CreateStmt": tables.create_table,
    **dict.fromkeys(("ViewStmt", "CreateAsStmt", "CreateMatViewStmt"), tables.create_from_query),
    "AlterTableStmt": tables.alter_table,
    **dict.fromkeys(("CreatePolicyStmt", "AlterPolicyStmt"), security.set_policy),
    **dict.fromkeys(("GrantStmt", "RevokeStmt"), security.grant),
    "AlterDefaultPrivilegesStmt": security.default_privileges,
    "CreateFunctionStmt": security.create_function,
    "AlterFunctionStmt": security.alter_function,
    "CreateTrigStmt": security.create_trigger,
    "CreateEventTrigStmt": security.create_event_trigger,
    **dict.fromkeys(("DropStmt", "RemoveFuncStmt"), _drop),
    **dict.fromkeys(("RenameStmt", "AlterObjectSchemaStmt"), _rename),
    **dict.fromkeys(("DefineStmt", "AlterEnumStmt"), _enum),
    **dict.fromkeys(("InsertStmt", "UpdateStmt", "DeleteStmt"), _buckets),
    "CreateSchemaStmt": _schema,
    **dict.fromkeys(("VariableSetStmt", "VariableResetStmt"), _set),
    "DoStmt": _do,
}
