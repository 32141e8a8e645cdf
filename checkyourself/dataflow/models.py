"""The types that a library's model is written in."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import Guards
from checkyourself.dataflow.shapes import arguments_of, data, is_keywords, primary, written
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import HOLE, NONE, UNKNOWN, Object, Value, Values
from checkyourself.languages.lowered import language_of
from checkyourself.project.regex import Regex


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

    def pick(self, selector: str) -> Value | None:
        """An argument by position or name, or a part of one: "0", "Key" or "0.Delete.Objects".

        "a|b" takes the first that is given. "receiver.0" is an argument of the call before.
        """
        for path in selector.split("|"):
            first, *rest = path.removeprefix("receiver.").split(".")
            given = arguments_of(self.receiver) if path.startswith("receiver.") else self.arguments
            if first.lstrip("-").isdigit():
                placed = [argument for argument in given if not is_keywords(argument)]
                found = placed[int(first)] if -len(placed) <= int(first) < len(placed) else None
            else:
                found = self._replace(arguments=given).option(first)
            for name in rest:
                found = found and primary(found).field(name)
            if found:
                return found
        return None

    def fields(self, start: int = 0) -> tuple[Field, ...]:
        """All that is passed. A plain argument has the name "*"."""
        return tuple(field for value in self.arguments[start:] for field in fields_of(value))

    def record(self, action: Action, target: str = "", **values: Value) -> Effect:
        fields = tuple(as_field(name, value) for name, value in values.items())
        return self.interp.record(action, target or self.method, self.site, (), fields)

    def store(
        self, action: Action, target: str, keys: Iterable[Field] = (), values: Iterable[Field] = ()
    ) -> Value:
        """Records an effect that carries its package's name, and gives its result."""
        here = self.interp.guards, self.interp.trail, self.interp.recovering
        effect = Effect(action, target, self.site, tuple(keys), tuple(values), True, *here)
        self.interp.add(effect := effect._replace(store=self.name.partition(".")[0]))
        return rows_of(effect) if action in QUERIES else data(Source.REMOTE)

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


# What a call does, and its result. None leaves the call to the next model that matches.
Meaning = Callable[[Call], Value | None]
# Access paths within a package, with spaces between them. See docs/adding-a-library.md.
# A model for receivers of no known package has a regular expression instead.
Paths = str | Regex[str]


@dataclass(frozen=True)
class Does:
    """A meaning as data: an effect, and the roles of the arguments, as `Call.pick` finds them."""

    action: Action
    # What names the table or the service, and what to call it if that is not known.
    target: str = ""
    named: str = "a table"
    # With spaces between them: "id=0" for one field, or "Key" for each field of an object.
    keys: str = ""
    values: str = ""

    def __call__(self, call: Call) -> Value:
        target = name_in(call.pick(self.target) if self.target else None) or self.named
        keys, values = _in_roles(call, self.keys), _in_roles(call, self.values)
        return call.store(self.action, target, keys, values)


def name_in(value: Value | None) -> str:
    """The name of a table or a bucket, or that of the setting which holds it."""
    if value is None:
        return ""
    settings = sorted(taint.name for taint in value.taints if taint.source is Source.SETTING)
    known = written(primary(value)).replace(HOLE, "").strip("-_").replace(".", "_")
    return known or "".join(settings[:1]).lower()


def _in_roles(call: Call, roles: str) -> tuple[Field, ...]:
    fields: list[Field] = []
    for role in roles.split():
        name, _, selector = role.rpartition("=")
        if value := call.pick(selector):
            fields += [as_field(name, value)] if name else fields_of(value)
    return tuple(fields)


class Model(NamedTuple):
    """What some calls mean. A test runs its example, and looks for what that `shows`."""

    paths: Paths
    meaning: Meaning
    example: str
    shows: str
    # It answers with a promise, so it checks nothing unless that is awaited.
    is_async: bool = False


class Attribute(NamedTuple):
    """What some attributes hold, given the last name of the path."""

    paths: Paths
    meaning: Callable[[str], Value]
    example: str
    shows: str


class Admits(Enum):
    """Whom middleware, a decorator or a wrapper lets through."""

    SIGNED_IN = auto()
    # Requests that carry a valid signature.
    SIGNED = auto()
    # Anyone who keeps within a rate limit.
    WITHIN_LIMIT = auto()
    # Anyone, whatever it is called. It may read the session, if there is one.
    ANYONE = auto()
    # Anyone, unless it is named like a check. Then it could not be told.
    ANYONE_UNLESS_NAMED = auto()


class Middleware(NamedTuple):
    """What a handler can count on behind some middleware, decorators or wrappers."""

    paths: Paths
    meaning: Admits
    example: str
    shows: str


class Library:
    """A package's models, of which the first that matches counts."""

    def __init__(self, setup: str, *models: Model | Attribute | Middleware) -> None:
        # The code that stands before each example.
        self.setup = setup
        self.models = models
