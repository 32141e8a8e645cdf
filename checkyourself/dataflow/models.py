"""The types that a library's model is written in."""

from collections.abc import Callable
from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import Guards
from checkyourself.dataflow.shapes import primary
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import NONE, UNKNOWN, Object, Value, Values
from checkyourself.languages.lowered import language_of


class Call(NamedTuple):
    interp: Interpreter
    # A library's access path, such as "stripe.refunds.create", or a bare method's name.
    name: str
    # Keyword arguments come last, as one object.
    arguments: Values
    site: Site
    receiver: Value = UNKNOWN

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def ecosystem(self) -> str:
        return language_of(self.site.path).ecosystem

    def argument(self, position: int) -> Value:
        return self.arguments[position] if position < len(self.arguments) else NONE

    def option(self, *names: str) -> Value | None:
        """A keyword argument, or a field of an object that is passed."""
        for argument in map(primary, self.arguments):
            for name in names if isinstance(argument, Object) else ():
                if found := argument.field(name):
                    return found
        return None

    def fields(self, start: int = 0) -> tuple[Field, ...]:
        """All that is passed. A plain argument has the name "*"."""
        return tuple(field for value in self.arguments[start:] for field in fields_of(value))

    def record(self, action: Action, target: str = "", **values: Value) -> Effect:
        fields = tuple(as_field(name, value) for name, value in values.items())
        return self.interp.record(action, target or self.method, self.site, (), fields)

    def enforce(self, guards: Guards | None) -> None:
        """The call throws unless these hold."""
        self.interp.enforce(guards, self.site)

    def apply(self, function: Value, *arguments: Value) -> Value:
        return self.interp.call(function, arguments, self.site._replace(name=""))

    def perhaps(self, function: Value, *arguments: Value) -> Value:
        """Calls a function that may never run, so that its guards hold only inside it."""
        interp = self.interp
        before = interp.guards, interp.alive, interp.refusal
        value = self.apply(function, *arguments)
        interp.guards, interp.alive, interp.refusal = before
        return value


# A pattern for access paths, and what such a call does. None leaves it to the next that matches.
Model = tuple[str, Callable[[Call], Value | None]]
