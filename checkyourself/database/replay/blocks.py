"""Runs DO blocks, and the project's own functions that change the schema."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from checkyourself.database.catalog import Function
from checkyourself.database.replay.doubts import suppose
from checkyourself.database.replay.evaluation import (
    CannotTell,
    as_list,
    evaluate,
    possible_rows,
    rows_of,
    sketch,
)
from checkyourself.database.replay.session import PLATFORM_SCHEMAS, Session
from checkyourself.database.replay.system_views import Row
from checkyourself.database.sql.changes import RunBlock, RunQuery, Signature, Statement
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import names_called
from checkyourself.database.sql.procedural import Step, all_steps, read_block
from checkyourself.database.sql.script import without_comments
from checkyourself.database.sql.statements import read_script, read_statement
from checkyourself.database.sql.terms import Expr, Target
from checkyourself.project.regex import Regex

Apply = Callable[[Session, Statement], None]

# What decides who can reach a row. Code with none of it may be left unfollowed.
_CHANGES_ACCESS = Regex(
    r"(?i)\b(?:(?:create|alter|drop)\s+(?:or\s+replace\s+)?(?:policy|view|function|schema)"
    r"|(?:create|drop)\s+table|add\s+column|row\s+level\s+security|grant|revoke|execute"
    r"|(?:drop|disable)\s+trigger)\b"
)
_CHANGES_SCHEMA = Regex(r"(?i)\b(?:create|alter|drop|grant|revoke|execute|perform|call)\s")
_EVERY_COLUMN = (Target("*", Expr("name", "*")),)
_LEAVES = ("return", "raise", "exit", "continue")
_MAX_STEPS = 50_000
_MAX_DEPTH = 4


class Runner:
    """Runs one top-level statement, and the blocks and functions that it leads to."""

    def __init__(self, session: Session, apply: Apply) -> None:
        self.session = session
        self.apply = apply
        self.fuel = _MAX_STEPS
        self.depth = 0
        # Why it cannot be told whether the steps run. While it is set, they change nothing.
        self.doubting = ""
        # The line on which the running body starts, or None if it lies in another statement.
        self.line: int | None = session.origin.line

    def run_block(self, body: str, scope: Row) -> None:
        if not _CHANGES_SCHEMA.search(body):
            return
        steps = read_block(body)
        if steps is None:
            self.session.doubt("a block that could not be read as PL/pgSQL")
        else:
            self._run(steps, scope)

    def run_query(self, text: str, scope: Row) -> None:
        functions = self._changing_functions(text)
        query = query_from(text) if functions else None
        calls = [e for e in query.as_expr.walk() if e.kind == "call"] if query else []
        for function in functions:
            mine = [call for call in calls if call.last_name == function.name.name]
            if not query or not mine or self.depth >= _MAX_DEPTH:
                self.session.doubt(f"a call to {function.name}, which changes the schema")
                continue
            try:
                rows = rows_of(self.session, query._replace(targets=_EVERY_COLUMN), scope)
            except CannotTell:
                with self._supposing("SQL that depends on data"):
                    self._call(function, mine, scope)
                continue
            for row in rows:
                self._call(function, mine, scope | row)

    def _changing_functions(self, sql: str, depth: int = 0) -> list[Function]:
        """Those that the SQL calls which change access, themselves or through others."""
        names = map(Signature, dict.fromkeys(names_called(sql)))
        called = (f for name in names for f in self.session.functions(name)[:1])
        return [
            function
            for function in called
            if _CHANGES_ACCESS.search(body := without_comments(function.body))
            or (depth < 2 and self._changing_functions(body, depth + 1))
        ]

    def _call(self, function: Function, calls: list[Expr], scope: Row) -> None:
        line, self.line, self.depth = self.line, None, self.depth + 1
        for call in reversed(calls):
            given: Row = {}
            for name, argument in call.arguments(function.parameters).items():
                try:
                    given[name] = evaluate(self.session, argument, scope)
                except CannotTell:
                    given[f"{name}?"] = sketch(self.session, argument, scope)
            is_sql = function.language == "sql"
            self.run_block(
                f"begin {function.body.strip().rstrip(';')}\n; end" if is_sql else function.body,
                given,
            )
        self.line, self.depth = line, self.depth - 1

    def _run(self, steps: Sequence[Step], scope: Row) -> str:
        """Gives "exit", "continue" or "return" if a step left early."""
        for index, step in enumerate(steps):
            self.fuel -= 1
            if self.fuel == 0:
                self.session.doubt("a block that takes too many steps")
            if self.fuel <= 0:
                return "return"
            _, path, line, span = self.session.origin
            self.session.move_to(path, self.line + step.row if self.line else line, span)
            try:
                if left := self._step(step, scope):
                    return left
            except CannotTell:
                self._give_up(step, scope)
                if any(inner.kind == "return" for inner in all_steps([step])):
                    with self._supposing("SQL that depends on data"):
                        return self._run(steps[index + 1 :], scope)
        return ""

    def _step(self, step: Step, scope: Row) -> str:
        match step.kind:
            case "sql":
                self._sql(step, scope)
            case "execute":
                for statement in read_script(str(self._value(step.text, scope))):
                    self._apply(statement)
                _forget(step.variables, scope)
            case "count":
                _forget(step.variables, scope)
            case "assign":
                scope[step.variables[0]] = self._value(step.text, scope)
            case "if":
                return self._run(step.body if self._holds(step, scope) else step.otherwise, scope)
            case "for" | "foreach" | "loop":
                return self._loop(step, scope)
            case "try":
                catching, self.session.catching = self.session.catching, True
                left = self._run(step.body, scope)
                self.session.catching = catching
                return left
            case "exit" | "continue" | "return":
                return step.kind
        return ""

    def _value(self, text: str, scope: Row) -> Any:
        return evaluate(self.session, expression(text), scope)

    def _sql(self, step: Step, scope: Row) -> None:
        if step.variables:
            query = query_from(step.text)
            if query is None or query.verb != "select":
                raise CannotTell
            _assign(step.variables, (*rows_of(self.session, query, scope), {})[0], scope)
        elif step.text[:6].lower() == "select":
            self.run_query(step.text, scope)
        else:
            for statement in read_statement(step.text, 0):
                self._apply(statement)

    def _apply(self, statement: Statement) -> None:
        if statement.kind is RunQuery:
            self.run_query(statement.change.text, {})
        elif statement.kind is RunBlock:
            self.run_block(statement.change.body, {})
        elif self.doubting:
            suppose(self.session, self.doubting, statement.change)
        else:
            self.apply(self.session, statement)

    def _holds(self, step: Step, scope: Row) -> bool:
        """A look at the server's own tables that cannot be told guards against running twice."""
        try:
            return bool(self._value(step.text, scope))
        except CannotTell:
            tables = expression(step.text).tables()
            is_guard = all(t.schema in PLATFORM_SCHEMAS or t.name[:3] == "pg_" for t in tables)
            leaves = {inner.kind for inner in step.body}
            if leaves.issubset(_LEAVES if is_guard else ("raise",)) and not step.otherwise:
                return False
            is_exists = " ".join(step.text.lower().split()).startswith(("not exists", "exists"))
            if step.otherwise or not is_guard or not is_exists:
                raise
            return True

    def _loop(self, step: Step, scope: Row) -> str:
        query = query_from(step.text) if step.kind == "for" else None
        if step.kind == "foreach":
            rows = [{"": item} for item in as_list(self._value(step.text, scope))]
        elif query:
            rows = rows_of(self.session, query, scope)
        else:
            raise CannotTell
        for row in rows:
            _assign(step.variables, row, scope)
            left = self._run(step.body, scope)
            if left in ("exit", "return"):
                return left if left == "return" else ""
        return ""

    def _give_up(self, step: Step, scope: Row) -> None:
        """Notes what the step may have done, so that doubt reaches no other object."""
        if step.kind == "assign":
            text = sketch(self.session, expression(step.text), scope)
            _forget(step.variables, scope)
            scope[f"{step.variables[0]}?"] = text
            return
        lost = [name for inner in all_steps([step]) for name in inner.variables]
        with self._supposing(
            "dynamic SQL" if step.kind == "execute" else "SQL that depends on data"
        ):
            if step.kind == "execute":
                for statement in read_script(sketch(self.session, expression(step.text), scope)):
                    self._apply(statement)
            elif step.kind == "sql":
                self.run_query(step.text, scope)
            elif step.kind == "if":
                self._run(step.body, dict(scope))
                self._run(step.otherwise, dict(scope))
            else:
                self._suppose_loop(step, scope, lost)
        _forget(lost, scope)

    def _suppose_loop(self, step: Step, scope: Row, lost: list[str]) -> None:
        _forget(lost, scope)
        query = query_from(step.text) if step.kind == "for" else None
        try:
            if query is None or query.others:
                raise CannotTell
            rows = possible_rows(self.session, query, scope)
        except CannotTell:
            self._run(step.body, dict(scope))
            return
        for row in rows:
            _assign(step.variables, row, scope)
            self._run(step.body, dict(scope))

    @contextmanager
    def _supposing(self, reason: str) -> Iterator[None]:
        before, self.doubting = self.doubting, self.doubting or reason
        try:
            yield
        finally:
            self.doubting = before


def _forget(variables: Sequence[str], scope: Row) -> None:
    for name in variables:
        for key in (name, f"{name}.", f"{name}?"):
            scope.pop(key, None)


def _assign(variables: tuple[str, ...], row: Row, scope: Row) -> None:
    """A lone variable may be a record or a scalar, so it is given both forms."""
    values = [*row.values(), *[None] * len(variables)]
    scope.update(zip(variables, values, strict=False))
    scope[f"{variables[0]}."] = row
