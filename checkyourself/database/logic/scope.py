"""What the names in an expression stand for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from checkyourself.database.bodies import knows_caller
from checkyourself.database.catalog import Catalog, Function
from checkyourself.database.logic.values import Atom, Value, certain, merged
from checkyourself.database.sql.grammar import literal
from checkyourself.database.sql.terms import Expr, Source

# Gives the value of a source's column.
Columns = Callable[[Source, str], Atom]


@dataclass
class Scope:
    """The variables of one call of a function, and the sources of the queries around a name."""

    catalog: Catalog
    function: Function | None = None
    depth: int = 0
    # It runs with the rights of a function's owner.
    as_owner: bool = False
    # It is part of some query's search, perhaps in the function that called it.
    is_nested: bool = False
    variables: dict[str, Value] = field(default_factory=dict)
    # Variables made from who is calling or from a secret, from arguments, and from what a look-up
    # by an argument found.
    callers: set[str] = field(default_factory=set)
    given: set[str] = field(default_factory=set)
    found: set[str] = field(default_factory=set)
    sources: tuple[tuple[Source, Columns], ...] = ()

    def inside(self, sources: tuple[Source, ...], columns: Columns) -> "Scope":
        inner = tuple((source, columns) for source in sources)
        return replace(self, sources=inner + self.sources, is_nested=self.is_nested or bool(inner))

    def value_of(self, dotted: str) -> Value:
        qualifier, _, name = dotted.rpartition(".")
        qualifier = qualifier.rpartition(".")[2]
        if self.function and qualifier == self.function.name.name and name in self.variables:
            return self.variables[name]
        for source, columns in self.sources:
            if source.alias == qualifier if qualifier else self._has_column(source, name):
                return certain(columns(source, name))
        if dotted in self.variables:
            return self.variables[dotted]
        if qualifier in self.variables:
            record = self.variables[qualifier].items()
            return merged((_field(atom, name), ways) for atom, ways in record)
        return certain(Atom("data", name, frozenset(() if self.function else (name,))))

    def _has_column(self, source: Source, name: str) -> bool:
        """A table that no SQL creates may have any."""
        table = self.catalog.relation(source.table) if source.table else None
        if table and name in table.columns:
            return True
        return not (table and table.origin.path) and name not in self.variables

    def asks_caller(self, expr: Expr) -> bool:
        calls = (e for e in expr.walk() if e.kind == "call")
        sql = " ".join(f"{c.value}({literal(c.args[0].value) if c.args else ''})" for c in calls)
        return _uses(expr, self.callers) or knows_caller(self.catalog, sql)

    def is_given(self, expr: Expr) -> bool:
        return _uses(expr, self.given)

    def picks_rows(self, expr: Expr) -> bool:
        return _uses(expr, self.given) or _uses(expr, self.found)

    def note(self, variables: tuple[str, ...], expr: Expr, outer: "Scope") -> None:
        """Remembers what variables are made from, given an expression of the `outer` scope."""
        if outer.asks_caller(expr):
            self.callers.update(variables)
        if outer.is_given(expr) and not expr.tables():
            self.given.update(variables)
        elif outer.picks_rows(expr):
            self.found.update(variables)


def _uses(expr: Expr, variables: set[str]) -> bool:
    names = (e.value for e in expr.walk() if e.kind == "name")
    return bool(variables) and any(not variables.isdisjoint(name.split(".")) for name in names)


def _field(record: Atom, name: str) -> Atom:
    is_named = record.kind in ("data", "argument", "secret", "inner")
    return record._replace(text=f"{record.text}.{name}") if is_named else record
