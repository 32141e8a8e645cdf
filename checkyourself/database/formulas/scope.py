"""What the names in an expression stand for, and what one version calls things in the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from checkyourself.database.catalog import Function, Relation
from checkyourself.database.formulas.ways import Row, Term
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr


class Renames(NamedTuple):
    """The earlier names of tables and columns, by their names here."""

    tables: Mapping[Name, Name] = {}
    columns: Mapping[tuple[Name, str], str] = {}

    def table(self, name: Name) -> str:
        return str(self.tables.get(name, name))

    def column(self, table: Name, name: str) -> str:
        return self.columns.get((table, name), name)


class Bound(NamedTuple):
    """An expression that is evaluated only where it is used."""

    expr: Expr
    scope: "Scope"


class Searched(NamedTuple):
    alias: str
    row: Row
    # None where no SQL here says what it holds.
    relation: Relation | None


@dataclass(frozen=True, eq=False)
class Scope:
    variables: Mapping[str, Bound | Term] = field(default_factory=dict)
    # The innermost first.
    sources: tuple[Searched, ...] = ()
    function: Function | None = None
    # Row security does not apply.
    as_owner: bool = False
    # The functions and policies that are being inlined.
    within: tuple[object, ...] = ()

    def setting(self, variables: Mapping[str, Bound | Term]) -> "Scope":
        return replace(self, variables={**self.variables, **variables}) if variables else self

    def source_of(self, dotted: str) -> Searched | None:
        *qualifiers, name = dotted.split(".")
        if qualifiers:
            return next((s for s in self.sources if s.alias == qualifiers[-1]), None)
        for source in self.sources:
            table = source.relation
            if name == "*" or (table and name in table.columns):
                return source
            if not (table and table.origin.path) and name not in self.variables:
                return source
        return None

    def variable(self, dotted: str) -> Bound | Term | None:
        qualifier, _, name = dotted.rpartition(".")
        if self.function and qualifier == self.function.name.name and name in self.variables:
            return self.variables[name]
        if self.source_of(dotted):
            return None
        record = self.variables.get(qualifier)
        if dotted in self.variables or not isinstance(record, Bound):
            return self.variables.get(dotted)
        if not (query := record.expr.query):
            return Bound(Expr("other", f".{name}", (record.expr,)), record.scope)
        named = tuple(target for target in query.targets if target.name == name)
        star = query.targets[0]._replace(expr=Expr("name", name)) if query.targets else None
        chosen = query._replace(targets=named[:1] or ((star,) if star else ()))
        return Bound(chosen.as_expr, record.scope)


def resolved(expr: Expr, scope: Scope) -> Bound:
    """Through variables, and `(select x)`."""
    while True:
        query = expr.query if expr.kind == "query" else None
        if expr.kind == "name" and isinstance(bound := scope.variable(expr.value), Bound):
            expr, scope = bound
        elif query and len(query.targets) == 1 and query == type(query)(targets=query.targets):
            expr = query.targets[0].expr
        else:
            return Bound(expr, scope)
