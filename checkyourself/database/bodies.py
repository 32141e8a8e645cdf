"""What a function's body does, whether it is written in SQL or in PL/pgSQL."""

from collections.abc import Iterator

from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import names_called
from checkyourself.database.sql.procedural import Step, all_steps, read_block
from checkyourself.database.sql.script import split_script, without_comments
from checkyourself.database.sql.terms import NULL, Expr
from checkyourself.project.regex import Regex

_CALLER = Regex(
    r'(?i)\bauth"?\."?(?:uid|jwt|role|email|user_id)\b|\brequest\.(?:jwt|header)'
    r"|\b(?:current_user|session_user|current_role)\b|current_setting\s*\(\s*'role'"
)


def steps_of(function: Function) -> list[Step] | None:
    """Every step, branches included. None if the body is not understood."""
    if function.language == "sql":
        return [Step("sql", line - 1, sql) for line, sql in split_script(function.body)]
    block = read_block(function.body) if function.language == "plpgsql" else None
    return None if block is None else list(all_steps(block))


def expr_of(step: Step) -> Expr:
    """A step's statement or expression."""
    if step.kind in ("sql", "for"):
        query = query_from(step.text)
        return query.as_expr if query else NULL
    return expression(step.text) if step.text else NULL


def result_of(function: Function) -> Expr | None:
    """The one expression that a function amounts to, if it is that simple."""
    steps = steps_of(function) or []
    if len(steps) != 1 or steps[0].kind not in ("sql", "return"):
        return None
    return unwrapped(expr_of(steps[0]))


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


def knows_caller(catalog: Catalog, sql: str) -> bool:
    """Whether some SQL looks at who is asking, itself or in a function that it calls."""
    bodies = (without_comments(function.body) for function in functions_called(catalog, sql))
    return bool(_CALLER.search(sql)) or any(map(_CALLER.search, bodies))
