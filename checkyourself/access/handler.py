"""A request handler, as the rules see it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import UNGUARDED, Guards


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

    @property
    def label(self) -> str:
        return f"{self.method} {self.route}".strip()

    def doing(self, *actions: Action) -> list[Effect]:
        return [effect for effect in self.effects if effect.action in actions]

    def before(self, effect: Effect, *actions: Action) -> Iterator[Effect]:
        for earlier in self.effects:
            if earlier is effect:
                return
            if earlier.action in actions and (not earlier.case or earlier.case == effect.case):
                yield earlier
