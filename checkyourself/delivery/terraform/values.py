"""Terraform's values, and logic in which "cannot tell" is an answer."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple


class Unknown(NamedTuple):
    """A value that the repository does not settle, such as a variable with no default."""

    source: str


class Reference(NamedTuple):
    """An attribute of another resource: an id or an address, never a wildcard."""

    # With the module that holds it: "module.app.aws_s3_bucket.logs".
    address: str
    attribute: str


# Text, a number, a boolean, None, a list, a dict, an Unknown or a Reference.
Value = Any
Verdict = bool | Unknown


def all_of(*verdicts: Verdict) -> Verdict:
    if any(verdict is False for verdict in verdicts):
        return False
    return next((verdict for verdict in verdicts if verdict is not True), True)


def any_of(verdicts: Iterable[Verdict]) -> Verdict:
    return negated(all_of(*map(negated, verdicts)))


def negated(verdict: Verdict) -> Verdict:
    return verdict if isinstance(verdict, Unknown) else not verdict


def is_true(value: Value) -> Verdict:
    if isinstance(value, Reference):
        return Unknown(value.address)
    return value if isinstance(value, Unknown) else value is True or value == "true"


def items_of(value: Value) -> list[Value]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def has(value: Value, wanted: Collection[str]) -> Verdict:
    """Whether a value, or an item of a list, is one of these lower-case texts."""
    return any_of(
        item if isinstance(item, Unknown) else isinstance(item, str) and item.lower() in wanted
        for item in items_of(value)
    )


def field(value: Value, key: Value) -> Value:
    """An attribute or an element. One that is not there is null."""
    if isinstance(value, Unknown | Reference):
        return value
    if isinstance(key, Unknown | Reference):
        return Unknown(key[0])
    if isinstance(value, dict):
        return value.get(as_text(key))
    if isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
        return value[key]
    return None


def as_text(value: Value) -> str:
    """As a template shows it. What is not known stays as `${name}`, which equals no literal."""
    if isinstance(value, Unknown | Reference):
        return f"${{{value[0]}}}"
    if isinstance(value, str):
        return value
    import json

    return json.dumps(value)
