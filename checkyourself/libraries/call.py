"""A call, as the library tables see it."""

from collections.abc import Callable
from typing import NamedTuple

from checkyourself.dataflow.effects import Act, Field, Site, Step
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Kind,
    Value,
    as_field,
    fields_of,
    primary,
)


class Call(NamedTuple):
    walk: Walk
    # A library's dotted name, such as "stripe.refunds.create", or a bare method's.
    name: str
    # Python's keywords come last, as one object.
    arguments: tuple[Value, ...]
    site: Site
    receiver: Value = UNKNOWN

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    def argument(self, position: int) -> Value:
        return self.arguments[position] if position < len(self.arguments) else NONE

    def option(self, *names: str) -> Value | None:
        """A keyword argument, or a field of an object that is passed."""
        for argument in map(primary, self.arguments):
            for name in names if argument.kind is Kind.OBJECT else ():
                if found := argument.field(name):
                    return found
        return None

    def fields(self, start: int = 0) -> tuple[Field, ...]:
        """All that is passed. A plain argument has the name "*"."""
        return tuple(field for value in self.arguments[start:] for field in fields_of(value))

    def record(self, act: Act, target: str = "", **values: Value) -> Step:
        fields = tuple(as_field(name, value) for name, value in values.items())
        return self.walk.record(act, target or self.method, self.site, (), fields)

    def apply(self, function: Value, *arguments: Value) -> Value:
        from checkyourself.dataflow import calls  # It imports every table.

        return calls.call(self.walk, function, arguments, self.site._replace(name=""))

    def perhaps(self, function: Value, *arguments: Value) -> Value:
        """Calls a function that may never run, so that what it proves holds only inside it."""
        walk = self.walk
        proofs, alive = walk.proofs, walk.alive
        value = self.apply(function, *arguments)
        walk.proofs, walk.alive = proofs, alive
        return value


# A pattern for dotted names, and what such a call does. None leaves it to the next that matches.
Meaning = tuple[str, Callable[[Call], Value | None]]
