"""What each thing that a change removes means to the code on either side."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from checkyourself.database.migrations.release import Release, releases
from checkyourself.database.migrations.removals import Removal
from checkyourself.database.uses.dependents import obstacles
from checkyourself.database.uses.search import Search
from checkyourself.database.uses.use import Use
from checkyourself.project.change import Change

# Enough to show what there is to mend. A gate then finds the next.
_MAX_USES = 50


class Impact(NamedTuple):
    release: Release
    removal: Removal
    # The head's uses, and the places that may be.
    uses: tuple[Use, ...]
    doubts: tuple[Use, ...]
    # What makes the server refuse to drop it.
    obstacles: tuple[Use, ...]
    # One of the base's, which fails until the head replaces it.
    old_use: Use | None


_KNOWN: WeakKeyDictionary[Change, list[Impact]] = WeakKeyDictionary()


def impacts(change: Change) -> list[Impact]:
    if change not in _KNOWN:
        # Folders for variants of one database say the same thing again.
        once: dict[object, Impact] = {}
        for number, impact in enumerate(i for r in releases(change) for i in _impacts(r)):
            once.setdefault((impact.removal.label, impact.uses or number), impact)
        _KNOWN[change] = list(once.values())
    return _KNOWN[change]


def _impacts(release: Release) -> Iterator[Impact]:
    before, after = Search(release, False), Search(release, True)
    for removal in release.removals:
        found = [] if removal.is_back else list(islice(after.uses(removal), _MAX_USES))
        if release.rollout.doubt_about(removal.column or removal.table.name, since=removal.turn):
            # A later step may make it again.
            found = [use._replace(is_certain=False) for use in found]
        blocking = list(obstacles(release, removal))
        uses = tuple({use.location[:2]: use for use in found if use.is_certain}.values())
        doubts = [use for use in (*found, *blocking) if not use.is_certain]
        old_use = None
        if not uses and (removal.loses_data or not removal.is_back):
            old_use = next((use for use in before.uses(removal) if use.is_certain), None)
            doubts += () if removal.is_back else islice(after.loose_mentions(removal), 3)
        certain = tuple(use for use in blocking if use.is_certain)
        yield Impact(release, removal, uses, tuple(doubts), certain, old_use)
