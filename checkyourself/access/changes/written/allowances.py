"""How many requests a limiter's options let through."""

import math
from collections.abc import Mapping

from checkyourself.access.changes.written.terms import term_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.vocabulary.switches import RATE, is_allowance, is_penalty, is_period

# A limit is often tuned. One that grows by this much no longer stops guesses.
_FAR_MORE = 20
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def raised_far(old: Mapping[str, Cursor], new: Mapping[str, Cursor]) -> str | None:
    """Of options that stand together, the one that does most to let far more through."""
    periods = [key for key in {*old, *new} if _is_period(key)]
    if not all(key in old and key in new and _are_compared(old[key], new[key]) for key in periods):
        return None
    growth = {key: _growth(key, old[key], new[key]) for key in old if key in new}
    is_raised = math.prod(growth.values()) >= _FAR_MORE
    return max(growth, key=growth.__getitem__) if is_raised else None


def _is_period(key: str) -> bool:
    """The time in which requests are counted. By position, it follows their number."""
    return key == "1" or (is_period(key) and not is_penalty(key))


def _are_compared(old: Cursor, new: Cursor) -> bool:
    is_read = all(_number(side) or _rate(side) for side in (old, new))
    return is_read or term_of(old) == term_of(new)


def _growth(key: str, old: Cursor, new: Cursor) -> float:
    then, now = _rate(old), _rate(new)
    if then and now:
        return now / then
    if is_allowance(key) or _is_period(key) or key == "0":
        then, now = _number(old), _number(new)
    if not then or not now:
        return 1
    return then / now if _is_period(key) else now / then


def _rate(value: Cursor) -> float | None:
    found = RATE.fullmatch(value.text) if value.op is Op.TEXT else None
    return int(found[1]) / (int(found[2] or 1) or 1) / _SECONDS[found[3]] if found else None


def _number(value: Cursor, depth: int = 6) -> float | None:
    value = value_of(value)
    if value.node[:2] == (Op.NAME, "Infinity"):
        return math.inf
    if value.op is Op.LITERAL:
        digits = value.text.replace("_", "")
        return float(digits) if digits.isdecimal() else None
    if depth and value.op is Op.OR:  # A setting's default.
        return _number(value.part(1), depth - 1)
    if depth and value.node[:2] == (Op.ARITHMETIC, "*"):
        return math.prod(_number(part, depth - 1) or 0 for part in value.parts)
    return None
