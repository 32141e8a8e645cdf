"""The interpreter's state, and the operations through which its parts reach each other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from checkyourself.dataflow.effects import ONLY_LOOKS, Action, Effect, Field, Opacity, Refusal, Site
from checkyourself.dataflow.guards import UNCONFIRMED, UNGUARDED, Guards, meet_all
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.shapes import derived, taints_of
from checkyourself.dataflow.taint import Source, Taints, taint
from checkyourself.dataflow.values import (
    Class,
    Data,
    External,
    Fields,
    Instance,
    Router,
    Scope,
    Value,
    Values,
    Wrapped,
)
from checkyourself.languages.ir import Node
from checkyourself.languages.language import Language
from checkyourself.languages.lowered import language_of
from checkyourself.project.facts import Project

# The statements and calls that one request, with all that it calls, may take.
_FUEL = 300_000

# A file, and where a function starts and ends in it.
Span = tuple[str, int, int]


class Mode(Enum):
    # Module-level code: functions given to a library are kept for later, not called.
    SETUP = auto()
    OPEN = auto()
    # In a function that is called once the caller has passed a check.
    VERIFIED = auto()
    # Only asking whether the code has any effect at all. The first one ends it.
    PROBE = auto()


class EffectError(Exception):
    """A probe has met an effect."""


class Models(Protocol):
    """All that the interpreter asks about code outside the project. None means no opinion."""

    def imported(self, language: Language, specifier: str, name: str) -> Value: ...

    def global_name(self, program: "Program", path: str, name: str) -> Value: ...

    def member(self, interp: "Interpreter", value: Value, name: str) -> Value | None: ...

    def class_member(
        self, value: Class | Instance, name: str, declared: Value | None, bases: list[str]
    ) -> Value | None:
        """A member of one of the project's classes, to which a library's base gives a meaning."""

    def table(self, program: "Program", store: Instance, name: str) -> Value | None:
        """A field of one of the project's objects that stands in for a database's table."""

    def index(self, value: External, keys: Values) -> Value | None: ...

    def assign(
        self, interp: "Interpreter", holder: Value, name: str, value: Value, site: Site
    ) -> None: ...

    def compare(self, left: Value, right: Value) -> Value | None:
        """A comparison that a library overloads, as an ORM does for its columns."""

    def intercept(self, interp: "Interpreter", arguments: Values, site: Site) -> Value | None:
        """A call that is known by its name alone, whoever defines it."""

    def call(self, interp: "Interpreter", callee: Value, arguments: Values, site: Site) -> Value:
        """A call of anything but the project's own functions and classes."""

    def method(
        self, interp: "Interpreter", holder: Value, name: str, arguments: Values, site: Site
    ) -> Value | None:
        """A method call. There is always an answer, unless the project's code may define it."""

    def instantiate(
        self, interp: "Interpreter", kind: Class, bases: list[str], arguments: Values, site: Site
    ) -> Value | None: ...

    def enter(self, interp: "Interpreter", wrapper: Wrapped, of_request: bool, site: Site) -> None:
        """Passes through a library's wrapper, on the way to the function inside."""

    def is_async(self, language: Language, function: External) -> bool: ...


class Program(NamedTuple):
    """A project, with the models of what lies outside it and the interpreter that runs it."""

    project: Project
    models: Models
    interpreter: Callable[["Program", str, Mode], "Interpreter"]

    def start(self, path: str, mode: Mode = Mode.SETUP) -> "Interpreter":
        """A new interpreter, at the top level of a file."""
        return self.interpreter(self, path, mode)


@dataclass
class Activation:
    """A call on an interpreter's stack. Two with the same identity are recursion."""

    span: Span
    identity: Hashable
    is_unrolled: bool = False


class Frame:
    """One call that is under way, or a module's top level."""

    def __init__(self, path: str, parent: Scope | None = None, is_module: bool = False) -> None:
        self.path = path
        self.language = language_of(path)
        self.scope = Scope(parent)
        self.is_module = is_module
        self.has_yielded = False
        # The names that it declares to belong to an outer scope.
        self.outer_names: set[str] = set()
        # The call whose result each variable holds, if it holds one.
        self.last_calls: dict[str, Node] = {}
        # The operands of the condition that is being evaluated, by their nodes.
        self.operands: dict[int, Value] = {}
        self.exits: list[Exit] = []
        # How each path that has left a branch ended.
        self.endings: list[Refusal] = []
        self.leaves: list[Path] = []


class Exit(NamedTuple):
    """One way in which a function returns."""

    value: Value
    guards: Guards
    replied: Refusal


class Path(NamedTuple):
    """What one way through a function has established."""

    variables: dict[str, Value]
    guards: Guards


# The verb of the registration that makes a router.
MAKE = "new"


class Registration(NamedTuple):
    """A call that adds a route, middleware or another router to a router."""

    router: Router
    verb: str
    arguments: Values
    site: Site
    guards: Guards
    # The calls that lead here, outermost first.
    trail: tuple[Site, ...] = ()


class Interpreter(ABC):
    def __init__(self, program: Program, path: str, mode: Mode) -> None:
        self.program = program
        self.project = program.project
        self.models = program.models
        self.mode = mode
        self.is_summary = False
        self.stack: list[Activation] = []
        self.entered: set[Span] = set()
        # How often a function was called while it was already under way.
        self.reentries = 0
        self.replayed: set[int] = set()
        # The functions that have led back into a call under way. They run inline from then on.
        self.cyclic: set[Span] = set()
        self.frame = Frame(path, is_module=True)
        self.guards = UNGUARDED
        # Whether any path reaches this point.
        self.alive = True
        self.recovering = False
        # The error status that this path has answered with, if any.
        self.refusal = Refusal.NONE
        # Whether any path has ended in an error.
        self.throws = False
        # How many branches have turned the caller away with 401 or 403, for whatever reason.
        self.denials = 0
        # The call whose result is about to be dropped.
        self.dropped: Span | None = None
        self.fuel = _FUEL
        self.trail: tuple[Site, ...] = ()
        self.effects: list[Effect] = []
        self.revisions: list[tuple[Effect, Effect]] = []
        self.registrations: list[Registration] = []
        # What middleware has put on the request, such as `user`.
        self.attached: Fields = ()
        # Is handed each call to run: its callee, its site, and a function that makes it.
        self.watcher: Callable[[Value, Site, Callable[[], Value]], Value] | None = None

    @abstractmethod
    def evaluate(self, node: Node) -> Value:
        """Runs an expression. A block gives the value that it ends in."""

    @abstractmethod
    def execute(self, node: Node) -> None:
        """Runs a statement, whose value is dropped."""

    @abstractmethod
    def call(self, callee: Value, arguments: Values, site: Site) -> Value: ...

    @abstractmethod
    def member(self, value: Value, name: str) -> Value: ...

    @property
    def variables(self) -> dict[str, Value]:
        return self.frame.scope.variables

    @property
    def verified(self) -> bool:
        return self.mode is Mode.VERIFIED or self.guards.checked

    def site(self, node: Node, name: str = "") -> Site:
        return Site(self.frame.path, node.start, node.end, name)

    def enforce(self, guards: Guards | None, site: Site | None = None) -> None:
        """Adds guards to this path. With a site, that is where they turn others away."""
        if guards and site:
            self.record_enforcement(guards.beyond(self.guards), site, Refusal.DENIED)
        if guards:
            self.guards = self.guards.plus(guards)

    def record_enforcement(
        self, guards: Guards, site: Site, refusal: Refusal, target: str = ""
    ) -> None:
        if guards:
            here = self.guards, self.trail, self.recovering
            effect = Effect(Action.ENFORCE, target, site, (), (), True, *here)
            self.add(effect._replace(enforces=guards, refusal=refusal))

    def refuse(self, refusal: Refusal) -> None:
        """Ends this path with an error."""
        self.refusal = max(self.refusal, refusal)
        self.alive, self.throws = False, True

    def attach(self, name: str, value: Value) -> None:
        self.attached = tuple({**dict(self.attached), name: value}.items())

    def record(
        self,
        action: Action,
        target: str,
        site: Site,
        keys: tuple[Field, ...] = (),
        values: tuple[Field, ...] = (),
        privileged: bool = True,
    ) -> Effect:
        effect = Effect(
            action, target, site, keys, values, privileged, self.guards, self.trail, self.recovering
        )
        self.add(effect)
        return effect

    def add(self, effect: Effect) -> None:
        if self.mode is Mode.PROBE:
            if effect.action not in ONLY_LOOKS:
                raise EffectError
        elif self.alive and self.mode is not Mode.SETUP:
            self.effects.append(effect)

    def record_opaque(self, why: Opacity, name: str, site: Site, taints: Taints) -> None:
        given = (Field("*", taints),) if taints else ()
        effect = Effect(Action.OPAQUE, name, site, (), given, True, self.guards, self.trail)
        self.add(effect._replace(recovering=self.recovering, opacity=why))

    def skip(self, why: Opacity, name: str, site: Site, given: Values = ()) -> Value:
        """Passes over some of the project's own code, which may be an effect or a check."""
        self.record_opaque(why, name, site, taints_of(given))
        if not self.verified:
            self.record(Action.GUARD, name, site)
            self.enforce(UNCONFIRMED, site)
        return Data(taints=derived(given) | taint(Source.OPAQUE, name))

    def revise(self, before: Effect, after: Effect) -> None:
        """Changes an earlier effect, as when a query gains a filter.

        It keeps the filters that it gained meanwhile, on another branch or through another
        variable. One that a summary did not make is revised by whoever replays the summary.
        """
        latest = None
        for index in range(len(self.effects) - 1, -1, -1):
            effect = self.effects[index]
            if effect.site == after.site and effect.action is after.action:
                latest = index if latest is None or effect.keys == before.keys else latest
                if effect.keys == before.keys:
                    break
        if latest is None:
            self.revisions += [(before, after)] * self.is_summary
            return
        old = self.effects[latest]
        gained = (key for key in old.keys if key not in before.keys and key not in after.keys)
        keys = (*gained, *after.keys)
        self.effects[latest] = after._replace(keys=keys, guards=old.guards, trail=old.trail)

    def snapshot(self) -> Path | None:
        return Path(dict(self.variables), self.guards) if self.alive else None

    def suspend(self) -> Path | None:
        """As `snapshot`, for a path that will not be followed any further."""
        return Path(self.variables, self.guards) if self.alive else None

    def resume(self, *paths: Path | None) -> None:
        """Goes on from where these paths meet.

        A variable that differs between them remembers each path's guards, so that a later
        `if (!user)` brings back those of the branch that set `user`.
        """
        living = [path for path in paths if path]
        self.alive = bool(living)
        if len(living) == 1:
            self.frame.scope.variables, self.guards = living[0]
        elif living:
            self.guards = meet_all(path.guards for path in living)
            self.frame.scope.variables = _merge(living, self.guards)


def _merge(paths: list[Path], common: Guards) -> dict[str, Value]:
    merged = dict(paths[0].variables)
    differing = set()
    for path in paths[1:]:
        for name, value in path.variables.items():
            if merged.setdefault(name, value) is not value:
                differing.add(name)
    for name in differing:
        holders = (path for path in paths if name in path.variables)
        merged[name] = either(assuming(p.variables[name], p.guards.beyond(common)) for p in holders)
    return merged
