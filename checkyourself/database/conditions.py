"""Which rows a policy's condition lets through for a visitor or for a newly signed-up user."""

from itertools import product
from typing import NamedTuple

from checkyourself.database.bodies import result_of, unwrapped
from checkyourself.database.catalog import ANON, Catalog, Relation
from checkyourself.database.sql.expressions import UNREADABLE, expression
from checkyourself.database.sql.terms import Expr

_IDENTITY_CALLS = ("auth.uid", "auth.email", "auth.user_id")
_ROLE_CALLS = ("auth.role", "current_user", "current_role")
_CLAIMS = {"sub": "identity", "email": "identity", "role": "role"}
# These say nothing of the caller, and open nothing to one who knows a secret.
_NEUTRAL_CALLS = frozenset(
    "now current_date current_timestamp length char_length lower upper trim btrim coalesce "
    "storage.foldername storage.extension storage.filename split_part left right nullif".split()
)
_MAX_WAYS = 64
_MAX_INLINING = 4
_NONE: frozenset[str] = frozenset()


class Way(NamedTuple):
    """One alternative of a condition. With nothing set, every row passes."""

    # Columns that must hold the caller's id, and other columns that are tested.
    owners: frozenset[str] = _NONE
    tested: frozenset[str] = _NONE
    # The row must be tied to the caller through another table.
    linked: bool = False
    # It needs what a stranger may not have, or it cannot be told.
    gated: bool = False

    def both(self, other: "Way") -> "Way":
        owners, tested = self.owners | other.owners, self.tested | other.tested
        return Way(owners, tested, self.linked or other.linked, self.gated or other.gated)

    @property
    def needs_no_identity(self) -> bool:
        return not (self.owners or self.linked or self.gated)


Ways = frozenset[Way]
EVERY_ROW = Way()
ALWAYS: Ways = frozenset({EVERY_ROW})
NEVER: Ways = frozenset()
_GATED: Ways = frozenset({Way(gated=True)})


def all_of(first: Ways, second: Ways) -> Ways:
    if len(first) * len(second) > _MAX_WAYS:
        return _GATED
    return frozenset(a.both(b) for a, b in product(first, second))


class Asker(NamedTuple):
    """A client role that asks for rows of one table."""

    catalog: Catalog
    table: Relation
    role: str
    depth: int = 0

    def ways(self, condition: str) -> Ways:
        return self._ways(expression(condition)) if condition else NEVER

    def _ways(self, expr: Expr) -> Ways:
        expr = unwrapped(expr)
        if expr.kind in ("bool", "null", "string"):
            return ALWAYS if expr.value in ("true", "t") else NEVER
        if expr.is_op("or"):
            return NEVER.union(*map(self._ways, expr.args))
        if expr.is_op("and"):
            ways = ALWAYS
            for arg in expr.args:
                ways = all_of(ways, self._ways(arg))
            return ways
        if expr.is_op("not"):
            return self._negated(expr.args[0])
        if expr.is_op("is true") or (expr.is_op("=") and expr.args[1].value == "true"):
            return self._ways(expr.args[0])
        if expr.is_op("is null") and (kind := self._kind(expr.args[0])):
            return ALWAYS if self.role == ANON and kind == "identity" else NEVER
        if expr.is_op("in") and expr.args[1].kind == "list" and self._kind(expr.args[0]):
            return NEVER.union(*(self._equal(expr.args[0], item) for item in expr.args[1].args))
        if expr.is_op("=", "in"):
            return self._equal(*expr.args)
        if expr.is_op("<>") and self._kind(expr.args[0]) == "role":
            return self._negated(expr._replace(value="="))
        if inlined := self._inlined(expr):
            return self._replace(depth=self.depth + 1)._ways(inlined)
        return self._opaque(expr)

    def _negated(self, expr: Expr) -> Ways:
        ways = self._ways(expr)
        if ways in (ALWAYS, NEVER):
            return ALWAYS - ways
        return ways if all(way.needs_no_identity for way in ways) else _GATED

    def _equal(self, left: Expr, right: Expr) -> Ways:
        for mine, other in ((left, right), (right, left)):
            kind = self._kind(mine)
            if kind == "role" and other.kind == "string":
                return ALWAYS if other.value == self.role else NEVER
            if kind == "identity" and self.role == ANON:
                return NEVER
            if kind == "identity" and self._kind(other) == kind:
                return ALWAYS
            if kind == "identity" and other.names() and not any(other.queries()):
                return frozenset({Way(owners=frozenset(other.names()))})
        if left == right and left.kind in ("name", "number", "string"):
            return ALWAYS
        if left.kind == right.kind and left.kind in ("number", "string"):
            return NEVER
        for column, other in ((left, right), (right, left)):
            if column.kind == "name" and self._needs_caller(other):
                return self._for_users(Way(tested=frozenset({column.last_name}), linked=True))
        return self._opaque(Expr("op", "=", (left, right)))

    def _opaque(self, expr: Expr) -> Ways:
        if self._only_finds_own_account(expr):
            return self._for_users(EVERY_ROW)
        columns = self._row_columns(expr)
        if not self._needs_caller(expr):
            return frozenset({Way(tested=columns)}) if columns else _GATED
        return frozenset({Way(tested=columns, linked=bool(columns), gated=not columns)})

    def _for_users(self, way: Way) -> Ways:
        return _GATED if self.role == ANON else frozenset({way})

    def _only_finds_own_account(self, expr: Expr) -> bool:
        """`exists (select 1 from profiles where id = auth.uid())` holds for every user."""
        query = expr.query if expr.kind == "exists" else None
        if not query or len(query.sources) != 1 or not query.where.is_op("="):
            return False
        table = query.sources[0].table
        is_everyone = table and table.name in ("profiles", "users")
        asks = any(self._kind(side) == "identity" for side in query.where.args)
        return bool(is_everyone and asks and query.where.names() <= {"id", "user_id"})

    def _row_columns(self, expr: Expr) -> frozenset[str]:
        """The columns of the policy's own row, rather than of a table in a subquery."""
        aliases = {source.alias for query in expr.queries() for source in query.sources}
        inner = [self.catalog.relation(name) for name in expr.tables()]
        found = set()
        for name in (e for e in expr.walk() if e.kind == "name"):
            qualifier = name.value.rpartition(".")[0].rpartition(".")[2]
            is_inner = any(t is None or not t.columns or name.value in t.columns for t in inner)
            if qualifier not in aliases if qualifier else not is_inner:
                found.add(name.last_name)
        return frozenset(found)

    def _needs_caller(self, expr: Expr) -> bool:
        """A subquery counts too: the other table's own policies filter it by caller."""
        return expr is UNREADABLE or any(
            bool(e.query and e.query.sources)
            or (e.kind == "call" and e.value not in _NEUTRAL_CALLS)
            for e in expr.walk()
        )

    def _kind(self, expr: Expr) -> str:
        """Gives "identity" for the caller's id or email, and "role" for its database role."""
        expr = unwrapped(expr)
        if expr.kind == "call" and expr.value in (*_IDENTITY_CALLS, *_ROLE_CALLS):
            return "role" if expr.value in _ROLE_CALLS else "identity"
        if expr.is_op("->>") and _is_token(unwrapped(expr.args[0])):
            return _CLAIMS.get(expr.args[1].value, "")
        if expr.kind == "call" and expr.args:
            if expr.value == "current_setting":
                return _CLAIMS.get(expr.args[0].value.removeprefix("request.jwt.claim."), "")
            if expr.value in ("lower", "nullif"):
                return self._kind(expr.args[0])
        inlined = self._inlined(expr)
        return self._replace(depth=self.depth + 1)._kind(inlined) if inlined else ""

    def _inlined(self, call: Expr) -> Expr | None:
        """A call of a simple helper that reads no table, with its arguments put in."""
        if call.kind != "call" or self.depth >= _MAX_INLINING:
            return None
        overloads = self.catalog.overloads(call.called)
        function = next((f for f in overloads if len(f.parameters) == len(call.args)), None)
        result = result_of(function) if function else None
        if not function or not result or result.tables():
            return None
        return _substituted(result, dict(zip(function.parameters, call.args, strict=True)))


def _is_token(expr: Expr) -> bool:
    is_setting = expr.value == "current_setting" and "request.jwt.claims" in expr.strings()
    return expr.value == "auth.jwt" or is_setting


def _substituted(expr: Expr, values: dict[str, Expr]) -> Expr:
    if expr.kind == "name":
        return values.get(expr.last_name, expr)
    return expr._replace(args=tuple(_substituted(arg, values) for arg in expr.args))
