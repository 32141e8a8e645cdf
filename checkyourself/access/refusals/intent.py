"""Whether a write is part of what an ordinary user does."""

from collections.abc import Iterable

from checkyourself.access.clients.audience import USERS, audience_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import conditions_of
from checkyourself.vocabulary.rights import is_role_name, says_admin
from checkyourself.vocabulary.tables import is_inbox


def is_done_by_customers(write: Cursor, added: Iterable[str]) -> bool:
    """`added` are the tables to which its function adds a row, as any user may."""
    return any(map(is_inbox, added)) and is_open_to_customers(write)


def is_open_to_customers(write: Cursor) -> bool:
    if says_admin(write.path):
        return False
    function = write.around(Op.FUNCTION)
    if (function and says_admin(function.source)) or any(
        is_role_name(test.source) for test, *_ in conditions_of(write)
    ):
        return False
    return USERS in audience_of(write.project, write.path, write.start)
