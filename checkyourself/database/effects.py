"""What calling a function does, and whether it first asks who is calling."""

from typing import NamedTuple

from checkyourself.database.bodies import expr_of, knows_caller, steps_of, unwrapped
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.lineage import outputs
from checkyourself.database.sql.grammar import Name, literal
from checkyourself.database.sql.procedural import Step
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.project.regex import Regex

# An argument that only the right caller would know.
_CAPABILITY = Regex(r"token(?!s)|secret|password|code|hash|(?:api|access|license)_key|otp|pin$")
_USER_COLUMNS = ("id", "user_id", "owner_id", "profile_id", "owner")


class Write(NamedTuple):
    verb: str
    table: Name
    # The columns that it sets, and those of them whose value the caller chooses.
    columns: tuple[str, ...]
    chosen: tuple[str, ...]
    # It is limited to the caller's own rows, or else to rows that an argument picks.
    own: bool
    aimed: bool
    only_counts: bool
    # An update whose values all come from the database, so that its caller decides nothing.
    recomputes: bool


class Effects(NamedTuple):
    tests_caller: bool
    needs_sign_in: bool
    writes: tuple[Write, ...]
    # The columns that it returns from rows other than the caller's, as table and column.
    reveals: tuple[tuple[Name, str], ...]
    runs_argument: bool


def effects_of(catalog: Catalog, function: Function) -> Effects | None:
    """None if the body is not understood."""
    steps = steps_of(function)
    if steps is None:
        return None
    tracer = _Tracer(catalog, function)
    for step in steps:
        tracer.follow(step, is_result=function.language == "sql" and step is steps[-1])
    writes, reveals = tuple(tracer.writes), tuple(tracer.reveals)
    return Effects(tracer.tested, tracer.needs_sign_in, writes, reveals, tracer.runs_argument)


class _Tracer:
    """Follows the caller's identity and the arguments through a body's variables."""

    def __init__(self, catalog: Catalog, function: Function) -> None:
        self.catalog = catalog
        self.function = function
        self.given = {*function.parameters, *(f"${n + 1}" for n in range(len(function.types)))}
        # Variables that hold what a look-up by an argument found.
        self.found: set[str] = set()
        self.callers: set[str] = set()
        self.tested = self.needs_sign_in = self.runs_argument = False
        self.writes: list[Write] = []
        self.reveals: list[tuple[Name, str]] = []
        self.loaded: dict[str, list[tuple[Name, str]]] = {}

    def follow(self, step: Step, is_result: bool) -> None:
        expr = expr_of(step)
        writes = [query for query in expr.queries() if query.verb != "select"]
        self.tested = self.tested or self._checks_secret(step, expr)
        if writes:
            self.writes += map(self._write, writes)
        elif self._is_caller(expr):
            self._note_caller(step, expr)
        elif step.kind == "execute":
            self.runs_argument = self.runs_argument or self._is_spliced(expr)
        elif step.kind == "return" or is_result:
            self.reveals += self._shown(expr)
        else:
            self.loaded.update(dict.fromkeys(step.variables, self._shown(expr)))
        if self._is_given(expr) and not expr.tables():
            self.given.update(step.variables)
        elif self._picks_rows(expr):
            self.found.update(step.variables)

    def _note_caller(self, step: Step, expr: Expr) -> None:
        test = expr.args[0] if expr.is_op("not") else expr
        if step.kind == "if" and test.is_op("is null") and not any(test.tables()):
            self.needs_sign_in = True
        elif step.variables and not expr.tables():
            self.callers.update(step.variables)
        else:
            self.tested = True

    def _is_caller(self, expr: Expr) -> bool:
        calls = (e for e in expr.walk() if e.kind == "call")
        sql = " ".join(
            f"{c.called.sql}({literal(c.args[0].value) if c.args else ''})" for c in calls
        )
        return bool(expr.names() & self.callers) or knows_caller(self.catalog, sql)

    def _is_given(self, expr: Expr) -> bool:
        names = (e.value for e in expr.walk() if e.kind == "name")
        return any(not self.given.isdisjoint(name.split(".")) for name in names)

    def _picks_rows(self, expr: Expr) -> bool:
        names = (e.value for e in expr.walk() if e.kind == "name")
        return self._is_given(expr) or any(n.partition(".")[0] in self.found for n in names)

    def _is_spliced(self, sql: Expr) -> bool:
        """Whether an argument becomes SQL text, rather than a quoted value or name."""
        if sql.kind == "call" and sql.value == "format" and sql.args:
            return "%s" in sql.args[0].value and self._is_given(sql)
        if sql.is_op("||"):
            return any(map(self._is_spliced, sql.args))
        return sql.kind == "name" and sql.last_name in self.function.parameters

    def _checks_secret(self, step: Step, expr: Expr) -> bool:
        tests = [expr] if step.kind == "if" else [query.where for query in expr.queries()]
        compared = (e for test in tests for e in test.walk() if e.is_op("=", "<>"))
        secrets = set(filter(_CAPABILITY.search, self.function.parameters))
        return any(comparison.names() & secrets for comparison in compared)

    def _shown(self, expr: Expr) -> list[tuple[Name, str]]:
        expr = unwrapped(expr)
        if expr.query and expr.kind == "query":
            return [pair for output in outputs(self.catalog, expr.query) for pair in output.shows]
        return self.loaded.get(expr.value, []) if expr.kind == "name" else []

    def _write(self, query: Query) -> Write:
        table = query.sources[0].table or Name("", "")
        owners = [t.expr for t in query.targets if t.name in _USER_COLUMNS]
        is_insert = query.verb == "insert"
        own = any(map(self._is_caller, [query.where, *(owners if is_insert else ())]))
        chosen = tuple(
            t.name for t in query.targets if self._is_given(t.expr) and not t.expr.tables()
        )
        changes = [t for t in query.targets if not t.name.endswith("_at") and "last_" not in t.name]
        is_derived = query.verb == "update" and not any(t.name in chosen for t in changes)
        return Write(
            query.verb,
            Name(table.schema or "public", table.name),
            tuple(target.name for target in query.targets),
            chosen,
            own,
            self._picks_rows(query.where) or (is_insert and bool(chosen)),
            is_derived and all(t.name in t.expr.names() for t in changes),
            is_derived and any(t.expr.names() for t in changes),
        )
