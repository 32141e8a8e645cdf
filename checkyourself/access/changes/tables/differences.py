"""What a comparison of two sides' rights gives."""

from collections.abc import Iterable
from typing import NamedTuple

from checkyourself.access.changes.tables.gains import Fate
from checkyourself.model.access import TableRights
from checkyourself.model.finding import Location


class Subject(NamedTuple):
    # As in `TableRights`.
    kind: str
    name: str
    # What the database rules call it in their findings.
    place: str


class Widening(NamedTuple):
    """Someone may do something in the head that they could not in the base."""

    subject: Subject
    # "read", "insert", "update", "delete", or "write" for what an update may leave in a row.
    verb: str
    fate: Fate
    # `ANYONE`, `ANY_USER`, or empty for whoever meets the new condition.
    gainers: str
    # In plain words, what the base asked for and where. Empty if no client had the right.
    needed: str
    was: Location | None
    # The head's condition, and the statement that made the difference.
    needs: str
    at: Location
    # Why, if the rule itself is as it was: "row security is off".
    because: str = ""
    # The table that a view or a function reaches.
    through: str = ""
    # The tables that the new condition looks in.
    consults: frozenset[str] = frozenset()
    # Those who gain reach only some rows, or some fields.
    is_partial: bool = False


class Differences(NamedTuple):
    widenings: list[Widening]
    added: list[TableRights]
    # Those of the head that the base has too, by their place.
    kept: set[str]


def in_code(condition: str) -> str:
    text = " ".join(condition.split()).replace("`", "'")
    return f"`{text[:119]}…`" if len(text) > 120 else f"`{text}`"


def if_same(was: str, widenings: Iterable[Widening]) -> list[Widening]:
    """Against something that is gone. Rules that merely differ say nothing: unrelated ones do."""
    return [
        found._replace(fate=Fate.UNCONFIRMED, because=f"it may be `{was}` under a new name")
        for found in widenings
        if found.fate > (Fate.EXTENDED if found.gainers else Fate.UNCONFIRMED)
    ]
