"""The state of one walk through code."""

from enum import Enum, auto
from typing import NamedTuple

from checkyourself.dataflow.effects import UNPROVEN, Act, Field, Proof, Proofs, Site, Step
from checkyourself.dataflow.values import Value, assuming, either
from checkyourself.languages.ir import Node
from checkyourself.project.facts import Project

MAX_STEPS = 600
# The statements and calls that one function, with all that is inlined in it, may take.
_FUEL = 20_000

Attached = tuple[tuple[str, Value], ...]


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


class Frame:
    """The variables of one call. Once the call returns they never change."""

    __slots__ = (
        "exits",
        "is_module",
        "last_calls",
        "leaves",
        "live",
        "name",
        "parent",
        "path",
        "variables",
    )

    def __init__(self, path: str, parent: "Frame | None" = None, is_module: bool = False) -> None:
        self.path = path
        self.parent = parent
        self.is_module = is_module
        self.live = True
        self.name = ""
        self.variables: dict[str, Value] = {}
        # The call whose result each variable holds, if it holds one.
        self.last_calls: dict[str, Node] = {}
        self.exits: list[tuple[Value, Proofs]] = []
        self.leaves: list[Path] = []


class Closure(NamedTuple):
    """A function or a class, and the call in which it was defined, if any."""

    site: Site
    frame: Frame | None = None


class Path(NamedTuple):
    """What one way through a function has established."""

    variables: dict[str, Value]
    proofs: Proofs


class Registration(NamedTuple):
    """A call that adds a route, middleware or another router to a router."""

    router: Value
    verb: str
    arguments: tuple[Value, ...]
    site: Site
    proofs: Proofs


class Walk:
    def __init__(self, project: Project, path: str, mode: Mode, depth: int = 0) -> None:
        self.project = project
        self.mode = mode
        self.depth = depth
        self.frame = Frame(path, is_module=True)
        self.proofs = UNPROVEN
        # Whether any path reaches this point.
        self.alive = True
        self.recovering = False
        self.authorised = False
        self.fuel = _FUEL
        self.partial = False
        self.trail: tuple[Site, ...] = ()
        self.steps: list[Step] = []
        self.registrations: list[Registration] = []
        # What middleware has put on the request, such as `user`.
        self.attached: Attached = ()

    @property
    def verified(self) -> bool:
        return self.mode in (Mode.VERIFIED, Mode.AUTHORISED) or Proof.CHECKED in self.proofs

    @property
    def standing(self) -> Mode:
        """The mode, raised by what has been established since the walk began."""
        if self.mode not in (Mode.OPEN, Mode.VERIFIED):
            return self.mode
        # What follows a doubtful check is read in full, to learn whether the doubt matters.
        doubtful = Proof.PLAUSIBLE in self.proofs and Proof.CHECKED not in self.proofs
        if self.mode is Mode.OPEN and (doubtful or Proof.OPTIONAL not in self.proofs):
            return Mode.OPEN
        trusted = self.authorised or Proof.SECRET in self.proofs
        return Mode.AUTHORISED if trusted else Mode.VERIFIED

    def site(self, node: Node, name: str = "") -> Site:
        return Site(self.frame.path, node.start, node.end, name)

    def prove(self, proofs: Proofs) -> None:
        self.proofs |= proofs

    def attach(self, name: str, value: Value) -> None:
        self.attached = tuple({**dict(self.attached), name: value}.items())

    def record(
        self,
        act: Act,
        target: str,
        site: Site,
        keys: tuple[Field, ...] = (),
        values: tuple[Field, ...] = (),
        privileged: bool = True,
    ) -> Step:
        step = Step(
            act, target, site, keys, values, privileged, self.proofs, self.trail, self.recovering
        )
        self.add(step)
        return step

    def add(self, step: Step) -> None:
        if not self.alive or self.mode is Mode.SETUP:
            return
        if len(self.steps) < MAX_STEPS or step.act is Act.NEXT:
            self.steps.append(step)
            self.authorised = self.authorised or step.authorises
        else:
            self.partial = True

    def revise(self, step: Step) -> None:
        """Replaces the latest step from the same site, as when a query gains a filter."""
        for index in range(len(self.steps) - 1, -1, -1):
            if (old := self.steps[index]).site == step.site:
                self.steps[index] = step._replace(proofs=old.proofs, trail=old.trail)
                self.authorised = self.authorised or step.authorises
                return

    def snapshot(self) -> Path | None:
        return Path(dict(self.frame.variables), self.proofs) if self.alive else None

    def suspend(self) -> Path | None:
        """As `snapshot`, for a path that will not be walked any further."""
        return Path(self.frame.variables, self.proofs) if self.alive else None

    def resume(self, *paths: Path | None) -> None:
        """Goes on from where these paths meet.

        A variable that differs between them remembers what each path had proven, so that a later
        `if (!user)` brings back the proof of the branch that set `user`.
        """
        living = [path for path in paths if path]
        self.alive = bool(living)
        if len(living) == 1:
            self.frame.variables, self.proofs = living[0]
        elif living:
            self.proofs = frozenset.intersection(*(path.proofs for path in living))
            self.frame.variables = _merge(living, self.proofs)


def _merge(paths: list[Path], common: Proofs) -> dict[str, Value]:
    merged = dict(paths[0].variables)
    differing = set()
    for path in paths[1:]:
        for name, value in path.variables.items():
            if merged.setdefault(name, value) is not value:
                differing.add(name)
    for name in differing:
        holders = (path for path in paths if name in path.variables)
        merged[name] = either(assuming(p.variables[name], p.proofs - common) for p in holders)
    return merged
