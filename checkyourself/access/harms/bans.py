"""Accounts that an admin can switch off, to no effect."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access import purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import is_signed_in_to, mentions, named_accounts
from checkyourself.access.wording import says
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import SIGNED_TOKEN, Source
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import accounts

# These refuse an account that is not active by themselves.
_OF_LIBRARIES = ("login_user", "authenticate")
# Libraries run these for each request, apart from any handler.
_LOADS_USER = Keywords("Strategy(", "deserializeUser", "user_loader", "callbacks:")


class IdleBan(NamedTuple):
    # The admin's handler and its write, and the sign-in that takes no notice.
    admin: Handler
    write: Effect
    column: str
    sign_in: Handler
    read: Effect


def idle_bans(project: Project) -> Iterator[IdleBan]:
    handlers = list(all_handlers(project))
    bans = {
        (table_key(write.target), field.column): (handler, write)
        for handler in handlers
        for write in handler.doing(Action.UPDATE)
        if _is_done_to_others(handler, write) and is_signed_in_to(project, write.target)
        for field in filter(_switches_off, write.values)
    }
    for (table, column), (admin, write) in bans.items():
        if enforcers := [handler for handler in handlers if _enforces(handler, table, column)]:
            if all(map(_gives_session, enforcers)):
                doors = _other_doors(project, table, column)
                yield from (IdleBan(admin, write, column, *door) for door in islice(doors, 1))
            continue
        sign_ins = [(h, read) for h in handlers for read in _signs_in_to(project, h, table)]
        if sign_ins and not any(_may_notice(project, one, column) for one, _ in sign_ins):
            yield IdleBan(admin, write, column, *sign_ins[0])


def _other_doors(project: Project, table: str, column: str) -> Iterator[tuple[Handler, Effect]]:
    """The handlers that give a session for a stored account, with no word of the column."""
    if column == "status" or _is_read_elsewhere(project, column):
        return
    for handler in all_handlers(project):
        given = [
            taint
            for effect in handler.doing(Action.SIGN_IN, Action.HAND_OVER)
            if not effect.guards.signed_in and _is_session(effect)
            for taint in effect.tainted_by(Source.ROW)
        ]
        for read in handler.doing(Action.READ) if given else ():
            is_its_account = table_key(read.target) == table and any(map(read.is_source_of, given))
            if is_its_account and not _may_notice(project, handler, column):
                yield handler, read


def _is_read_elsewhere(project: Project, column: str) -> bool:
    """Ordinary users' handlers name it, so they may test it in a way that no effect shows."""
    word = Regex(re.escape(column).encode())
    return any(says(project, path, word) for path in project.containing(_LOADS_USER, CODE)) or any(
        mentions(project, handler, word, as_read=True)
        for handler in all_handlers(project)
        if handler.anywhere.signed_in and not _gives_session(handler)
        if not purpose.is_for_admins(handler)
    )


def _gives_session(handler: Handler) -> bool:
    return any(map(_is_session, handler.doing(Action.SIGN_IN, Action.HAND_OVER)))


def _is_session(given: Effect) -> bool:
    if given.action is Action.SIGN_IN:
        return given.target != "session"
    tokens = (field for field in given.values if accounts.is_session_token(field.column))
    return any(SIGNED_TOKEN in t.name for field in tokens for t in field.tainted_by(Source.MINTED))


def _is_done_to_others(handler: Handler, write: Effect) -> bool:
    is_admins = ties.is_by_admin(write) or purpose.is_for_admins(handler)
    return is_admins and not any(key.tainted_by(Source.SESSION) for key in write.keys)


def _switches_off(field: Field) -> bool:
    if accounts.is_ban_flag(field.column):
        return field.text != ("true" if accounts.awaits_admission(field.column) else "false")
    return field.column == "status" and any(
        map(accounts.is_ban_flag, set(field.constants) - {"active"})
    )


def _enforces(handler: Handler, table: str, column: str) -> bool:
    """Outside the admins' own tools, it tests the column, or finds the caller only by it."""
    if any(column in (*guard.names, guard.subject) for guard, _ in handler.enforced()):
        return True
    reads = (read for read in handler.doing(Action.READ) if table_key(read.target) == table)
    own = (r for r in reads if r.tainted_by(Source.SESSION) or not r.guards.signed_in)
    if any(key.column == column for read in own for key in read.keys):
        return True
    tests = (test for test in handler.doing(Action.STATE_TEST) if not ties.is_by_admin(test))
    return any(
        t.last == column and table_key(t.table) == table for e in tests for t in e.keys[0].taints
    )


def _signs_in_to(project: Project, handler: Handler, table: str) -> list[Effect]:
    if not handler.doing(Action.PASSWORD_TEST) or not handler.doing(
        Action.SIGN_IN, Action.HAND_OVER
    ):
        return []
    return [read for read in named_accounts(project, handler) if table_key(read.target) == table]


def _may_notice(project: Project, sign_in: Handler, column: str) -> bool:
    calls = sign_in.doing(Action.SIGN_IN, Action.PASSWORD_TEST)
    if column == "is_active" and any(call.target in _OF_LIBRARIES for call in calls):
        return True
    # A status is also what a response has, and a token that holds the column may be tested later.
    word = Regex(rb"status\b[^(:=.]" if column == "status" else re.escape(column).encode())
    return bool(sign_in.doing(Action.OPAQUE)) or mentions(project, sign_in, word)
