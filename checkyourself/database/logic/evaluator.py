"""What an expression may come to, for one kind of stranger."""

from functools import lru_cache, reduce

from checkyourself.database.catalog import ANON, Catalog
from checkyourself.database.logic import queries
from checkyourself.database.logic.caller import caller_of
from checkyourself.database.logic.routines import Observer, Routines, TooLong
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.values import (
    NO,
    NO_ROWS,
    NULL,
    OPAQUE,
    YES,
    Atom,
    Logic,
    Truth,
    Value,
    certain,
    derived,
    merged,
    scalar,
    tested,
    within,
)
from checkyourself.database.logic.ways import ALWAYS, GATED, NEVER, Ways, all_of, any_of
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.respelling import QUANTIFIED
from checkyourself.database.sql.terms import UNREADABLE, Expr

_COMPARISONS = frozenset("= < > <= >= like ilike ~ ~* !~ !~* @> <@ && ? ?| ?&".split())
_TESTS = {"is true": 0, "is false": 1, "is unknown": 2}
_CONDITIONS = _COMPARISONS | {*_TESTS, "and", "or", "not", "<>", "in", "is null", "is same"}
# These give their argument back, near enough.
_TRANSPARENT = ("lower", "upper", "trim", "btrim", "text", "uuid")
# These give NULL for NULL.
_STRICT = frozenset(
    "length char_length split_part left right md5 crypt digest encode substring replace".split()
)
# These say nothing of the caller, and open nothing to one who knows a secret.
_NEUTRAL = _STRICT - {"md5", "crypt", "digest", "encode"} | frozenset(
    "now current_date current_timestamp storage.foldername storage.extension "
    "storage.filename".split()
)


@lru_cache(maxsize=4096)
def ways_through(catalog: Catalog, role: str, condition: str) -> Ways:
    """The rows for which a policy's condition is true."""
    if not condition:
        return NEVER
    try:
        truth = Evaluator(catalog, role).truth(expression(condition), Scope(catalog))
    except (TooLong, RecursionError):
        return GATED
    return frozenset(way._replace(assumes=frozenset(), lacking=False) for way in truth.true)


class Evaluator:
    """With no observer it judges a policy, and with one the body of a function."""

    def __init__(self, catalog: Catalog, role: str, observer: Observer | None = None) -> None:
        self.catalog = catalog
        self.caller = caller_of(catalog, role)
        self.logic = Logic(observer is None, role != ANON)
        self.routines = Routines(self, observer)

    def truth(self, expr: Expr, scope: Scope) -> Truth:
        if expr.kind == "exists" and expr.query:
            return queries.exists(self, expr.query, scope)
        if expr.is_op("between") and len(expr.args) == 3:
            subject, low, high = expr.args
            bounds = Expr("op", ">=", (subject, low)), Expr("op", "<=", (subject, high))
            return self.truth(Expr("op", "and", bounds), scope)
        if expr.kind != "op" or expr.value not in _CONDITIONS:
            return tested(self.value(expr, scope), self.logic.truth)
        truths = (self.truth(arg, scope) for arg in expr.args)
        match expr.value:
            case "and" | "or":
                return reduce(Truth.both if expr.value == "and" else Truth.either, truths)
            case "not":
                return next(truths).negated()
            case "<>":
                return self.truth(expr._replace(value="="), scope).negated()
            case "is null":
                return tested(self.value(expr.args[0], scope), self.logic.is_null)
            case "in":
                return self._among(
                    self.value(expr.args[0], scope), expr.args[0], expr.args[1], scope
                )
            case test if test in _TESTS:
                outcomes = list(next(truths))
                return Truth(outcomes.pop(_TESTS[test]), any_of(outcomes))
        return self.compared(expr.value, *(self.value(arg, scope) for arg in expr.args))

    def compared(self, op: str, left: Value, right: Value) -> Truth:
        def test(a: Atom, b: Atom) -> Truth:
            return self.logic.same(a, b) if op == "is same" else self.logic.compare(op, a, b)

        return tested(left, lambda a: tested(right, lambda b: test(a, b)))

    def _among(self, value: Value, subject: Expr, items: Expr, scope: Scope) -> Truth:
        items = items.args[0] if items[:2] == ("call", "array") and items.args else items
        if items.kind == "string":
            listed = (item.strip(' "') for item in items.value.strip("{}").split(","))
            items = Expr("list", args=tuple(Expr("string", item) for item in listed))
        if items.kind == "list":
            tests = (self.compared("=", value, self.value(item, scope)) for item in items.args)
            return reduce(Truth.either, tests, NO)
        if items.query and (truth := queries.among(self, value, subject, items.query, scope)):
            return truth

        def has(item: Atom) -> Truth:
            if item.kind == "const" and item.text.startswith("{"):
                return self._among(value, subject, Expr("string", item.text), scope)
            return NO if item == NO_ROWS else self.compared("=", value, certain(item))

        return tested(self.value(items, scope), has)

    def value(self, expr: Expr, scope: Scope) -> Value:
        self.routines.spend()
        match expr.kind:
            case "string" | "number" | "bool":
                return certain(Atom("const", expr.value))
            case "null":
                return certain(NULL)
            case "name":
                return scope.value_of(expr.value)
            case "query" if expr.query:
                return queries.search(self, expr.query, scope).first_column()
            case "case":
                return self._case(expr.args, scope)
            case "call":
                return self._call(expr, scope)
            case "exists":
                return self.truth(expr, scope).value
            case "op" if expr.value in _CONDITIONS:
                return self.truth(expr, scope).value
            case "op" if expr.value == "between" and len(expr.args) == 3:
                return self.truth(expr, scope).value
            case "op" if expr.value in ("->", "->>", "#>", "#>>") and expr.args[1].kind == "string":
                return self._member(expr, scope)
        if expr is UNREADABLE:
            return certain(OPAQUE)
        return self._computed(expr, scope, expr.kind == "op" and expr.value != QUANTIFIED)

    def _case(self, parts: tuple[Expr, ...], scope: Scope) -> Value:
        results, left = [], ALWAYS
        for test, result in zip(parts[::2], parts[1::2], strict=False):
            truth = self.truth(test, scope)
            results += within(self.value(result, scope), all_of(left, truth.true))
            left = all_of(left, truth.not_true)
        otherwise = self.value(parts[-1], scope) if len(parts) % 2 else certain(NULL)
        return scalar(merged(results + within(otherwise, left)))

    def _member(self, expr: Expr, scope: Scope) -> Value:
        key, results = expr.args[1].value.strip("{}").replace(",", "."), []
        for atom, ways in self.value(expr.args[0], scope).items():
            if atom.kind == "token":
                claim = self.caller.claim(f"{atom.text}.{key}".lstrip("."), self.logic.in_policy)
                results += within(claim, ways)
            else:
                results.append((NULL if atom.kind == "null" else derived(key, [atom]), ways))
        return merged(results)

    def _call(self, call: Expr, scope: Scope) -> Value:
        if answer := self.caller.answer(call, scope.as_owner, self.logic.in_policy):
            return answer
        if call.value == "coalesce":
            return self._coalesced(call.args, scope)
        if call.value == "nullif" and len(call.args) == 2:
            test = Expr("op", "=", call.args)
            return self._case((test, Expr("null"), call.args[0]), scope)
        if call.value in _TRANSPARENT and len(call.args) == 1:
            change = {"lower": str.lower, "upper": str.upper}.get(call.value, str)
            return merged(
                (
                    atom._replace(text=change(atom.text))
                    if atom.kind in ("const", "start")
                    else atom,
                    ways,
                )
                for atom, ways in self.value(call.args[0], scope).items()
            )
        functions = [
            f for f in self.catalog.overloads(call.called) if len(f.types) >= len(call.args)
        ]
        if functions:
            return self.routines.call(min(functions, key=lambda f: len(f.types)), call, scope)
        return self._computed(call, scope, call.value in _STRICT)

    def _coalesced(self, args: tuple[Expr, ...], scope: Scope) -> Value:
        results, left = [], ALWAYS
        for arg in args:
            value = self.value(arg, scope)
            results += within({a: ways for a, ways in value.items() if a.kind != "null"}, left)
            left = all_of(left, tested(value, self.logic.is_null).true)
        return merged([*results, (NULL, left)])

    def _computed(self, expr: Expr, scope: Scope, is_strict: bool) -> Value:
        """The result of an operator or a function that is not modelled."""
        values = [self.value(arg, scope) for arg in expr.args]
        result = derived(expr.value, [a for value in values for a in value if a.kind != "null"])
        is_unknown = self.logic.in_policy and expr.kind == "call" and expr.value not in _NEUTRAL
        if is_unknown or (not is_strict and result.kind != "secret" and scope.asks_caller(expr)):
            result = Atom("opaque", "", result.columns)
        if not is_strict:
            return certain(result)
        null, known = NEVER, ALWAYS
        for value in values:
            truth = tested(value, lambda atom: YES if atom.kind == "null" else NO)
            null, known = any_of((null, truth.true)), all_of(known, truth.false)
        return merged([(NULL, null), (result, known)])
