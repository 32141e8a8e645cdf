"""What `init` and `waive` write."""

from typing import Literal, NamedTuple

from checkyourself.model.config import Waiver
from checkyourself.model.finding import Finding


class StarterFile(NamedTuple):
    # Relative to the project.
    path: str
    action: Literal["created", "updated", "replaced", "left"]
    detail: str
    text: str = ""


class Setup(NamedTuple):
    files: tuple[StarterFile, ...]
    next_steps: tuple[str, ...]


class Waiving(NamedTuple):
    # The config, relative to the project.
    path: str
    entry: Waiver
    covered: tuple[Finding, ...]
    # False if the config had this entry already.
    written: bool
