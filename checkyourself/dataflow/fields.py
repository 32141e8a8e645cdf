"""From values to the fields of an effect."""

from checkyourself.dataflow.effects import Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.lattice import either
from checkyourself.dataflow.shapes import choices, fields_in, primary, written
from checkyourself.dataflow.values import (
    HOLE,
    NEGATIVE,
    Data,
    Either,
    External,
    Input,
    Instance,
    List,
    Literal,
    Object,
    Setting,
    Text,
    Value,
)

_LONGEST_OPTION = 40
_ENUMS = ("Status", "Role", "Plan", "Tier")


def as_field(name: str, value: Value) -> Field:
    if isinstance(value, Either):  # A choice that takes a secret to make is not any caller's.
        kept = [choice for choice in value.choices if not choice.given.has(GuardKind.SECRET)]
        value = value if len(kept) == len(value.choices) else either(kept)
    shown = primary(value)
    if isinstance(shown, List):
        listed = " ".join(_label(item) or HOLE for item in shown.items[:20])
        return Field(name, value.taints, listed)
    if isinstance(value, External) and (label := _label(value)):
        return Field(name, text=label)
    if isinstance(value, Text | Literal):
        return Field(name, value.taints, written(value), is_raw(value))
    sign = NEGATIVE if isinstance(value, Data) and value.name == NEGATIVE else ""
    return Field(name, value.taints, sign + HOLE, is_raw(value), _options(value))


def _options(value: Value) -> tuple[str, ...]:
    if not isinstance(value, Either):
        return ()
    free = (one for one in value.choices if one.given.kinds <= {GuardKind.SIGN_IN})
    labels = (one.text if isinstance(one, Literal) else _label(one) for one in free)
    return tuple(dict.fromkeys(label for label in labels if label and len(label) < _LONGEST_OPTION))


def _label(value: Value) -> str | None:
    """A constant, or the name of a member of a generated enum, such as `Role.ADMIN`."""
    if isinstance(value, External) and not value.taints and value.site is None:
        owner, _, member = value.name.rpartition(".")
        is_listed = owner.endswith(_ENUMS) and not owner.startswith("model.")
        return member if member.isupper() or is_listed else None
    return value.constant


def is_raw(value: Value) -> bool:
    return any(
        isinstance(choice, Input | Setting)
        or (isinstance(choice, Text | Data) and choice.raw_start)
        for choice in choices(value)
    )


def _lists_constants(value: Value) -> bool:
    return isinstance(value, List) and bool(value.items) and all(map(_label, value.items))


def fields_of(value: Value, depth: int = 5) -> list[Field]:
    """The leaves of an object, each under its own key. Anything else is one whole field."""
    found: list[Field] = []
    for choice in choices(value):
        if not isinstance(choice, Object | List | Instance) or not depth:
            found += [as_field("*", choice)] if choice.taints else []
            continue
        for item in choice.items if isinstance(choice, List) else choice.spread:
            found += fields_of(item, depth - 1)
        for key, part in fields_in(choice):
            if isinstance(primary(part), Object | List) and not _lists_constants(part):
                inner = fields_of(part, depth - 1)
                found += (
                    f._replace(name=key if f.name == "*" else f"{key}.{f.name}") for f in inner
                )
            else:
                found.append(as_field(key, part))
    return list(dict.fromkeys(found))
