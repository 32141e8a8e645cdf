"""Security advisories, in the terms of the OSV format."""

import re
from typing import NamedTuple

NPM, PYPI = "npm", "PyPI"
BUILT_IN = "built-in"
# "introduced", "fixed" or "last_affected", and a version. The first version of all is "0".
Event = tuple[str, str]


class Advisory(NamedTuple):
    """What one record says of one package."""

    id: str
    aliases: tuple[str, ...]
    summary: str
    ecosystem: str
    package: str
    # The events of a range may be in any order.
    ranges: tuple[tuple[Event, ...], ...]
    # Affected too, whatever the ranges say.
    versions: tuple[str, ...] = ()
    is_critical: bool = False
    is_malicious: bool = False


class AdvisoryData(NamedTuple):
    """A source that dependencies were checked against."""

    # BUILT_IN, or an export's path as it was given.
    source: str
    # That of its newest record, as YYYY-MM-DD.
    date: str
    records: int


def canonical(ecosystem: str, name: str) -> str:
    """The one spelling of a package's name."""
    return name if ecosystem == NPM else re.sub(r"[-_.]+", "-", name).lower()
