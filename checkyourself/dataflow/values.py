"""Abstract values: what is known of a value, where it came from and what its truth implies."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from checkyourself.dataflow.effects import Effect, Refusal, Site
from checkyourself.dataflow.guards import UNGUARDED, Guards
from checkyourself.dataflow.taint import UNTAINTED, Source, Taints

# Stands in a text for each part that is not known.
HOLE = "\0"
# The name of a number that has a minus sign before it.
NEGATIVE = "-"

Values = tuple["Value", ...]
Fields = tuple[tuple[str, "Value"], ...]


class _Structural:
    """Equal by content. Values are the keys of summaries, so each is hashed once."""

    __slots__ = ("__dict__", "_hash")
    _hash: int

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            self._hash = hash((type(self), *self.__dict__.values()))
            return self._hash


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """As `dataclasses.replace`, at a fifth of the cost."""
        changed = object.__new__(type(value))
        changed.__dict__ = value.__dict__ | changes
        return changed


@dataclass(eq=False, kw_only=True)
class _Abstract(_Structural):
    """What every value carries. None is changed once it is made."""

    taints: Taints = UNTAINTED
    # The guards that hold if the value is truthy, and if it is falsy.
    if_true: Guards = UNGUARDED
    if_false: Guards = UNGUARDED
    # The guards that hold if this choice of an `Either` is the one.
    given: Guards = UNGUARDED
    # A test has ruled out that it is falsy.
    truthy: bool = False
    size: int = 1

    @property
    def constant(self) -> str | None:
        """The text of a string that is known in full."""
        return None

    def field(self, name: str) -> "Value | None":
        return None

    def comes_from(self, *sources: Source) -> bool:
        return any(taint.source in sources for taint in self.taints)


@dataclass(eq=False, kw_only=True)
class _Record(_Abstract):
    fields: Fields = ()

    def field(self, name: str) -> "Value | None":
        for key, value in self.fields:
            if key == name:
                return value
        return None


@dataclass(eq=False, slots=True)
class Scope:
    """The variables of one call. Once the call returns they never change."""

    parent: "Scope | None" = None
    live: bool = True
    variables: dict[str, "Value"] = dataclasses.field(default_factory=dict)


class Closure(NamedTuple):
    """A function or a class, and the call in which it was defined, if any."""

    site: Site
    scope: Scope | None = None


@dataclass(eq=False)
class Data(_Abstract):
    """Nothing is known of it but its taints, and perhaps the attribute that it was read from."""

    name: str = ""
    # A URL whose host is a request value.
    raw_start: bool = False


@dataclass(eq=False)
class Literal(_Abstract):
    """One of "true", "false" and "null", or a number."""

    text: str


@dataclass(eq=False)
class Text(_Abstract):
    text: str = ""
    # Its first part, or its host, is a request value.
    raw_start: bool = False

    @property
    def constant(self) -> str | None:
        return None if HOLE in self.text else self.text


@dataclass(eq=False)
class Pattern(_Abstract):
    """A regular expression."""

    text: str
    flags: str = ""


@dataclass(eq=False)
class Object(_Record):
    # The objects of unknown shape that were spread into it.
    spread: Values = ()
    # "keywords" for a call's keyword arguments, "form" for form data, "filter" for a query's.
    role: str = ""


@dataclass(eq=False)
class List(_Abstract):
    items: Values = ()
    # False if the items only stand for those that it may hold.
    exact: bool = True
    # It was added to. Code that collects errors turns the caller away by such a list.
    grown: bool = False


@dataclass(eq=False)
class Either(_Abstract):
    choices: Values


@dataclass(eq=False)
class Function(_Abstract):
    name: str
    closure: Closure
    # The object that a method is bound to, and the class that defines it.
    receiver: "Value | None" = None
    owner: Closure | None = None
    # "staticmethod", "property" or "cached_property".
    binding: str = ""
    # For what a decorator returned, the function whose signature it stands for.
    original: "Value | None" = None


@dataclass(eq=False)
class Wrapped(_Abstract):
    """A function inside a wrapper, a decorator or a library's adapter."""

    name: str
    function: "Value"
    # What else a library's wrapper was given.
    options: Values = ()
    # For a wrapper of the project's own, the function that it returned.
    outer: Function | None = None
    original: "Value | None" = None
    # The decorator or the call that put it there.
    site: Site | None = None


@dataclass(eq=False)
class Native(_Abstract):
    """A function that a framework hands to the project's code, such as a socket's `on`."""

    name: str
    # It is given the `Call`, and then the bound values.
    run: Callable[..., "Value"]
    bound: Values = ()


@dataclass(eq=False)
class Class(_Abstract):
    name: str
    closure: Closure


@dataclass(eq=False)
class Instance(_Record):
    name: str
    closure: Closure
    spread: Values = ()


@dataclass(eq=False)
class Super(_Abstract):
    """An object, seen from some way up its class's lineage."""

    receiver: Class | Instance
    skip: int


@dataclass(eq=False)
class Module(_Abstract):
    """A file of the project."""

    path: str


@dataclass(eq=False)
class External(_Abstract):
    """Something from outside the project, known by its access path: "stripe.refunds.create".

    The path of something that could not be resolved starts with "?".
    """

    name: str
    # The arguments of the last call on that path, and its place.
    arguments: Values = ()
    site: Site | None = None
    # The package that the path starts in. Empty for the runtime's own names.
    package: str = ""
    # Some call on the path was given one of the server's keys.
    has_key: bool = False


@dataclass(eq=False)
class Request(_Record):
    """The request, or a framework's context. Its fields may fix its route."""


@dataclass(eq=False)
class Input(_Abstract):
    """A part of the request, as it came."""

    path: str


@dataclass(eq=False)
class Session(_Abstract):
    """The verified caller, or an attribute of theirs."""

    name: str = ""


@dataclass(eq=False)
class Setting(_Abstract):
    """An environment variable."""

    name: str


@dataclass(eq=False)
class Rows(_Abstract):
    """A query and its result, or a column of that."""

    query: Effect
    column: str = ""
    # Its conditions so far end in an OR, which takes in any that follow.
    is_disjunctive: bool = False


@dataclass(eq=False)
class Reply(_Abstract):
    """The response that a handler writes to."""

    refusal: Refusal = Refusal.NONE


@dataclass(eq=False)
class Response(_Abstract):
    # A status code, "redirect", or "next" for one that lets the request on.
    status: str
    refusal: Refusal = Refusal.NONE


@dataclass(eq=False)
class Next(_Abstract):
    """The rest of a middleware chain or, with a name, a stand-in for some other function."""

    name: str = ""


@dataclass(eq=False)
class Router(_Record):
    """Its fields are the options that it was made with."""

    framework: str
    # Where it was made. The name there is "app", "part" or "parameter".
    site: Site
    # The calls that led there, and how many routers they had made before. A factory makes many.
    trail: tuple[Site, ...] = ()
    serial: int = 0

    @property
    def identity(self) -> tuple[Site, tuple[Site, ...], int]:
        return self.site, self.trail, self.serial

    @property
    def home(self) -> str:
        """The file whose code asked for it."""
        return (*self.trail, self.site)[0].path


@dataclass(eq=False)
class RouteBuilder(_Abstract):
    """A decorator or a builder that will register a handler."""

    router: Router
    verb: str
    arguments: Values
    site: Site


@dataclass(eq=False)
class Procedure(_Abstract):
    """A chain of middleware. Once it has a site it is finished, and ends in its handler."""

    framework: str
    layers: Values = ()
    input: "Value | None" = None
    site: Site | None = None
    # Where each of its middleware was added.
    sites: tuple[Site, ...] = ()
    # What it declares about itself, for its middleware to read.
    meta: Fields = ()


@dataclass(eq=False)
class Schema(_Record):
    # "text", "object", "typed", or "one of" and its choices.
    accepts: str


Value = (
    Data
    | Literal
    | Text
    | Pattern
    | Object
    | List
    | Either
    | Function
    | Wrapped
    | Native
    | Class
    | Instance
    | Super
    | Module
    | External
    | Request
    | Input
    | Session
    | Setting
    | Rows
    | Reply
    | Response
    | Next
    | Router
    | RouteBuilder
    | Procedure
    | Schema
)
CALLABLE = (Function, Wrapped, Procedure)

UNKNOWN = Data()
NONE = Literal("null")
TRUE = Literal("true")
FALSE = Literal("false")
REQUEST = Request()
REPLY = Reply()
NEXT = Next()
