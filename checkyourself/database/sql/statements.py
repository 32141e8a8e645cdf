"""Reads a script into the changes that its statements make."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tree_sitter import Node

from checkyourself.database.catalog import HOLE
from checkyourself.database.sql import changes, security, tables
from checkyourself.database.sql.changes import Signature, Statement
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import (
    Name,
    each,
    first,
    identifier,
    identifiers,
    name_from,
    name_of,
    parse_statement,
    parts_of,
    string_of,
    text_of,
    words_of,
)
from checkyourself.database.sql.script import is_unclosed, split_script
from checkyourself.database.sql.shortcuts import read_plain
from checkyourself.database.sql.terms import Query
from checkyourself.project.regex import Regex

# Most of a script's bytes are data, indexes and comments. They are not worth parsing.
_NO_EFFECT = Regex(
    r"""(?ix) (?: (?:insert|update|delete|merge|with|comment|copy|truncate|analy[sz]e|vacuum|notify
        |commit|refresh|explain|show|lock|values|table|prepare|reindex|cluster) \b
    | (?:create|alter|drop) \s+ (?:or\s+replace\s+|unique\s+)?
        (?:index|sequence|extension|publication|rule|statistics|operator|cast|collation) \b
    | \\ (?:echo|restrict|unrestrict|set|unset|pset|timing|encoding|x|q|d\w*) \b )"""
)
_NAME = r"""(?:"[^"]*"|[\w$.])++"""
_USES_TABLE = Regex(
    rf"""(?ix) (?: (?:insert|merge)\s+into | update | delete\s+from
        | create\s[^(]*?index\b[^(]*?\son )
    \s++ (?:only\s++)? ({_NAME})"""
)
_UNIQUE_INDEX = Regex(rf"(?i)create\s+unique\s[^(]*\(\s*({_NAME}(?:\s*,\s*{_NAME})*)\s*\)")
_SETS_BUCKETS = Regex(r'(?i)(?:into|update|delete\s+from)\s++"?storage"?\."?buckets\b')
_BEARS_ON_RULES = Regex(
    r"(?i)\b(?:policy|grant|revoke|security|function|procedure|trigger|view|table|schema|buckets"
    rf"|do|execute)\b|\A{HOLE}|\A\\(?:i|ir|include\w*|gexec|if)\b"
)
_CALL = Regex(r"(?i)(?:select|call)\b")
_INTO = Regex(r"(?i)\binto\b")
_TRANSACTION = Regex(
    r"(?is)(?:(begin|start)|(commit|end)|savepoint\s+(.+)|(rollback|abort)(?:.*\sto\b.*\s(\S+))?)"
    r"(?:\s.*)?"
)
_OBJECTS = {
    **dict.fromkeys(("table", "view", "materialized", "foreign"), "relation"),
    **dict.fromkeys(("function", "procedure", "routine"), "function"),
    **{kind: kind for kind in ("policy", "trigger", "schema", "type")},
}
_NAMES = ("function_with_argtypes", "qualified_name", "any_name", "Typename", "name")


def read_script(text: str) -> tuple[Statement, ...]:
    """What is rolled back is left out."""
    read: list[Statement] = []
    # How much had been read at BEGIN, whose name is empty, and at each savepoint.
    marks: dict[str, int] = {}
    statements = list(split_script(text))
    for line, sql in statements:
        control = _TRANSACTION.fullmatch(sql.lower()) if len(sql) < 100 else None
        if sql is statements[-1][1] and is_unclosed(sql):
            read += _at(line, sql, [_unreadable("a quote or a comment that never ends", sql)])
        elif not control:
            read += read_statement(sql, line)
        elif control[1] or control[3]:
            marks.setdefault(control[3] or "", len(read))
        else:
            if control[4]:
                del read[marks.get(control[5] or "", len(read)) :]
            marks = marks if control[5] else {}
    return tuple(read)


def read_statement(sql: str, line: int) -> list[Statement]:
    found: list[Any]
    if plain := read_plain(sql):
        found = [plain]
    elif _NO_EFFECT.match(sql):
        found = _without_parsing(sql)
    elif _CALL.match(sql):
        found = [changes.RunQuery(_CALL.compiled.sub("select", sql, 1))]
        if _INTO.search(sql) and (node := parse_statement(sql)):
            found += tables.select_into(node)
    elif sql.startswith("\\"):
        found = [_unreadable(f"the psql command {sql.split()[0]}", sql)]
    else:
        found = read_parsed(sql)
    return _at(line, sql, found)


def _at(line: int, sql: str, found: list[Any]) -> list[Statement]:
    end_line = line + sql.count("\n")
    return [Statement(line, type(change), change, end_line) for change in found]


def _without_parsing(sql: str) -> list[Any]:
    if _SETS_BUCKETS.search(sql) and (query := query_from(sql)):
        return [change for write in query.as_expr.queries() for change in _buckets(write)]
    used = _USES_TABLE.match(sql)
    if not used:
        return []
    table = name_from(used[1])
    if index := _UNIQUE_INDEX.match(sql):
        columns = tuple(name_from(name.strip()).name for name in index[1].split(","))
        # Where a partial index holds, other rows may still repeat the value.
        columns += columns[:1] if "where" in sql[index.end() :].lower() else ()
        key = tables.constraint_on(columns, "unique")
        return [changes.UseTable(table), changes.AlterRelation(table, True, "constrain", "", key)]
    return [changes.UseTable(table)]


def read_parsed(sql: str) -> list[Any]:
    node = parse_statement(sql)
    if node is None:
        return [_unreadable("a statement that could not be read as PostgreSQL", sql)]
    try:
        return list(_READERS[node.type](node)) if node.type in _READERS else []
    except RecursionError:
        return [_unreadable("a statement that nests too deeply", sql)]


def _unreadable(reason: str, sql: str) -> changes.NotUnderstood:
    return changes.NotUnderstood(reason, bool(_BEARS_ON_RULES.search(sql)))


def _object_kind(node: Node) -> str:
    return _OBJECTS.get(words_of(node.children[1]).split()[0], "")


def _drop(node: Node) -> Iterator[changes.Drop | changes.SetEventTrigger]:
    parts, kind = parts_of(node), _object_kind(node)
    guarded, cascade = "kw_exists" in parts, words_of(parts.get("opt_drop_behavior")) == "cascade"
    if kind in ("policy", "trigger"):
        table = Signature(name_of(parts["any_name"]))
        yield changes.Drop(kind, table, identifier(parts["name"]), guarded, cascade)
    elif words_of(node.children[1]) == "event trigger":
        yield from (changes.SetEventTrigger(name, False) for name in identifiers(node, "name"))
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


def _schema(node: Node) -> Iterator[Any]:
    name = identifier(first(node, "ColId", "RoleSpec"))
    yield changes.CreateSchema(name)
    if elements := list(each(node, "schema_stmt")):
        yield changes.SetSearchPath((name, "public"))
        yield from (change for element in elements for change in read_parsed(text_of(element)))
        yield changes.SetSearchPath(())


def _set(node: Node) -> Iterator[changes.SetSearchPath]:
    if words_of(first(node, "var_name")) == "search_path":
        values = (text_of(value).replace("'", '"') for value in each(node, "var_value"))
        schemas = tuple(v.strip('"') if '"' in v else v.lower() for v in values)
        yield changes.SetSearchPath(schemas)


def _do(node: Node) -> Iterator[changes.RunBlock]:
    for item in each(node, "dostmt_opt_item"):
        if item.children[0].type == "Sconst":
            yield changes.RunBlock("\n" * item.start_point[0] + string_of(item))


def _buckets(query: Query) -> Iterator[changes.SetBucket]:
    if query.verb == "select" or query.sources[0].table != ("storage", "buckets"):
        return
    public = [t.expr.value == "true" for t in query.targets if t.name == "public"]
    if query.verb == "insert":
        names = [t.expr.value for t in query.targets if t.name == "id"]
        yield from map(changes.SetBucket, names, public + [False] * len(names))
    elif public or query.verb == "delete":
        for name in sorted(query.where.strings()):
            yield changes.SetBucket(name, public[0] if public else None)


_READERS: dict[str, Callable[[Node], Iterable[Any]]] = {
    **dict.fromkeys(("CreateStmt", "CreateForeignTableStmt"), tables.create_table),
    **dict.fromkeys(("ViewStmt", "CreateAsStmt", "CreateMatViewStmt"), tables.create_from_query),
    "AlterTableStmt": tables.alter_table,
    **dict.fromkeys(("CreatePolicyStmt", "AlterPolicyStmt"), security.set_policy),
    **dict.fromkeys(("GrantStmt", "RevokeStmt"), security.grant),
    "AlterDefaultPrivilegesStmt": security.default_privileges,
    "CreateFunctionStmt": security.create_function,
    "AlterFunctionStmt": security.alter_function,
    "CreateTrigStmt": security.create_trigger,
    **dict.fromkeys(("CreateEventTrigStmt", "AlterEventTrigStmt"), security.event_trigger),
    "GrantRoleStmt": security.grant_role,
    **dict.fromkeys(("AlterRoleStmt", "AlterRoleSetStmt"), security.alter_role),
    **dict.fromkeys(("DropStmt", "RemoveFuncStmt"), _drop),
    **dict.fromkeys(("RenameStmt", "AlterObjectSchemaStmt"), _rename),
    **dict.fromkeys(("DefineStmt", "AlterEnumStmt"), _enum),
    "CreateSchemaStmt": _schema,
    **dict.fromkeys(("VariableSetStmt", "VariableResetStmt"), _set),
    "DoStmt": _do,
}
