"""What a function's body does, whether it is written in SQL or in PL/pgSQL."""

from collections.abc import Iterator
from functools import lru_cache

from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import names_called
from checkyourself.database.sql.procedural import Step, all_steps, read_block
from checkyourself.database.sql.script import split_script, without_comments
from checkyourself.database.sql.terms import NULL, UNREADABLE, Expr
from checkyourself.project.regex import Regex

_QUERY = Regex(r"(?i)(?:select|insert|update|delete|merge|with)\s")
_CALLER = Regex(
    r'(?i)\bauth"?\."?(?:uid|jwt|role|email|user_id)\b|\brequest\.(?:jwt|header)'
    r"|\b(?:current_user|session_user|current_role)\b|current_setting\s*\(\s*'role'"
)


def block_of(function: Function) -> tuple[Step, ...] | None:
    """The steps of the body. None if it is not understood."""
    if function.language == "sql":
        return _sql_block(function.body)
    return read_block(function.body) if function.language == "plpgsql" else None


@lru_cache(maxsize=256)
def _sql_block(body: str) -> tuple[Step, ...]:
    """The last query gives the result."""
    steps = [Step("sql", line - 1, sql) for line, sql in split_script(body)]
    if steps and (query := query_from(steps[-1].text)) and query.verb == "select":
        steps[-1] = Step("return", steps[-1].row, steps[-1].text, is_query=True)
    return tuple(steps)


def steps_of(function: Function) -> list[Step] | None:
    """Every step, branches included. None if the body is not understood."""
    block = block_of(function)
    return None if block is None else list(all_steps(block))


def is_understood(function: Function) -> bool:
    """Whether every test and query in its body can be read."""
    steps = steps_of(function)
    return steps is not None and not any(
        query_from(step.text) is None if step.kind == "sql" else expr_of(step) is UNREADABLE
        for step in steps
        if step.kind in ("if", "assign", "return", "yield") or _QUERY.match(step.text)
    )


def expr_of(step: Step) -> Expr:
    """A step's statement or expression."""
    if step.kind in ("catch", "raise"):
        return NULL
    if step.kind in ("sql", "for") or step.is_query:
        query = query_from(step.text)
        return query.as_expr if query else NULL
    return expression(step.text) if step.text else NULL


def unwrapped(expr: Expr) -> Expr:
    """`(select f())` is `f()`."""
    query = expr.query
    if expr.kind == "query" and query and not query.sources and len(query.targets) == 1:
        return unwrapped(query.targets[0].expr) if query.where.kind == "bool" else expr
    return expr


def functions_called(catalog: Catalog, sql: str) -> Iterator[Function]:
    """The project's functions that some SQL calls, directly or through others."""
    pending, seen = [sql], set()
    while pending:
        for name in names_called(pending.pop()):
            if name not in seen:
                seen.add(name)
                for function in catalog.overloads(name):
                    yield function
                    pending.append(without_comments(function.body))


@lru_cache(maxsize=4096)
def knows_caller(catalog: Catalog, sql: str) -> bool:
    """Whether some SQL looks at who is asking, itself or in a function that it calls."""
    bodies = (without_comments(function.body) for function in functions_called(catalog, sql))
    return bool(_CALLER.search(sql)) or any(map(_CALLER.search, bodies))
