"""A check that the base has written and the head has not."""

from typing import NamedTuple

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.enforcers import Enforcer
from checkyourself.access.changes.written.questions import Topic
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node


class Dropped(NamedTuple):
    topic: Topic
    # The test, the attached check or the filter, and where the base has it.
    term: Node
    place: Cursor
    # The function that has it, or the code that it is attached to.
    subject: Cursor
    # The edit that drops it, or one of those in its function.
    edit: Difference
    # The lesser checks that stand in its place.
    replacements: tuple[Node, ...] = ()
    # The answer that the test had to give.
    passes: bool = True
    # False if those who failed it were not refused, and only went without something.
    refuses: bool = True
    # The head still makes the test, too late or not on every way.
    is_kept: bool = False
    is_filter: bool = False
    # A helper that kept a query to the caller.
    is_scope: bool = False
    # An option of a verifier or of a limiter, and a check whose promise is not waited for.
    is_option: bool = False
    is_unawaited: bool = False
    # The start of the routes that now skip it.
    exempted: str = ""
    # Words that show it to have moved if the change writes one, or its subject to have gone if the
    # change removes one elsewhere too.
    moves_as: frozenset[str] = frozenset()
    goes_with: frozenset[str] = frozenset()
    # For an attached check, the functions that did the refusing.
    enforcers: frozenset[Enforcer] = frozenset()
