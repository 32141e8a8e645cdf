"""Reads expressions and queries from syntax trees."""

from collections import deque
from functools import lru_cache

from tree_sitter import Node

from checkyourself.database.sql.grammar import (
    each,
    first,
    identifier,
    identifiers,
    name_of,
    name_parts,
    parse_statement,
    parts_of,
    string_of,
    text_of,
    words_of,
)
from checkyourself.database.sql.merges import writes_of_merge
from checkyourself.database.sql.operators import grouped
from checkyourself.database.sql.terms import NULL, TRUE, UNREADABLE, Expr, Query, Source, Target
from checkyourself.project.regex import Regex

_CHAINS = ("a_expr", "a_expr_prec", "b_expr")
_OPERANDS = ("c_expr", "select_with_parens", "expr_list", "Typename")
_WRITES = {"InsertStmt": "insert", "UpdateStmt": "update", "DeleteStmt": "delete"}
_QUERIES = ("SelectStmt", *_WRITES)
_SELECTS = (
    "SelectStmt",
    "select_with_parens",
    "select_no_parens",
    "select_clause",
    "simple_select",
)
# The grammar takes `=-` in `a=-1` for one operator.
_SIGN = Regex(r"\A([<>=*/+-]+)([+-])\Z")
_RESHAPING = ("distinct_clause", "group_clause", "having_clause", "window_clause", "select_limit")
# Whatever reads an expression may recurse on it.
_MAX_DEPTH = 80


@lru_cache(maxsize=4096)
def expression(text: str) -> Expr:
    """An expression's text as data. PL/pgSQL's `count(*) > 0 from t` reads as a query."""
    query = query_from(f"select {text}")
    if query is None:
        return UNREADABLE
    if len(query.targets) == 1 and not query.sources and query.where is TRUE:
        return query.targets[0].expr
    return query.as_expr


@lru_cache(maxsize=1024)
def query_from(text: str) -> Query | None:
    """A SELECT, INSERT, UPDATE, DELETE or MERGE. None for anything else."""
    if "merge" in text.lower() and (merged := writes_of_merge(text)):
        writes = [query.as_expr for query in map(query_from, merged) if query]
        return Query(others=tuple(writes)) if len(writes) == len(merged) else None
    node = parse_statement(text)
    try:
        query = read_query(node) if node and node.type in _QUERIES else None
    except RecursionError:
        return None
    return None if query and len(text) > _MAX_DEPTH * 2 and _is_too_deep(query) else query


def _is_too_deep(query: Query) -> bool:
    level = query.expressions()
    for _ in range(_MAX_DEPTH):
        inner = (e.query.expressions() if e.query else e.args for e in level)
        level = [expr for parts in inner for expr in parts]
        if not level:
            return False
    return True


def read_expression(node: Node) -> Expr:
    """The grammar groups operators wrongly (`a ->> ('b' = c)`), so they are grouped again here."""
    items: deque[Expr | str] = deque()
    for part in _flattened(node):
        if part.type in _OPERANDS:
            items.append(_operand(part))
        elif part.type not in ("(", ")"):
            items += _SIGN.sub(r"\1 \2", words_of(part)).replace("!=", "<>").split()
    return grouped(items)


def _flattened(node: Node) -> list[Node]:
    parts, pending = [], [node]
    while pending:
        part = pending.pop()
        if part.type in _CHAINS:
            pending += part.children[::-1]
        else:
            parts.append(part)
    return parts


def _inside(node: Node) -> tuple[Expr, ...]:
    found = each(node, "a_expr", "b_expr", "select_with_parens")
    return tuple(read_expression(n) if n.type in _CHAINS else _operand(n) for n in found)


def _operand(node: Node) -> Expr:
    if node.type == "select_with_parens":
        return read_query(node).as_expr
    if node.type != "c_expr":
        return Expr("list", args=_inside(node))
    head = node.children[0]
    match head.type:
        case "columnref":
            return Expr("name", ".".join(name_parts(text_of(head))))
        case "AexprConst":
            return _constant(head)
        case "func_expr":
            return _call(head.children[0])
        case "kw_exists":
            return _operand(node.children[1])._replace(kind="exists")
        case "kw_array" if node.children[1].type == "select_with_parens":
            return Expr("call", "array", _inside(node))
        case "kw_array" | "implicit_row" | "explicit_row":
            return Expr("list", args=_inside(node))
        case "select_with_parens":
            return _operand(head)
        case "(" if node.child_count == 3:
            return read_expression(node.children[1])
        case "case_expr":
            return _case(_inside(head), "case_arg" in parts_of(head))
    if text_of(head)[1:].isdigit() and text_of(head).startswith("$"):
        return Expr("name", text_of(head))
    return Expr("other", head.type, _inside(node))


def _case(parts: tuple[Expr, ...], has_subject: bool) -> Expr:
    """Tests and results in turn, and then the ELSE if there is one."""
    if not has_subject:
        return Expr("case", args=parts)
    subject, *arms = parts
    for index in range(0, len(arms) - 1, 2):
        arms[index] = Expr("op", "=", (subject, arms[index]))
    return Expr("case", args=tuple(arms))


def _constant(node: Node) -> Expr:
    if string := first(node, "Sconst"):
        return Expr("string", string_of(string))
    word = words_of(node)
    return NULL if word == "null" else Expr("bool" if word in ("true", "false") else "number", word)


def _call(node: Node) -> Expr:
    name = ".".join(name_parts(text_of(node.children[0]))).removeprefix("pg_catalog.")
    args = _inside(node)
    listed = each(node, "func_arg_expr") if node.type == "func_application" else ()
    labels = [parts_of(arg).get("param_name") for arg in listed]
    if any(labels):
        pairs = zip(labels, args, strict=False)
        args = tuple(Expr("named", identifier(n), (arg,)) if n else arg for n, arg in pairs)
    return args[0] if name == "cast" and args else Expr("call", name, args)


def read_query(node: Node) -> Query:
    if node.type in _WRITES:
        return _write(node)
    parts = parts_of(node)
    arms = [read_query(child) for child in node.children if child.type in _SELECTS]
    query = arms[0] if arms else _select(parts)
    others = (*(arm.as_expr for arm in arms[1:]), *_common_tables(parts))
    is_reshaped = query.is_reshaped or any(clause in parts for clause in _RESHAPING)
    return query._replace(others=query.others + others, is_reshaped=is_reshaped)


def _common_tables(parts: dict[str, Node]) -> list[Expr]:
    clause = parts.get("with_clause") or parts.get("opt_with_clause")
    return [
        Expr("query", identifier(table.children[0]), query=read_query(body))
        for table in each(clause, "common_table_expr")
        if (body := first(table, *_QUERIES))
    ]


def _select(parts: dict[str, Node]) -> Query:
    if values := parts.get("values_clause"):
        return Query(rows=tuple(map(_operand, each(values, "expr_list"))))
    listed = parts.get("opt_target_list") or parts.get("target_list")
    sources, joins, optional = _from(parts.get("from_clause"))
    if named := parts.get("relation_expr"):
        table = name_of(first(named, "qualified_name"))
        return Query("select", (Target("*", Expr("name", "*")),), (Source(table, table.name),))
    if having := parts.get("having_clause"):
        optional += (_where(having),)
    targets = tuple(map(_target, each(listed, "target_el")))
    where = _where(parts.get("where_clause"))
    return Query("select", targets, sources, where, joins, optional=optional)


def _target(node: Node) -> Target:
    head = node.children[0]
    expr = read_expression(head) if head.type == "a_expr" else Expr("name", "*")
    if node.child_count > 1:
        return Target(identifier(node.children[-1]), expr)
    return Target(expr.last_name if expr.kind in ("name", "call") else "?column?", expr)


def _where(clause: Node | None) -> Expr:
    condition = first(clause, "a_expr")
    return read_expression(condition) if condition else TRUE


def _from(clause: Node | None) -> tuple[tuple[Source, ...], tuple[Expr, ...], tuple[Expr, ...]]:
    """The sources, the conditions of inner joins, and those of outer ones."""
    sources: list[Source] = []
    inner: list[Expr] = []
    outer: list[Expr] = []
    pending = list(each(clause, "table_ref"))[::-1]
    while pending:
        node = pending.pop()
        if node.type == "join_qual":
            kind = words_of(parts_of(node.parent or node).get("join_type"))
            (inner if kind in ("", "inner") else outer).append(_where(node))
        elif joined := parts_of(node).get("joined_table"):
            pending += list(each(joined, "table_ref", "join_qual"))[::-1]
        else:
            sources.append(_source(node))
    return tuple(sources), tuple(inner), tuple(outer)


def _source(node: Node) -> Source:
    parts = parts_of(node)
    naming = parts.get("opt_alias_clause") or parts.get("func_alias_clause")
    alias, *columns = identifiers(naming, "ColId") or ("",)
    if relation := parts.get("relation_expr"):
        table = name_of(first(relation, "qualified_name"))
        return Source(table, alias or table.name)
    if subquery := parts.get("select_with_parens"):
        return Source(None, alias, _operand(subquery), tuple(columns))
    call = first(node, "func_application")
    expr = _call(call) if call else UNREADABLE
    return Source(None, alias or expr.last_name, expr, tuple(columns))


def _write(node: Node) -> Query:
    parts = parts_of(node)
    changed = parts.get("insert_target") or parts["relation_expr_opt_alias"]
    table = name_of(first(changed, "qualified_name"))
    alias = identifier(parts_of(changed).get("ColId")) or table.name
    sources, joins, optional = _from(parts.get("from_clause") or parts.get("using_clause"))
    setting = parts.get("set_clause_list") or parts.get("opt_on_conflict")
    targets = [
        Target(column, read_expression(clause.children[-1]))
        for clause in each(setting, "set_clause")
        for column in identifiers(clause, "set_target")
    ]
    where, others = _where(parts.get("where_or_current_clause")), _common_tables(parts)
    if inserted := first(parts.get("insert_rest"), "SelectStmt"):
        given = read_query(inserted)
        columns = identifiers(parts["insert_rest"], "insert_column_item")
        for row in [row.args for row in given.rows] or [tuple(t.expr for t in given.targets)]:
            targets += map(Target, columns or [""] * len(row), row)
        sources, joins, where, optional = given.sources, given.joins, given.where, given.optional
        others += given.others
    sources = (Source(table, alias), *sources)
    verb = _WRITES[node.type]
    return Query(verb, tuple(targets), sources, where, joins, (), tuple(others), optional)
