"""What an object, a list or a class holds under a key."""

from collections.abc import Iterator

from checkyourself.dataflow.backward.flows import Flows, Value
from checkyourself.languages.bindings import ANY
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named_within, value_set
from checkyourself.languages.shapes import ACCESSES, MEMBERS, fields_of, last_name, stored_in


def members_of(value: Value) -> Iterator[Value]:
    """A list is made of its items even where no key is read."""
    code, keys = value.code, value.keys
    inner = value._replace(keys=keys[1:])
    if code.op is Op.LIST:
        item = inner if keys and (keys[0] == ANY or keys[0].isdigit()) else value
        parts = code.parts
        if keys and keys[0].isdigit() and not code.text and Op.SPREAD not in [p.op for p in parts]:
            parts = parts[int(keys[0]) :][:1]
        yield from ((value if part.op is Op.SPREAD else item).at(part) for part in parts)
    elif keys and code.op is Op.OBJECT:
        yield from (inner.at(held) for key, held in fields_of(code) if keys[0] in (key, ANY))
        yield from (value.at(part) for part in code.parts if part.op is Op.SPREAD)
    elif keys:
        for name in named_within(code, keys[0]):
            is_member = name.op in MEMBERS or (name.parent and name.parent.parent == code)
            if is_member and (held := value_set(name)):
                yield inner.at(held)


def assigned_to(value: Value, use: Cursor, flows: Flows) -> Iterator[Value]:
    """What `use.key = ...` adds to the value of the variable that `use` names."""
    access = use.holder(*ACCESSES) if use.index == 0 else None
    held = stored_in(access) if access else None
    if held and (key := last_name(access)) and (key in flows.boxes or value.keys[:1] == (key,)):
        yield value.without(key).at(held)


def owner_of_receiver(receiver: Cursor) -> Cursor | None:
    """The class, or the object with methods, that `this` or `self` is."""
    for above in receiver.ancestors():
        if above.op is Op.CLASS:
            return above
        field = above.holder(Op.FIELD) if above.op is Op.FUNCTION else None
        if field and field.span == above.span:
            return field.parent
    return None
