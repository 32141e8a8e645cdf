"""Whether code runs in production, judged by what the tests around it give there."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice

from checkyourself.frameworks.flows import uses_of, variable_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import (
    Condition,
    argument,
    called_name,
    conditions_of,
    is_literal,
    last_name,
    literal_of,
    receiver_of,
    returns_of,
)
from checkyourself.vocabulary import environment as words

_MAX_DEPTH = 8
_MAX_USES = 10
_SEARCHES = frozenset("includes startsWith endsWith startswith endswith has".split())
_CONVERSIONS = frozenset("Boolean bool lower upper strip trim toLowerCase toUpperCase".split())


class Truth(Enum):
    """What a test gives in production."""

    TRUE = auto()
    FALSE = auto()
    # It asks about the environment, and the answer cannot be told.
    VARIES = auto()
    UNRELATED = auto()


_OPPOSITE = {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}


def is_behind_development_test(code: Cursor) -> bool:
    """Whether a test of the environment keeps production from it."""
    return any(map(keeps_production_out, conditions_of(code)))


def runs_only_in_development(code: Cursor, depth: int = 0) -> bool:
    """The same, or it is in a helper whose every use is."""
    if is_behind_development_test(code):
        return True
    function = code.around(Op.FUNCTION)
    if function is None or depth == _MAX_DEPTH // 2:
        return False
    if not variable_of(function):
        return runs_only_in_development(function, depth + 1)
    uses = (use for use in islice(uses_of(function), 1, _MAX_USES) if use.parent)
    first = next(uses, None)
    return first is not None and all(
        runs_only_in_development(use, depth + 1) for group in ([first], uses) for use in group
    )


def in_production(test: Cursor, depth: int = 0) -> Truth:
    if depth > _MAX_DEPTH:
        return Truth.UNRELATED
    if test.op is Op.NOT:
        return _negated(in_production(test.part(0), depth))
    if test.op in (Op.AND, Op.OR):
        decisive = Truth.FALSE if test.op is Op.AND else Truth.TRUE
        return _joined([in_production(part, depth) for part in test.parts], decisive)
    if test.op is Op.COMPARE and test.text in ("==", "in"):
        return _compared(test.part(0), test.part(1), depth)
    if test.op is Op.CALL:
        return _called(test, depth)
    value = value_of(test)
    if is_literal(value, "true", "false"):
        # A switch that is left on, as `const DEMO_MODE = true`, is no test of the environment.
        if value.parent and value.parent.node[:2] == (Op.DECLARE, ""):
            return Truth.TRUE if value.text == "true" else Truth.FALSE
    elif value != test and (truth := in_production(value, depth + 1)) is not Truth.UNRELATED:
        return truth
    return _switch(last_name(test))


def keeps_production_out(condition: Condition) -> bool:
    truth = in_production(condition.test)
    if truth is Truth.VARIES:
        return condition.encloses
    return truth is (Truth.FALSE if condition.outcome else Truth.TRUE)


def is_opt_in(code: Cursor) -> bool:
    """It runs only where an operator turns on a setting that is off by default."""
    return any(one.outcome and one.encloses and _is_off(one.test) for one in conditions_of(code))


def _is_off(test: Cursor, depth: int = 0) -> bool:
    test = value_of(test)
    if test.op in (Op.AND, Op.OR) and depth < _MAX_DEPTH:
        sides = [_is_off(part, depth + 1) for part in test.parts]
        return any(sides) if test.op is Op.AND else all(sides)
    default = argument(test, 1) if test.op is Op.CALL else None
    return default is not None and is_literal(default, "false") and setting_name(test).isupper()


def _negated(truth: Truth) -> Truth:
    return _OPPOSITE.get(truth, truth)


def _joined(truths: list[Truth], decisive: Truth) -> Truth:
    order = (decisive, Truth.VARIES, Truth.UNRELATED)
    return next((truth for truth in order if truth in truths), _negated(decisive))


def _switch(name: str) -> Truth:
    if words.is_production_switch(name):
        return Truth.TRUE
    return Truth.FALSE if words.is_development_switch(name) else Truth.UNRELATED


def _called(call: Cursor, depth: int) -> Truth:
    name, receiver, first = called_name(call), receiver_of(call), argument(call, 0)
    if receiver and first and name in _SEARCHES:
        return _compared(receiver, first, depth)
    if name in _CONVERSIONS and (inner := receiver or first):
        return in_production(inner, depth)
    function = value_of(call.part(0))
    if function.op is Op.FUNCTION:
        results = returns_of(function)
        return in_production(results[0], depth + 1) if len(results) == 1 else Truth.UNRELATED
    return _switch(setting_name(call))


def _compared(left: Cursor, right: Cursor, depth: int) -> Truth:
    for variable, constant in ((left, right), (right, left)):
        if values := _constants(constant):
            truths = [_equals(variable, value, depth) for value in values]
            if (truth := _joined(truths, Truth.TRUE)) is not Truth.UNRELATED:
                return truth
    return Truth.UNRELATED


def _equals(variable: Cursor, value: str, depth: int) -> Truth:
    if value.lower() in ("true", "1", "yes", "on"):
        return in_production(variable, depth + 1)
    if value.lower() in ("false", "0", "no", "off"):
        return _negated(in_production(variable, depth + 1))
    names = {setting_name(variable), setting_name(value_of(variable))}
    is_environment = any(map(words.is_environment_name, names))
    if is_environment or any(words.may_name_environment(name) or name.isupper() for name in names):
        if words.is_production_value(value):
            return Truth.TRUE
        if words.is_development_value(value):
            return Truth.FALSE
    return Truth.VARIES if is_environment else Truth.UNRELATED


def _constants(code: Cursor) -> list[str]:
    """The fixed value or values that something is compared with. An enum's is its name."""
    value = value_of(code)
    items: Iterable[Cursor] = value.parts if value.op is Op.LIST else [value]
    texts = (
        item.text if item.op is Op.LITERAL else literal_of(item) or _member(item) for item in items
    )
    return [text for text in texts if text and text != "null"]


def _member(code: Cursor) -> str:
    is_enum = code.op is Op.MEMBER and code.part(0).text[:1].isupper()
    return code.text if is_enum else ""


def setting_name(code: Cursor) -> str:
    """Gives "MODE" for `env.MODE`, `getenv("MODE", "dev").lower()` and `env.MODE || "dev"`."""
    if code.op is Op.OR:
        return setting_name(code.part(0))
    if code.op is not Op.CALL:
        return last_name(code)
    receiver, first = receiver_of(code), argument(code, 0)
    if receiver and called_name(code) in _CONVERSIONS:
        return setting_name(receiver)
    key = literal_of(first) or ""
    return key if key.isupper() else "" if first else called_name(code)
