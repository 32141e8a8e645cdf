"""A query that the app makes."""

from typing import NamedTuple

from checkyourself.model.finding import Location

# Stands for every column, or for a table whose name is computed.
ANY = "*"


class Known(NamedTuple):
    """What is known of a value. `kind` is me, const, null, mine or other.

    "me" is the caller's id, or a path in a folder of that name. "mine" is other text that holds it.
    """

    kind: str
    text: str = ""


ME, MINE, NULL, OTHER = Known("me"), Known("mine"), Known("null"), Known("other")
Columns = tuple[tuple[str, Known], ...]


class Query(NamedTuple):
    location: Location
    # "table", "function" or "bucket", and its name.
    kind: str
    target: str
    # "select", "insert", "update", "upsert", "delete" or "execute".
    command: str
    # The columns that it returns, filters by or sorts by.
    reads: tuple[str, ...] = ()
    # The columns that its rows must equal.
    filters: Columns = ()
    # What it writes, or a function's arguments. `ANY` is among them if there may be more.
    values: Columns = ()
    # Where it starts in its file. -1 for one that is not in JavaScript or Python.
    offset: int = -1
    # Whether its client carries the token of a user who is signed in. None if it may not.
    has_token: bool | None = True
    # It only tests that the table answers, and needs no row.
    is_probe: bool = False
    # Its file uses a user's id, so the page is likely for those who signed in.
    is_near_user: bool = False
    # The table whose query brings these rows along, under this name.
    embedded_in: str = ""

    @property
    def written(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.values)

    @property
    def knows_user(self) -> bool:
        return any(value in (ME, MINE) for _, value in (*self.filters, *self.values))

    @property
    def commands(self) -> tuple[str, ...]:
        """The privileges and policies that it needs."""
        own = ("insert", "update") if self.command == "upsert" else (self.command,)
        return (*own, "select") if self.reads and self.command != "select" else own
