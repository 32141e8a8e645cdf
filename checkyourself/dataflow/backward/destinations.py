"""The opposite question: where a value goes."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.dataflow.backward.callers import handed_to, uses_of
from checkyourself.dataflow.backward.flows import Flows
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import call_of

_MAX_STEPS = 150


def next_steps(value: Cursor, flows: Flows) -> Iterator[Cursor]:
    """The expressions that have this value next: a variable's uses, a call, a parameter's uses."""
    holder = value.parent
    if holder is None:
        return
    if holder.op is Op.OR or (holder.op in (Op.CHOICE, Op.AND) and value.index):
        yield holder
    elif holder.op is Op.RETURN and (function := holder.around(Op.FUNCTION)):
        yield from filter(None, map(call_of, uses_of(function, flows)))
    else:
        yield from handed_to(value)


def destinations(start: Cursor, flows: Flows) -> Iterator[Cursor]:
    """Each expression that may have this value as a whole, itself first."""
    pending, seen = [start], {start}
    for value in islice(pending, _MAX_STEPS):
        yield value
        for step in islice(next_steps(value, flows), _MAX_STEPS):
            if step not in seen:
                seen.add(step)
                pending.append(step)
