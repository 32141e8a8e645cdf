"""The widest audience of each right, and the row of the access map that they make."""

from collections.abc import Mapping
from enum import IntEnum

from checkyourself.model.access import Standing, TableRights
from checkyourself.model.finding import Location

VERBS = {"select": "read", "insert": "insert", "update": "update", "delete": "delete"}


class Audience(IntEnum):
    """The widest first."""

    VISITOR = 0
    USER = 1
    OWNER = 2
    NOBODY = 3


def rights_of(
    kind: str, name: str, location: Location | None, held: Mapping[str, Audience], doubt: str = ""
) -> TableRights:
    """`held` has the widest audience of each verb. A user may do all that a visitor may."""
    visitor = tuple(verb for verb, audience in held.items() if audience is Audience.VISITOR)
    user = tuple(verb for verb, audience in held.items() if audience <= Audience.USER)
    owner = tuple(verb for verb, audience in held.items() if audience is Audience.OWNER)
    standing = Standing.OPEN if user else Standing.UNCONFIRMED if doubt else Standing.GUARDED
    return TableRights(kind, name, location, standing, visitor, user, owner, doubt)
