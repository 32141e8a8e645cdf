"""The queries that a shared check makes for itself, such as looking up the caller's account.

They come with every entry point that passes the check, and say nothing of what that one is for.
"""

from collections.abc import Iterable, Iterator

from checkyourself.access.protections import Protections
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.taint import CONTROLLED

# Where the ways to a check and to an effect part: two sites in one function.
Fork = tuple[Site, Site]
_FEWEST_USERS = 3


class Routine:
    def __init__(self, entries: Iterable[Protections]) -> None:
        self._users: dict[Fork, set[Site]] = {}
        for entry in entries:
            for _, fork in _forks(entry):
                self._users.setdefault(fork, set()).add(entry.handler.site)

    def of(self, entry: Protections) -> set[Effect]:
        return {e for e, fork in _forks(entry) if len(self._users[fork]) >= _FEWEST_USERS}


def _forks(entry: Protections) -> Iterator[tuple[Effect, Fork]]:
    ways: dict[tuple[Site, ...], Site] = {}
    for check in entry.handler.doing(Action.ENFORCE, Action.GUARD):
        steps = (*check.trail, check.site)
        for depth in range(1, len(steps)):
            ways.setdefault(steps[:depth], steps[depth])
    for effect in entry.handler.doing(Action.READ, Action.INSERT, Action.UPDATE, Action.OPAQUE):
        if (
            entry.is_shown(effect)
            if effect.action is Action.READ
            else effect.tainted_by(*CONTROLLED)
        ):
            continue
        steps = (*effect.trail, effect.site)
        for depth in range(1, len(steps)):
            if way := ways.get(steps[:depth]):
                yield effect, (way, steps[depth])
