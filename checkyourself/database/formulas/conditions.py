"""Turns SQL's conditions and values into formulas, for one client role."""

from collections.abc import Callable, Hashable, Iterable
from itertools import count, product
from typing import TypeVar

from checkyourself.database.catalog import ANON, Catalog, Function
from checkyourself.database.formulas import atoms, routines, searches
from checkyourself.database.formulas.scope import Renames, Scope, resolved
from checkyourself.database.formulas.ways import (
    ALWAYS,
    ANY_OUTCOME,
    FALSE,
    ME,
    NEVER,
    NOT_FALSE,
    NOT_TRUE,
    NULL,
    TRUE,
    UNKNOWN,
    Term,
    TooLarge,
    Ways,
    all_of,
    any_of,
    applied,
    connected,
    const,
    decided,
    flipped,
    none_of,
)
from checkyourself.database.sql.terms import UNREADABLE, Expr

K = TypeVar("K", bound=Hashable)
# Each thing that a value may be, and when.
Value = dict[Term, Ways]

_MAX_EVALUATIONS = 20_000
_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_TESTS = {"is true": TRUE, "is false": FALSE, "is unknown": UNKNOWN}
_CONDITIONS = (*_COMPARISONS, *_TESTS, "and", "or", "not", "in", "is null", "is same", "between")
_CLAIMS = {"auth.jwt": "", "auth.uid": "sub", "auth.user_id": "sub"}
_CLAIMS |= {"auth.email": "email", "auth.role": "role"}
_TRAITS = ("aal", "amr", "aud", "is_anonymous", "user_metadata", "phone", "session_id")
# These say nothing of the caller.
_BUILT_IN = frozenset(
    "lower upper trim btrim length char_length split_part left right substring replace concat abs "
    "now current_date current_timestamp date_trunc extract array_length cardinality greatest least "
    "starts_with position jsonb_typeof storage.foldername storage.extension storage.filename "
    "sum min max avg unnest round string_to_array".split()
)


class Translator:
    def __init__(
        self, catalog: Catalog, role: str, renames: Renames, fixed: dict[Term, Term] | None = None
    ) -> None:
        """`fixed` gives some columns a value."""
        self.catalog, self.role, self.renames, self.fixed = catalog, role, renames, fixed or {}
        self.numbers = count(1)
        # Whether a subquery finds only the rows that its tables' own policies show.
        self.applies_row_security = True
        # The rows that a scalar subquery found, so that each use of its result means the same.
        self.found: dict[Hashable, int] = {}
        self.not_null: set[Term] = set()
        self.domains: dict[Term, frozenset[str]] = {}
        self._fuel = _MAX_EVALUATIONS

    def spend(self) -> None:
        self._fuel -= 1
        if self._fuel < 0:
            raise TooLarge

    def when(self, expr: Expr, scope: Scope, outcomes: int) -> Ways:
        """The ways in which a condition has one of these outcomes."""
        self.spend()
        if outcomes == UNKNOWN:
            return all_of(self.when(expr, scope, side) for side in (NOT_TRUE, NOT_FALSE))
        if outcomes == TRUE | FALSE:
            return any_of(self.when(expr, scope, side) for side in (TRUE, FALSE))
        expr, scope = resolved(expr, scope)
        if expr.kind == "exists" and expr.query:
            return _either(searches.exists(self, expr.query, scope), outcomes)
        if expr.kind == "op" and expr.value in _CONDITIONS:
            return self._condition(expr, scope, outcomes)
        found = self._inlined(expr, scope, lambda e, at: {True: self.when(e, at, outcomes)})
        if found is not None:
            return found.get(True, NEVER)
        return self._tested([expr], scope, lambda term: atoms.truth(term, outcomes))

    def _condition(self, expr: Expr, scope: Scope, outcomes: int) -> Ways:
        name, args = expr.value, expr.args
        if name in ("and", "or"):
            return connected(name == "and", outcomes, (self.when(a, scope, outcomes) for a in args))
        if name == "not":
            return self.when(args[0], scope, flipped(outcomes))
        if name in _TESTS:
            wanted = _TESTS[name] if outcomes & TRUE else ANY_OUTCOME ^ _TESTS[name]
            return self.when(args[0], scope, wanted)
        if name == "is null":
            return self._tested(args, scope, lambda term: self._is_null(term, outcomes))
        if name == "in":
            return self._among(args[0], scope, args[1], scope, outcomes)
        if name == "between" and len(args) == 3:
            bounds = Expr("op", ">=", args[:2]), Expr("op", "<=", args[::2])
            return self.when(Expr("op", "and", bounds), scope, outcomes)
        if name == "is same":
            return self._tested(args, scope, lambda a, b: self._same(a, b, outcomes))
        for flag, other in (args, args[::-1]) if name in ("=", "<>") else ():
            if flag.kind == "bool":
                is_plain = (flag.value == "true") == (name == "=")
                return self.when(other, scope, outcomes if is_plain else flipped(outcomes))
        return self._tested(args, scope, lambda a, b: self.compared(name, a, b, outcomes))

    def compared(self, operator: str, left: Term, right: Term, outcomes: int) -> Ways:
        if all(self._is_null(side, TRUE) == NEVER for side in (left, right)):
            outcomes &= ~UNKNOWN
        return atoms.compared(operator, left, right, outcomes)

    def _is_null(self, term: Term, outcomes: int) -> Ways:
        return decided(FALSE, outcomes) if term in self.not_null else atoms.is_null(term, outcomes)

    def _same(self, left: Term, right: Term, outcomes: int) -> Ways:
        if outcomes & TRUE:
            both_null = all_of(self._is_null(side, TRUE) for side in (left, right))
            return self.compared("=", left, right, TRUE) | both_null
        one_set = any_of(self._is_null(side, FALSE) for side in (left, right))
        return all_of((self.compared("=", left, right, NOT_TRUE), one_set))

    def _tested(self, args: Iterable[Expr], scope: Scope, test: Callable[..., Ways]) -> Ways:
        cases = product(*(self.value(arg, scope).items() for arg in args))
        return any_of(all_of((test(*(t for t, _ in c)), *(w for _, w in c))) for c in cases)

    def _among(self, subject: Expr, outer: Scope, items: Expr, scope: Scope, outcomes: int) -> Ways:
        items, scope = resolved(items, scope)
        if items[:2] == ("call", "array") and items.args:
            items = items.args[0]
        if items.kind == "string":
            listed = filter(None, (item.strip(' "') for item in items.value.strip("{}").split(",")))
            items = Expr("list", args=tuple(Expr("string", item) for item in listed))
        found = self._inlined(
            items, scope, lambda e, at: {True: self._among(subject, outer, e, at, outcomes)}
        )
        if found is not None:
            return found.get(True, NEVER)
        return self._tested([subject], outer, lambda term: self._has(items, scope, term, outcomes))

    def _has(self, items: Expr, scope: Scope, term: Term, outcomes: int) -> Ways:
        if items.kind == "list":
            if term in self.domains and self.domains[term] <= items.strings():
                return self.compared("=", term, term, outcomes) if outcomes != FALSE else NEVER
            tests = (
                self._tested([item], scope, lambda t: self.compared("=", term, t, outcomes))
                for item in items.args
            )
            return connected(False, outcomes, tests)
        if items.query and (members := searches.members(self, items.query, scope)) is not None:
            equal = (all_of((w, self.compared("=", term, t, TRUE))) for t, w in members.items())
            return self._in_rows(term, any_of(equal), any_of(members.values()), outcomes)
        return self._tested([items], scope, lambda t: atoms.compared("in", term, t, outcomes))

    def _in_rows(self, term: Term, equal: Ways, present: Ways, outcomes: int) -> Ways:
        """NULL IN (rows) is NULL, or false if there are none."""
        if outcomes == NOT_FALSE:
            return equal | all_of((self._is_null(term, TRUE), present))
        if outcomes == FALSE and (is_set := self._is_null(term, FALSE)) != ALWAYS:
            return all_of((none_of(equal), is_set | none_of(present)))
        return _either(equal, outcomes)

    def _inlined(
        self, expr: Expr, scope: Scope, use: Callable[[Expr, Scope], dict[K, Ways]]
    ) -> dict[K, Ways] | None:
        """What comes of each thing that a CASE or a function may give. None for anything else."""
        args = expr.args
        if expr[:2] == ("call", "coalesce") and len(args) > 1:
            rest = expr._replace(args=args[1:]) if len(args) > 2 else args[1]
            if rest.kind == "bool":
                test = "is true" if rest.value == "false" else "is false"
                plain = Expr("op", test, args[:1])
                return use(plain if rest.value == "false" else Expr("op", "not", (plain,)), scope)
            args = Expr("op", "is null", args[:1]), rest, args[0]
        elif expr[:2] == ("call", "nullif") and len(args) == 2:
            args = Expr("op", "=", args), Expr("null"), args[0]
        elif expr.kind != "case":
            function = self.function_of(expr)
            return routines.result(self, function, expr, scope, use) if function else None
        if len(args) < 2:
            return use(args[0] if args else Expr("null"), scope)
        rest = Expr("case", args=args[2:]) if len(args) > 3 else (*args, Expr("null"))[2]
        return routines.choice(
            self, args[0], scope, lambda: use(args[1], scope), lambda: use(rest, scope)
        )

    def function_of(self, call: Expr) -> Function | None:
        if call.kind != "call" or call.value in _CLAIMS:
            return None
        fitting = (f for f in self.catalog.overloads(call.called) if len(f.types) >= len(call.args))
        return min(fitting, key=lambda function: len(function.types), default=None)

    def value(self, expr: Expr, scope: Scope) -> Value:
        self.spend()
        expr, scope = resolved(expr, scope)
        if expr.kind in ("string", "number", "bool", "null"):
            return {NULL if expr.kind == "null" else const(expr.value): ALWAYS}
        if expr.kind == "name":
            return {searches.named(self, expr.value, scope): ALWAYS}
        if expr.kind == "query" and expr.query:
            return searches.scalar(self, expr.query, scope)
        if expr.kind == "exists" or (expr.kind == "op" and expr.value in _CONDITIONS):
            truths = {const("true"): TRUE, const("false"): FALSE, NULL: UNKNOWN}
            return {term: self.when(expr, scope, outcome) for term, outcome in truths.items()}
        if (found := self._inlined(expr, scope, self.value)) is not None:
            return found
        value: Value = {}
        for case in product(*(self.value(arg, scope).items() for arg in expr.args)):
            term = self._computed(expr, tuple(term for term, _ in case), scope)
            value[term] = any_of((value.get(term, NEVER), all_of(ways for _, ways in case)))
        return value

    def _computed(self, expr: Expr, args: tuple[Term, ...], scope: Scope) -> Term:
        name, first = expr.value, args[0] if args else NULL
        if expr.kind == "call" and (answer := self._about_caller(name, first.text, scope)):
            return answer
        if name in ("->", "->>", "#>", "#>>") and first.kind in ("claim", "trait"):
            key = args[1].text.strip("{}").replace(",", ".")
            return self._claim(f"{first.text}.{key}".lstrip("."))
        if name in ("text", "uuid") and len(args) == 1:
            return first
        if name in ("lower", "upper") and first.kind == "const":
            return const(getattr(first.text, name)())
        if function := self.function_of(expr):
            return Term("unknown", routines.digest(self.catalog, function), args)
        if expr is UNREADABLE or (expr.kind == "call" and name not in _BUILT_IN):
            return Term("unknown", name, args)
        is_strict = expr.kind in ("op", "call") and name not in ("concat", "greatest", "least")
        return NULL if is_strict and NULL in args else applied(name.replace(">>", ">"), *args)

    def _about_caller(self, call: str, argument: str, scope: Scope) -> Term | None:
        setting = argument if call == "current_setting" else ""
        if call in _CLAIMS:
            return self._claim(_CLAIMS[call])
        if setting == "request.jwt.claims" or setting.startswith("request.jwt.claim."):
            return self._claim(setting.partition("claim.")[2])
        if call in ("current_user", "current_role", "user") or setting == "role":
            return const("postgres" if scope.as_owner and not setting else self.role)
        return const("authenticator") if call == "session_user" else None

    def _claim(self, path: str) -> Term:
        if path == "role":
            return const(self.role)
        if path and self.role == ANON:
            return NULL
        if path in ("sub", "email"):
            return ME if path == "sub" else Term("me", path)
        return Term("trait" if path.partition(".")[0] in _TRAITS else "claim", path)


def _either(ways: Ways, outcomes: int) -> Ways:
    """For a test that is never NULL."""
    return ways if outcomes & TRUE else none_of(ways)
