"""A project's settings, as read from its config file."""

from collections.abc import Mapping
from datetime import date
from types import MappingProxyType
from typing import NamedTuple

from checkyourself.model.finding import Severity, Status

CONFIG_NAMES = (".checkyourself.yml", ".checkyourself.yaml", ".checkyourself.json")
FAIL_ON_CHOICES = ("P0", "P1", "P2", "P3", "never")
WAIVER_LABEL = "checkyourself:waivers-approved"
# What an ignore comment names, in place of a rule, to settle code that could not be read.
UNREADABLE = "unreadable"
# In `require`, it stands for each table that has the column.
EVERY_TABLE = "*"


class Waiver(NamedTuple):
    """A `suppress` entry. `id` names a rule or one finding."""

    id: str
    reason: str
    files: tuple[str, ...] = ()
    status: Status = Status.SUPPRESSED
    expires: date | None = None


class InlineWaiver(NamedTuple):
    """An ignore comment, which covers its own line and the next."""

    path: str
    line: int
    rule: str
    reason: str


class Requirement(NamedTuple):
    """A `require` entry. It has either `guards`, or `tables` and `columns`. Any one will do."""

    guards: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    # The entry points that it is about. With none, all are.
    paths: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    reason: str = ""


class Config(NamedTuple):
    # Where it was read from, relative to the project. Empty if there is no file.
    path: str = ""
    # The project's folder as seen from the config's, for a monorepo's root config: "apps/web/".
    prefix: str = ""
    fail_on: str = "P1"
    exclude: tuple[str, ...] = ()
    # A rule's new severity, or None to switch it off.
    rules: Mapping[str, Severity | None] = MappingProxyType({})
    guards: tuple[str, ...] = ()
    coverage: str = ""
    suppress: tuple[Waiver, ...] = ()
    require: tuple[Requirement, ...] = ()
    # An OSV export, as a path below the config's folder.
    advisories: str = ""

    @property
    def coverage_path(self) -> str:
        """The coverage file, relative to the project. A monorepo's root file is not its parts'."""
        return "" if self.prefix else self.coverage
