"""A request handler, as the rules see it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import UNGUARDED, Guard, GuardKind, Guards


class Handler(NamedTuple):
    framework: str
    # Empty if it answers any method, or is called by name.
    method: str
    # A URL path, or the name of an action, a procedure or a function.
    route: str
    site: Site
    effects: tuple[Effect, ...]
    # The guards of its middleware.
    admitted: Guards = UNGUARDED
    # The guards on any of its paths.
    anywhere: Guards = UNGUARDED
    # A reason for being open that it shares with other handlers.
    cause: str = ""
    # The path, start and end of each function that it runs.
    runs: frozenset[tuple[str, int, int]] = frozenset()

    @property
    def label(self) -> str:
        return f"{self.method} {self.route}".strip()

    def doing(self, *actions: Action) -> list[Effect]:
        return [effect for effect in self.effects if effect.action in actions]

    def enforced(self, before: Effect | None = None) -> Iterator[tuple[Guard, Effect]]:
        """The guards on any of its paths, each with the place that enforces it."""
        places = self.before(before, Action.ENFORCE) if before else self.doing(Action.ENFORCE)
        return (
            (guard, place)
            for place in places
            for guard in place.enforces.atoms
            if guard.kind is not GuardKind.DENIAL or guard.subject
        )

    def before(self, effect: Effect, *actions: Action) -> Iterator[Effect]:
        for earlier in self.effects:
            if earlier is effect:
                return
            if earlier.action in actions and (not earlier.case or earlier.case == effect.case):
                yield earlier
