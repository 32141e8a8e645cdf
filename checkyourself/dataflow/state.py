"""The interpreter's state, and the operations through which its parts reach each other."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.dataflow.guards import UNGUARDED, GuardKind, Guards, meet_all
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.values import (
    Class,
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
from checkyourself.project.facts import Project, fact

MAX_EFFECTS = 600
# The statements and calls that one function, with all that is inlined in it, may take.
_FUEL = 20_000

P = ParamSpec("P")
T = TypeVar("T")


class Mode(Enum):
    # Module-level code: functions given to a library are kept for later, not called.
    SETUP = auto()
    OPEN = auto()
    # The caller has passed a check, so only their own values can still do harm.
    VERIFIED = auto()
    # Their role, or their right to what they name, has been tested too.
    AUTHORISED = auto()
    # In a function that an error handler calls.
    RECOVERING = auto()


class Models(Protocol):
    """All that the interpreter asks about code outside the project. None means no opinion."""

    def imported(self, language: Language, specifier: str, name: str) -> Value: ...

    def global_name(self, program: "Program", path: str, name: str) -> Value: ...

    def member(self, interp: "Interpreter", value: Value, name: str) -> Value | None: ...

    def class_member(
        self, value: Class | Instance, name: str, declared: Value | None, bases: list[str]
    ) -> Value | None:
        """A member of one of the project's classes, to which a library's base gives a meaning."""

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

    def note_name(self, interp: "Interpreter", name: str, site: Site) -> None: ...

    def is_async(self, function: External) -> bool: ...


class Program(NamedTuple):
    """A project, with the models of what lies outside it and the interpreter that runs it."""

    project: Project
    models: Models
    interpreter: Callable[["Program", str, Mode], "Interpreter"]

    def start(self, path: str, mode: Mode = Mode.SETUP) -> "Interpreter":
        """A new interpreter, at the top level of a file."""
        return self.interpreter(self, path, mode)


def program_fact(
    function: Callable[Concatenate[Program, P], T],
) -> Callable[Concatenate[Program, P], T]:
    """As `fact`, for a function of a program."""
    run: Callable[..., T] = function

    @fact
    def of_project(project: Project, models: Models, interpreter: Any, *args: object) -> T:
        return run(Program(project, models, interpreter), *args)

    @functools.wraps(function)
    def remembered(program: Program, /, *args: P.args, **_: P.kwargs) -> T:
        return of_project(*program, *args)

    return remembered


class Frame:
    """One call that is under way, or a module's top level."""

    __slots__ = ("exits", "is_module", "language", "last_calls", "leaves", "name", "path", "scope")

    def __init__(self, path: str, parent: Scope | None = None, is_module: bool = False) -> None:
        self.path = path
        self.language = language_of(path)
        self.scope = Scope(parent)
        self.is_module = is_module
        self.name = ""
        # The call whose result each variable holds, if it holds one.
        self.last_calls: dict[str, Node] = {}
        self.exits: list[tuple[Value, Guards]] = []
        self.leaves: list[Path] = []


class Path(NamedTuple):
    """What one way through a function has established."""

    variables: dict[str, Value]
    guards: Guards


class Registration(NamedTuple):
    """A call that adds a route, middleware or another router to a router."""

    router: Router
    verb: str
    arguments: Values
    site: Site
    guards: Guards


class Interpreter(ABC):
    def __init__(self, program: Program, path: str, mode: Mode) -> None:
        self.program = program
        self.project = program.project
        self.models = program.models
        self.mode = mode
        self.depth = 0
        self.frame = Frame(path, is_module=True)
        self.guards = UNGUARDED
        # Whether any path reaches this point.
        self.alive = True
        self.recovering = False
        self.authorised = False
        self.fuel = _FUEL
        self.partial = False
        self.trail: tuple[Site, ...] = ()
        self.effects: list[Effect] = []
        self.registrations: list[Registration] = []
        # What middleware has put on the request, such as `user`.
        self.attached: Fields = ()

    @abstractmethod
    def evaluate(self, node: Node) -> Value:
        """Runs an expression or a statement. A block gives the value that it ends in."""

    @abstractmethod
    def call(self, callee: Value, arguments: Values, site: Site) -> Value: ...

    @abstractmethod
    def member(self, value: Value, name: str) -> Value: ...

    @property
    def variables(self) -> dict[str, Value]:
        return self.frame.scope.variables

    @property
    def verified(self) -> bool:
        return self.mode in (Mode.VERIFIED, Mode.AUTHORISED) or self.guards.checked

    @property
    def standing(self) -> Mode:
        """The mode, raised by what has been established since the interpreter began."""
        if self.mode not in (Mode.OPEN, Mode.VERIFIED):
            return self.mode
        # What follows a doubtful check is read in full, to learn whether the doubt matters.
        doubtful = self.guards.plausible and not self.guards.checked
        if self.mode is Mode.OPEN and (doubtful or not self.guards.attempted):
            return Mode.OPEN
        trusted = self.authorised or self.guards.has(GuardKind.SECRET)
        return Mode.AUTHORISED if trusted else Mode.VERIFIED

    def site(self, node: Node, name: str = "") -> Site:
        return Site(self.frame.path, node.start, node.end, name)

    def enforce(self, guards: Guards | None) -> None:
        if guards:
            self.guards = self.guards.plus(guards)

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
        if not self.alive or self.mode is Mode.SETUP:
            return
        if len(self.effects) < MAX_EFFECTS or effect.action is Action.NEXT:
            self.effects.append(effect)
            self.authorised = self.authorised or effect.authorises
        else:
            self.partial = True

    def revise(self, effect: Effect) -> None:
        """Replaces the latest effect from the same site, as when a query gains a filter."""
        for index in range(len(self.effects) - 1, -1, -1):
            if (old := self.effects[index]).site == effect.site:
                self.effects[index] = effect._replace(guards=old.guards, trail=old.trail)
                self.authorised = self.authorised or effect.authorises
                return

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
