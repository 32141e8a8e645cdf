"""Runs DO blocks, and the project's own functions that change the schema."""

from collections.abc import Callable, Sequence
from typing import Any

from checkyourself.database.catalog import Function
from checkyourself.database.replay.evaluation import CannotTell, as_list, evaluate, rows_of
from checkyourself.database.replay.session import Session
from checkyourself.database.replay.system_views import Row
from checkyourself.database.sql.changes import Signature, Statement
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import names_called
from checkyourself.database.sql.procedural import Step, all_steps, read_block
from checkyourself.database.sql.statements import read_script, read_statement
from checkyourself.project.regex import Regex

Apply = Callable[[Session, Statement], None]

# What decides who can reach a row. Code with none of it may be left unfollowed.
CHANGES_ACCESS = Regex(
    r"(?i)\b(?:(?:create|alter|drop)\s+(?:or\s+replace\s+)?(?:policy|view|function|schema)"
    r"|(?:create|drop)\s+table|add\s+column|row\s+level\s+security|grant|revoke)\b"
)
_HARMLESS = Regex(
    r"(?is)(?:format\s*\(\s*)?(?:e?'|\$\w*\$)\s*"
    r"(?:select|insert|update|delete|truncate|comment|analyze|refresh"
    r"|(?:create|drop|alter)\s+(?:unique\s+)?(?:index|trigger|sequence|publication|type|role)"
    r"|alter\s+table\b.*\b(?:constraint|owner\s+to|alter\s+column|replica)"
    r"|alter\s+function\b.*\bset\s+search_path)\b"
)
_SECURES = Regex(r"(?is)\Aalter\s+table\b.*\b(?:row\s+level\s+security|add\s+column)")
_CHANGES_SCHEMA = Regex(r"(?i)\b(?:create|alter|drop|grant|revoke|execute|perform|call)\s")
_MAX_STEPS = 50_000
_MAX_DEPTH = 4


class Runner:
    """Runs one top-level statement, and the blocks and functions that it leads to."""

    def __init__(self, session: Session, apply: Apply) -> None:
        self.session = session
        self.apply = apply
        self.fuel = _MAX_STEPS
        self.depth = 0
        # The line on which the running body starts, or None if it lies in another statement.
        self.line: int | None = session.origin.line

    def run_block(self, body: str, scope: Row) -> None:
        if not _CHANGES_SCHEMA.search(body):
            return
        steps = read_block(body)
        if steps is None:
            self.session.doubt("a block that is not valid PL/pgSQL", body)
        else:
            self._run(steps, scope)

    def run_query(self, text: str, scope: Row) -> None:
        called = map(Signature, names_called(text))
        for function in [f for name in called for f in self.session.functions(name)[:1]]:
            if CHANGES_ACCESS.search(function.body):
                self._call(function, text, scope)

    def _call(self, function: Function, text: str, scope: Row) -> None:
        query = query_from(text)
        try:
            if query is None or query.sources or self.depth >= _MAX_DEPTH:
                raise CannotTell
            call = query.targets[0].expr
            values = [evaluate(self.session, arg, scope) for arg in call.args]
        except CannotTell:
            self.session.doubt(
                f"a call to {function.name}, which changes the schema", function.body
            )
            return
        line, self.line, self.depth = self.line, None, self.depth + 1
        self.run_block(function.body, dict(zip(function.parameters, values, strict=False)))
        self.line, self.depth = line, self.depth - 1

    def _run(self, steps: Sequence[Step], scope: Row) -> str:
        """Gives "exit", "continue" or "return" if a step left early."""
        for step in steps:
            self.fuel -= 1
            if self.fuel == 0:
                self.session.doubt("a block that takes too many steps", "")
            if self.fuel <= 0:
                return "return"
            origin = self.session.origin
            self.session.move_to(origin.path, self.line + step.row if self.line else origin.line)
            try:
                if left := self._step(step, scope):
                    return left
            except CannotTell:
                self._give_up(step, scope)
        return ""

    def _step(self, step: Step, scope: Row) -> str:
        match step.kind:
            case "sql":
                self._sql(step, scope)
            case "execute":
                for statement in read_script(str(self._value(step.text, scope))):
                    self.apply(self.session, statement)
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
                self.apply(self.session, statement)

    def _holds(self, step: Step, scope: Row) -> bool:
        """An EXISTS that cannot be told is taken as a guard against running twice."""
        try:
            return bool(self._value(step.text, scope))
        except CannotTell:
            if all(inner.kind in ("return", "raise", "exit", "continue") for inner in step.body):
                return False
            if step.otherwise or not step.text.lower().startswith(("not exists", "exists")):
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
        lost = list(all_steps([step]))
        for name in (name for inner in lost for name in inner.variables):
            scope.pop(name, None)
            scope.pop(f"{name}.", None)
        if any(map(_may_change_access, lost)):
            reason = "dynamic SQL" if step.kind == "execute" else "SQL that depends on data"
            self.session.doubt(reason, " ".join(inner.text for inner in lost))


def _may_change_access(step: Step) -> bool:
    if step.kind == "execute":
        return not _HARMLESS.match(step.text)
    return step.kind == "sql" and bool(
        CHANGES_ACCESS.match(step.text) or _SECURES.search(step.text)
    )


def _assign(variables: tuple[str, ...], row: Row, scope: Row) -> None:
    """A lone variable may be a record or a scalar, so it is given both forms."""
    values = [*row.values(), *[None] * len(variables)]
    scope.update(zip(variables, values, strict=False))
    scope[f"{variables[0]}."] = row
