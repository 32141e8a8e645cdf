"""The access map: who may do what, and what a change does to that."""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.finding import Location


class Standing(StrEnum):
    """Whether strangers get in. The map lists them in this order."""

    OPEN = "open"
    UNCONFIRMED = "unconfirmed"
    GUARDED = "guarded"


class MappedGuard(NamedTuple):
    """One thing that a caller must pass. Of several `kinds`, any will do."""

    kinds: tuple[str, ...]
    # The roles, permissions or owner columns that it names.
    names: tuple[str, ...]
    # In plain words: "the role `ADMIN`".
    text: str
    # The code that enforces it.
    location: Location | None
    # False if only some paths pass it.
    always: bool = True


class MappedEffect(NamedTuple):
    action: str
    target: str
    location: Location
    # The columns that keep a query to the caller or their team.
    filters: tuple[str, ...] = ()
    # Why it could not be followed, if it is opaque.
    reason: str = ""
    # A shared check makes it for itself, as when it looks up the caller.
    routine: bool = False


class EntryPoint(NamedTuple):
    framework: str
    method: str
    route: str
    location: Location
    standing: Standing
    # Who may call it, in plain words: "anyone", "a signed-in user with the role `ADMIN`".
    callers: str
    guards: tuple[MappedGuard, ...]
    effects: tuple[MappedEffect, ...]

    @property
    def label(self) -> str:
        return f"{self.method} {self.route}".strip()


class TableRights(NamedTuple):
    """A table, view, bucket, collection or database function that browsers reach.

    Each right is a verb: "read", "insert", "update", "delete" or "call".
    """

    kind: str
    name: str
    location: Location | None
    standing: Standing
    # What someone who is signed out may do, what any user may do to any row, and what only a
    # row's owner, or a user who meets some other condition, may do.
    visitor: tuple[str, ...]
    user: tuple[str, ...]
    owner: tuple[str, ...]
    # What could not be told, if anything.
    doubt: str = ""


class AccessMap(NamedTuple):
    project: str
    prefix: str
    entry_points: tuple[EntryPoint, ...]
    tables: tuple[TableRights, ...]
    # What there is or must be and was not read, a sentence for each gap.
    gaps: tuple[str, ...] = ()


class MapPage(NamedTuple):
    """Part of a map. Entry points and then tables count as one list."""

    part: AccessMap
    whole: AccessMap
    # How many rows the filters keep, and where the next page of them starts.
    matching: int
    next_offset: int | None = None


class Shift(StrEnum):
    """What happened to an entry point or to a table. A summary lists them in this order."""

    OPENED = "opened"
    UNCONFIRMED = "unconfirmed"
    ADDED = "added"
    TIGHTENED = "tightened"
    REMOVED = "removed"


class AccessChange(NamedTuple):
    shift: Shift
    # An entry point's label, or a table's name.
    subject: str
    # The rest of its line, in plain words: "needs the role `ADMIN` now".
    detail: str
    # In the head. None for what is gone.
    location: Location | None
