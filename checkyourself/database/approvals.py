"""Columns that someone other than a row's owner is meant to decide: a review, a rank, a credit."""

from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import SIGNED_IN, Catalog, Column, Function, Policy, Relation
from checkyourself.database.reach import existing_rows
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.vocabulary import money, people, rights
from checkyourself.vocabulary.tables import is_state_column

# What a look-up of the caller's membership may test, besides its keys.
_OF_ANY_MEMBER = frozenset(("id", "status", "is_active", "active", "deleted_at", "accepted_at"))
_OF_THE_CALLER = ("auth.uid", "auth.role", "auth.jwt", "any", "coalesce")


def is_reviewed(catalog: Catalog, table: Relation, column: Column) -> bool:
    """It starts out waiting, and others see the row only once it has another value."""
    start = expression(column.default) if column.default else Expr("null")
    if column.type == "boolean":
        waits = start.value == "false" and rights.is_approval_flag(column.name)
    else:
        tested = _constants_for(table, column.name)
        waits = any(map(rights.is_under_review, start.strings())) and tested.isdisjoint(
            start.strings()
        )
    ways = existing_rows(catalog, table, SIGNED_IN, "select") if waits else frozenset()
    shown = [way for way in ways if way.needs_no_identity]
    return bool(shown) and all(column.name in way.tested for way in shown)


def _constants_for(table: Relation, column: str) -> set[str]:
    tests = (
        test
        for p in table.policies.values()
        if p.command == "select"
        for test in expression(p.using).walk()
    )
    return {
        text
        for test in tests
        if test.is_op("=", "in") and test.names() == {column}
        for text in test.strings()
    }


def can_be_approved(catalog: Catalog, column: Column) -> bool:
    """A state that starts out waiting, and whose values include a reviewer's yes."""
    start = expression(column.default).strings() if column.default else set()
    is_waiting = is_state_column(column.name) and any(map(rights.is_under_review, start))
    return is_waiting and any(map(rights.is_approved, catalog.values_of(column)))


def admits_any_member(catalog: Catalog, table: Relation, policy: Policy, rank: str) -> bool:
    """Whether it asks only that the caller is in the row's team, whatever their rank there."""
    if any(not other.permissive for other in table.policies.values()):
        return False
    conditions = [expression(text) for text in (policy.using, policy.check) if text]
    return all(
        any(
            _asks_for_membership(catalog, table, arm, rank)
            for arm in (one.args if one.is_op("or") else (one,))
        )
        for one in conditions
    )


def _asks_for_membership(catalog: Catalog, table: Relation, test: Expr, rank: str) -> bool:
    exprs, pending, seen = [], [test], set[Function]()
    while pending:
        exprs.append(pending.pop())
        for call in (
            e for e in exprs[-1].walk() if e.kind == "call" and e.value not in _OF_THE_CALLER
        ):
            bodies = {f: steps_of(f) for f in catalog.overloads(call.called)}
            if not bodies or None in bodies.values():
                return False
            pending += (
                expr_of(step)
                for f, steps in bodies.items()
                if f not in seen
                for step in steps or ()
            )
            seen.update(bodies)
    read = {catalog.relation(name) is table for expr in exprs for name in expr.tables()}
    columns = {name for expr in exprs for name in expr.names() if name in table.columns}
    keys = {n for n, column in table.columns.items() if column.references or people.names_holder(n)}
    is_plain = columns <= (keys | _OF_ANY_MEMBER) - {rank} and not any(
        map(people.is_actor_column, columns)
    )
    return (
        read == {True}
        and is_plain
        and not any(rights.is_high_rank(s) for e in exprs for s in e.strings())
    )


def feeds_balance(catalog: Catalog, table: Relation, column: str) -> bool:
    """Whether a trigger adds this column of a row to a user's credits."""
    names = {f"new.{column}", f"old.{column}"}
    triggers = (t for t in table.triggers.values() if t.enabled and t.events != ("delete",))
    functions = (f for trigger in triggers for f in catalog.overloads(trigger.function))
    for step in (step for function in functions for step in steps_of(function) or ()):
        expr = expr_of(step)
        if step.kind == "assign" and expr.kind == "name" and expr.value in names:
            names.update(step.variables)
        if any(term.value in names for query in expr.queries() for term in _credited(query)):
            return True
        calls = (
            e for e in expr.walk() if e.kind == "call" and any(a.value in names for a in e.args)
        )
        called = (f for call in calls for f in functions_called(catalog, f"{call.value}()"))
        queries = (q for f in called for one in steps_of(f) or () for q in expr_of(one).queries())
        if any(term.kind == "name" for query in queries for term in _credited(query)):
            return True
    return False


def _credited(query: Query) -> list[Expr]:
    """What an update adds to the credits of an account."""
    table = query.sources[0].table if query.verb == "update" and query.sources else None
    if table is None or not money.holds_entitlements(table.name):
        return []
    sums = (t for t in query.targets if money.is_spendable(t.name) and t.expr.is_op("+"))
    return [term for target in sums for term in target.expr.args if target.name not in term.names()]
