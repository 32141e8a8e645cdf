"""Reads PL/pgSQL, the language of DO blocks and of most functions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.database.sql.grammar import (
    each,
    first,
    identifier,
    name_parts,
    parse_block,
    parts_of,
    text_of,
    words_of,
)
from checkyourself.database.sql.script import without_comments
from checkyourself.project.regex import Regex

_INTO = Regex(r'(?is)(?<!insert)(?<!merge)\s+into\s+(strict\s+)?([\w."]+(?:\s*,\s*[\w."]+)*)')
_RETURNS_ROWS = Regex(r"(?i)(?:select|with|insert|update|delete|merge)\b")
_NOT_FATAL = ("notice", "warning", "info", "log", "debug")


class Step(NamedTuple):
    """`kind` is sql, execute, assign, count, if, for, foreach, loop, try, catch, exit, continue,
    return, yield or raise.

    `text` is the step's SQL, expression or condition, and `variables` are those that it sets.
    `otherwise` is the ELSE of an `if`, or the `catch` steps of a `try`. A `count` asks how many
    rows the last statement met, and a `yield` adds to the result without leaving.
    """

    kind: str
    # Lines below the first of the body.
    row: int
    text: str = ""
    variables: tuple[str, ...] = ()
    body: tuple["Step", ...] = ()
    otherwise: tuple["Step", ...] = ()
    # INTO STRICT, which raises an error where there is no row.
    strict: bool = False
    # A `return` or `yield` whose text is a statement.
    is_query: bool = False


@lru_cache(maxsize=256)
def read_block(body: str) -> tuple[Step, ...] | None:
    """The steps of a body, or None if it is not understood."""
    block = parse_block(without_comments(body))
    try:
        return tuple(_steps(block)) if block else None
    except RecursionError:
        return None


def all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from all_steps((*step.body, *step.otherwise))


def _body(node: Node | None) -> tuple[Step, ...]:
    return tuple(step for item in each(node, "proc_stmt") for step in _steps(item.children[0]))


def _steps(node: Node) -> Iterator[Step]:
    parts, row = parts_of(node), node.start_point[0]
    text = text_of(first(node, "sql_expression")).strip()
    named = parts.get("for_variable") or parts.get("into_target")
    variables = tuple(map(identifier, each(named, "any_identifier")))
    match node.type:
        case "pl_block":
            yield from _block(parts, row)
        case "stmt_execsql":
            yield _sql(text, row)
        case "stmt_perform" | "stmt_call":
            yield Step("sql", row, f"select {text}")
        case "stmt_dynexecute":
            yield Step("execute", row, text, variables)
        case "stmt_fetch":
            yield Step("for", row, "", variables)
        case "stmt_getdiag" if first(node, "kw_row_count"):
            yield Step("count", row, "", (identifier(first(node, "any_identifier")),))
        case "stmt_assign":
            value = text_of(parts["sql_expression"])
            yield Step("assign", row, value, (".".join(name_parts(text)),))
        case "stmt_if" | "stmt_case":
            yield from _branches(node)
        case "stmt_for" | "stmt_foreach_a" | "stmt_while" | "stmt_loop":
            kind = "for" if "for_query" in parts else "foreach" if "kw_foreach" in parts else "loop"
            if "for_dynamic" in parts:
                yield Step("execute", row, text)
            yield Step(kind, row, text, variables, _body(parts.get("loop_body")))
        case "stmt_exit":
            leave = Step(words_of(node.children[0]), row)
            yield Step("if", row, text, body=(leave,)) if text else leave
        case "stmt_return" | "stmt_open" if "kw_execute" in parts:
            yield Step("execute", row, text)
        case "stmt_return" if "kw_query" in parts or "kw_next" in parts:
            yield Step("yield", row, text, is_query="kw_query" in parts)
        case "stmt_return":
            yield Step("return", row, text)
        case "stmt_assert":
            yield Step("if", row, text, otherwise=(Step("raise", row, "assert"),))
        case "stmt_raise" if words_of(parts.get("raise_level")) not in _NOT_FATAL:
            yield Step("raise", row)


def _block(parts: dict[str, Node], row: int) -> Iterator[Step]:
    for declared in each(parts.get("decl_sect"), "decl_statement"):
        value = text_of(first(declared, "sql_expression")) or "null"
        if first(declared, "kw_alias"):
            value = text_of(declared).rstrip("; \n").split()[-1]
        elif first(declared, "kw_cursor"):
            value = f"({value})"
        yield Step("assign", declared.start_point[0], value, (identifier(declared.children[0]),))
    body = _body(parts.get("proc_sect"))
    if handlers := parts.get("exception_sect"):
        catches = (
            Step("catch", row, words_of(first(handler, "proc_conditions")), body=_body(handler))
            for handler in each(handlers, "proc_exception")
        )
        yield Step("try", row, body=body, otherwise=tuple(catches))
    else:
        yield from body


def _sql(text: str, row: int) -> Step:
    into = _INTO.search(text) if _RETURNS_ROWS.match(text) else None
    if not into:
        return Step("sql", row, text)
    variables = tuple(".".join(name_parts(name.strip())) for name in into[2].split(","))
    return Step(
        "sql", row, text[: into.start()] + text[into.end() :], variables, strict=bool(into[1])
    )


def _branches(node: Node) -> tuple[Step, ...]:
    """IF and CASE, as nested `if` steps."""
    parts = parts_of(node)
    arms = [child for child in node.children if child.type in ("elsif_clause", "case_when")]
    subject = text_of(parts.get("sql_expression")) if node.type == "stmt_case" else ""
    if node.type == "stmt_if":
        arms.insert(0, node)
    steps = _body(next((part for kind, part in parts.items() if "else_clause" in kind), None))
    for arm in reversed(arms):
        inner = parts_of(arm)
        test = text_of(inner.get("sql_expression")).strip()
        test = f"{subject} in ({test})" if subject else test
        steps = (Step("if", arm.start_point[0], test, (), _body(inner.get("proc_sect")), steps),)
    return steps
