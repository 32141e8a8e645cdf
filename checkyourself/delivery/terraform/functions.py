"""The Terraform functions and operators that firewall rules and policies are built with."""

import json
import operator
from collections.abc import Callable

from checkyourself.delivery.terraform.values import (
    Reference,
    Unknown,
    Value,
    all_of,
    any_of,
    as_text,
    field,
    is_true,
    items_of,
)


def call(name: str, arguments: list[Value]) -> Value:
    unsettled = [argument for argument in arguments if isinstance(argument, Unknown | Reference)]
    try:
        if name in _TOLERANT:
            return _TOLERANT[name](*arguments)
        if name in _STRICT and not unsettled:
            return _STRICT[name](*arguments)
    except (TypeError, ValueError, AttributeError, ZeroDivisionError):
        pass  # Terraform would refuse these arguments too.
    if name.startswith("cidr"):
        return Reference(name, "")  # A part of a network, so never the whole internet.
    if unsettled and name not in _COMPARISONS:
        return unsettled[0]
    return Unknown(unsettled[0][0] if unsettled else f"{name}()")


def _flatten(value: Value) -> list[Value]:
    return [leaf for v in value for leaf in _flatten(v)] if isinstance(value, list) else [value]


def _first(*values: Value) -> Value:
    return next((value for value in values if value not in (None, "", [])), None)


def _lookup(mapping: Value, key: Value, default: Value = None) -> Value:
    found = field(mapping, key)
    return default if found is None else found


def _format(template: str, *values: Value) -> str:
    pieces = template.replace("%d", "%s").replace("%v", "%s").split("%s")
    return "".join(p + as_text(v) for p, v in zip(pieces, (*values, ""), strict=True))


def _same(value: Value) -> Value:
    return value


# These give a useful answer even where an argument is not known.
_TOLERANT: dict[str, Callable[..., Value]] = {
    # A policy is judged as data, so encoding it changes nothing.
    **dict.fromkeys(("jsonencode", "tolist", "toset", "tomap", "distinct", "sort"), _same),
    **dict.fromkeys(("sensitive", "nonsensitive"), _same),
    "coalesce": _first,
    "coalescelist": _first,
    "try": lambda *values: next((value for value in values if value is not None), None),
    "concat": lambda *lists: [item for value in lists for item in items_of(value)],
    "setunion": lambda *lists: [item for value in lists for item in items_of(value)],
    "flatten": _flatten,
    "format": _format,
    "lookup": _lookup,
    "&&": lambda left, right: all_of(is_true(left), is_true(right)),
    "||": lambda left, right: any_of((is_true(left), is_true(right))),
}
_COMPARISONS: dict[str, Callable[..., Value]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!": lambda value: not is_true(value),
    "contains": operator.contains,
    "length": len,
}
_STRICT: dict[str, Callable[..., Value]] = {
    **_COMPARISONS,
    "+": lambda left, right: int(left) + int(right),
    "-": lambda left, right=None: -int(left) if right is None else int(left) - int(right),
    "compact": lambda values: [value for value in values if value],
    "element": lambda values, index: field(values, int(index) % len(values)),
    "jsondecode": lambda text: json.loads(text) if isinstance(text, str) else text,
    "keys": list,
    "values": lambda mapping: list(mapping.values()),
    "list": lambda *values: list(values),
    "lower": str.lower,
    "upper": str.upper,
    "trimspace": str.strip,
    "merge": lambda *maps: {key: v for mapping in maps for key, v in (mapping or {}).items()},
    "split": lambda separator, text: text.split(separator),
    "tonumber": int,
    "tostring": as_text,
    "tobool": is_true,
}
