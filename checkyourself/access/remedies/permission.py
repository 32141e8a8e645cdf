"""Whether each query that a table allowed its rightful caller is still allowed after a change.

A condition that is not understood need not be: each alternative that may have let the query
through must still be there, or give way to one that is known to hold.
"""

from typing import NamedTuple

from checkyourself.access.clients.in_sql import KEEPS, default_of, known_in_sql, queries_in_view
from checkyourself.access.clients.query import ANY, ME, MINE, NULL, OTHER, Known, Query
from checkyourself.access.clients.usage import through_view
from checkyourself.access.remedies.admins import is_admin_test
from checkyourself.access.remedies.intent import ADMIN, USER, VISITOR, Caller, Usage
from checkyourself.database.catalog import SIGNED_IN, Grants, Relation, holds
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.sql.conditions import alternatives
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.terms import Expr

COMMANDS = ("select", "insert", "update", "delete")


class Break(NamedTuple):
    query: Query
    caller: Caller
    # The command whose privilege or policies now refuse it.
    command: str


def breaks(usage: Usage, after: Relation) -> set[Break]:
    found, changed = set(), _changed_commands(usage.table, after)
    queries = usage.queries if "select" in changed else usage.writes
    for query in (query for query in queries if not changed.isdisjoint(query.commands)):
        # Who runs a query takes long to find, and matters only if someone loses it.
        lost = {caller: _lost(usage, after, query, caller) for caller in (VISITOR, USER, ADMIN)}
        for caller in usage.callers(query) if any(lost.values()) else ():
            found |= {Break(query, caller, command) for command in lost[caller]}
    return found


def _changed_commands(before: Relation, after: Relation) -> set[str]:
    policies = set(before.policies.values()) ^ set(after.policies.values())
    named = {policy.command for policy in policies} | {g[1] for g in before.grants - after.grants}
    is_switched = (before.row_security, before.invoker) != (after.row_security, after.invoker)
    return set(COMMANDS) if is_switched or "all" in named else named


def _lost(usage: Usage, after: Relation, query: Query, caller: Caller) -> set[str]:
    before = usage.table
    if after.kind != "table" and not after.invoker > before.invoker:
        before, after = (view._replace(row_security=False) for view in (before, after))
    same = (before.policies, before.row_security) == (after.policies, after.row_security)
    if not (lost := _lost_privileges(before, after, query, caller.role)) and same:
        return _lost_through(usage, after, query, caller)
    judge = _Judge(usage, query, caller)
    if not judge.was_allowed():
        return set()
    return lost | {c for c in query.commands if not query.is_probe and not judge.keeps(after, c)}


def _lost_through(usage: Usage, view: Relation, query: Query, caller: Caller) -> set[str]:
    """A view that turns to its caller's rights needs what its owner had."""
    if view.invoker <= usage.table.invoker:
        return set()
    for inner in queries_in_view(usage.catalog, view.query, view.origin):
        table = next(
            (t for t in usage.catalog.relations.values() if t.name.name == inner.target), None
        )
        if inner.kind == "table" and table:
            grants = frozenset({(caller.role, "select", "")})
            as_owner = Usage(usage.project, usage.catalog, table)
            as_owner.table = table._replace(row_security=False, grants=grants)
            if query.command != "select" or _lost(
                as_owner, table, through_view(query, inner), caller
            ):
                return {query.command}
    return set()


def _columns_for(table: Relation, query: Query, command: str) -> set[str]:
    """The empty name is the whole table, which a column that the SQL does not know needs."""
    names = set(query.reads) - {"count"} if command == "select" else set(query.written)
    if command == "delete" or ANY in names:
        return {"", *table.columns}
    return {name if name in table.columns else "" for name in names}


def _has_any(grants: Grants, role: str, command: str) -> bool:
    return any(grant[:2] in ((role, command), ("public", command)) for grant in grants)


def _lost_privileges(before: Relation, after: Relation, query: Query, role: str) -> set[str]:
    return {
        command
        for command in query.commands
        if _has_any(before.grants, role, command) > _has_any(after.grants, role, command)
        or any(
            holds(before.grants, role, command, name) > holds(after.grants, role, command, name)
            for name in _columns_for(before, query, command)
        )
    }


class _Judge:
    def __init__(self, usage: Usage, query: Query, caller: Caller) -> None:
        self.usage, self.query, self.caller = usage, query, caller
        self.is_own = caller.role == SIGNED_IN and usage.is_own(query)
        self.stored = dict(query.filters)
        if usage.holds_files:
            name = usage.file_of(query)
            self.stored |= {"name": ME if name == ME else OTHER}
            self.stored |= dict.fromkeys(("owner", "owner_id"), ME if name in (ME, MINE) else OTHER)
        elif self.is_own and usage.owner and not usage.owner.parent:
            self.stored[usage.owner.column] = ME

    def was_allowed(self) -> bool:
        table, role = self.usage.table, self.caller.role
        needed = self.query.commands[:1]
        return all(
            (self.usage.holds_files or _has_any(table.grants, role, command))
            and all(self._possible(table, command, is_new) for is_new in _phases(command))
            for command in needed
        )

    def keeps(self, after: Relation, command: str) -> bool:
        before = self.usage.table
        return all(
            any(self._follows(way, old, command, is_new) for way in ways)
            for is_new in _phases(command)
            for old in self._possible(before, command, is_new)
            for text, ways in self._demands(after, command, is_new).items()
            if not text or text not in self._demands(before, command, is_new)
        )

    def _possible(self, table: Relation, command: str, is_new: bool) -> list[tuple[str, ...]]:
        """The alternatives by which it may have passed."""
        found = {
            text: [w for w in ways if all(self._truth(t, command, is_new) is not False for t in w)]
            for text, ways in self._demands(table, command, is_new).items()
        }
        return found[""] if all(found.values()) else []

    def _demands(
        self, table: Relation, command: str, is_new: bool
    ) -> dict[str, list[tuple[str, ...]]]:
        """The alternatives of each restrictive policy by its text, and of all permissive ones."""
        if table.row_security is False or (table.row_security is None and not table.policies):
            return {"": [()]}
        found: dict[str, list[tuple[str, ...]]] = {"": []}
        for policy in table.policies.values():
            text = (policy.check or policy.using) if is_new else policy.using
            if text and policy.applies(self.caller.role, command):
                found.setdefault("" if policy.permissive else text, []).extend(alternatives(text))
        return found

    def _follows(
        self, way: tuple[str, ...], old: tuple[str, ...], command: str, is_new: bool
    ) -> bool:
        known = set(map(expression, old))
        return all(expression(test) in known or self._truth(test, command, is_new) for test in way)

    def _truth(self, test: str, command: str, is_new: bool) -> bool | None:
        catalog, owner, expr = self.usage.catalog, self.usage.owner, expression(test)
        row = self._row(command, is_new)
        if expr.kind == "call" and KEEPS in expr.value:
            kept = {argument.last_name for argument in expr.args[1:]}
            return self.query.written.isdisjoint((ANY, *kept)) or None
        if (equal := _equals_constant(expr, row)) is not None:
            return equal
        ways = ways_through(catalog, self.caller.role, test)
        if not ways or EVERY_ROW in ways:
            return bool(ways)
        mine = {name for name, value in row.items() if value == ME}
        if any(way.owners <= mine and way == EVERY_ROW._replace(owners=way.owners) for way in ways):
            return True
        if self.is_own and owner and owner.parent and expr == expression(owner.test):
            return True
        return (self.caller.is_admin and is_admin_test(catalog, test)) or None

    def _row(self, command: str, is_new: bool) -> dict[str, Known]:
        query, written = self.query, dict(self.query.values)
        if self.usage.holds_files:
            return self.stored | written if "insert" in query.commands else self.stored
        if command == "insert" or query.command == "insert":
            defaults = {} if ANY in written else _defaults(self.usage.table)
            return defaults | written
        if query.command == "upsert":
            return self.stored | {name: value for name, value in written.items() if value == ME}
        # A payload that is not all known is taken to leave the row with its owner.
        return self.stored | written if is_new else self.stored


def _phases(command: str) -> tuple[bool, ...]:
    """Whether stored rows are tested, new ones, or both."""
    return {"insert": (True,), "update": (False, True)}.get(command, (False,))


def _defaults(table: Relation) -> dict[str, Known]:
    return {name: default_of(column) for name, column in table.columns.items()}


def _equals_constant(test: Expr, row: dict[str, Known]) -> bool | None:
    if not test.is_op("=", "in", "is same", "is null") or test.args[0].kind != "name":
        return None
    value = row.get(test.args[0].last_name, OTHER)
    others = test.args[1].args if test.is_op("in") else test.args[1:]
    allowed = [NULL] if test.is_op("is null") else [known_in_sql(other) for other in others]
    if not allowed or any(known.kind not in ("const", "null") for known in (value, *allowed)):
        return None
    if value in allowed:
        return value != NULL or not test.is_op("=", "in")
    is_text = all(not known.text[:1].isdigit() for known in (value, *allowed))
    return False if is_text else None
