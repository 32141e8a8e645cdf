"""Groups operands and operators by PostgreSQL's order of precedence."""

from collections import deque

from checkyourself.database.sql.terms import UNREADABLE, Expr

_POWER = {"or": 1, "and": 2, "not": 3, "is": 4, "+": 8, "-": 8, "*": 9, "/": 9, "%": 9, "::": 11}
_POWER |= {"isnull": 4, "notnull": 4, "at": 10}
_POWER |= dict.fromkeys(("=", "<>", "<", ">", "<=", ">="), 5)
_POWER |= dict.fromkeys(("in", "like", "ilike", "between", "similar"), 6)
_OTHER_POWER = 7


def grouped(items: deque[Expr | str]) -> Expr:
    return _climb(items, 0)


def _climb(items: deque[Expr | str], floor: int) -> Expr:
    left = items.popleft() if items else UNREADABLE
    if isinstance(left, str):
        left = _prefixed(left, _climb(items, _POWER["not"] if left == "not" else 10))
    while items and isinstance(word := items[0], str):
        negated = word == "not" and len(items) > 1
        power = _POWER.get(str(items[1]) if negated else word, _OTHER_POWER)
        if power <= floor:
            break
        if negated:
            items.popleft()
        left = _apply(left, str(items.popleft()), items, power)
        if negated:
            left = Expr("op", "not", (left,))
    return left


def _prefixed(operator: str, operand: Expr) -> Expr:
    if operator == "-" and operand.kind == "number":
        return Expr("number", f"-{operand.value}")
    return Expr("op" if operator in ("not", "all") else "other", operator, (operand,))


def _apply(left: Expr, operator: str, items: deque[Expr | str], power: int) -> Expr:
    if operator in ("isnull", "notnull"):
        items.extendleft(("null", "not") if operator == "notnull" else ("null",))
        operator = "is"
    if operator == "at":
        is_local = _take(items, "local") or not (_take(items, "time") and _take(items, "zone"))
        return Expr("other", "at", (left,) if is_local else (left, _climb(items, power)))
    if operator == "is":
        negated, test = _take(items, "not"), str(items.popleft()) if items else ""
        if test == "distinct" and _take(items, "from"):
            result, negated = Expr("op", "is same", (left, _climb(items, power))), not negated
        else:
            result = Expr("op", f"is {test}", (left,))
        return Expr("op", "not", (result,)) if negated else result
    if operator == "::":
        if items:
            items.popleft()
        return left
    if operator == "=" and (_take(items, "any") or _take(items, "some")):
        operator = "in"
    right = _climb(items, power)
    if operator == "between" and _take(items, "and"):
        return Expr("op", operator, (left, right, _climb(items, power)))
    if operator == "=" and right.kind == "call" and right.value == "any" and right.args:
        operator, right = "in", right.args[0]
    if operator == "<>" and right.value == "all" and right.kind != "string" and right.args:
        return Expr("op", "not", (Expr("op", "in", (left, right.args[0])),))
    if operator in ("and", "or", "||"):
        sides = (side.args if side.is_op(operator) else (side,) for side in (left, right))
        return Expr("op", operator, sum(sides, ()))
    return Expr("op", operator, (left, right))


def _take(items: deque[Expr | str], word: str) -> bool:
    return bool(items and items[0] == word and items.popleft())
