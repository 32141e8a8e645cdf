"""Expressions and queries as plain data."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.sql.grammar import Name


class Expr(NamedTuple):
    """`kind` is string, number, bool, null, name, call, named, op, list, case, query, exists
    or other.

    `value` is a constant's text, a dotted name, a function's or an argument's name, or an
    operator in lower case. IS NOT DISTINCT FROM is "is same".
    """

    kind: str
    value: str = ""
    args: tuple["Expr", ...] = ()
    query: "Query | None" = None

    @property
    def last_name(self) -> str:
        return self.value.rpartition(".")[2]

    @property
    def called(self) -> Name:
        schema, _, name = self.value.rpartition(".")
        return Name(schema, name)

    def is_op(self, *operators: str) -> bool:
        return self.kind == "op" and self.value in operators

    def walk(self) -> Iterator["Expr"]:
        """This expression and all inside it, those of subqueries included."""
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += expr.args
            if expr.query:
                pending += expr.query.expressions()

    def conjuncts(self) -> tuple["Expr", ...]:
        return self.args if self.is_op("and") else (self,)

    def arguments(self, parameters: tuple[str, ...]) -> dict[str, "Expr"]:
        """A call's arguments by the names of the function's parameters."""
        pairs = zip(parameters, self.args, strict=False)
        return dict((a.value, a.args[0]) if a.kind == "named" else (name, a) for name, a in pairs)

    def strings(self) -> set[str]:
        return {expr.value for expr in self.walk() if expr.kind == "string"}

    def names(self) -> set[str]:
        """The columns and variables that it mentions, unqualified."""
        return {expr.last_name for expr in self.walk() if expr.kind == "name"}

    def queries(self) -> Iterator["Query"]:
        return (expr.query for expr in self.walk() if expr.query)

    def tables(self) -> set[Name]:
        return {s.table for query in self.queries() for s in query.sources if s.table}


TRUE = Expr("bool", "true")
NULL = Expr("null")
UNREADABLE = Expr("other", "unreadable")


class Target(NamedTuple):
    """An output column of a SELECT, or a column that an INSERT or UPDATE sets."""

    name: str
    expr: Expr


class Source(NamedTuple):
    """An item of FROM: a table, or else a function call or subquery in `expr`."""

    table: Name | None
    alias: str
    expr: Expr = NULL
    columns: tuple[str, ...] = ()


class Query(NamedTuple):
    """A SELECT, or a write whose first source is the table that it changes."""

    verb: str = "select"
    targets: tuple[Target, ...] = ()
    sources: tuple[Source, ...] = ()
    where: Expr = TRUE
    joins: tuple[Expr, ...] = ()
    # The rows of VALUES, each a list.
    rows: tuple[Expr, ...] = ()
    # The other arms of a UNION, and the queries of WITH.
    others: tuple[Expr, ...] = ()
    # The conditions of outer joins and HAVING, which a row of the sources need not meet.
    optional: tuple[Expr, ...] = ()
    # It has DISTINCT, GROUP BY, LIMIT or the like.
    is_reshaped: bool = False

    def expressions(self) -> list[Expr]:
        parts = [t.expr for t in self.targets] + [source.expr for source in self.sources]
        return [*parts, self.where, *self.joins, *self.rows, *self.others, *self.optional]

    @property
    def as_expr(self) -> Expr:
        return Expr("query", query=self)
