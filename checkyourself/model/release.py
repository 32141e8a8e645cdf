"""What must be done or known before a change is deployed."""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.finding import Location


class Topic(StrEnum):
    """In the order in which they are shown."""

    SETTING = "setting"
    MIGRATION = "migration"
    DEPENDENCY = "dependency"
    TEST = "test"
    WORKFLOW = "workflow"


class ReleaseItem(NamedTuple):
    topic: Topic
    # A setting, a package or a file.
    subject: str
    # The rest of a sentence that starts with the subject.
    detail: str
    # In the head. None for what is gone.
    location: Location | None = None
