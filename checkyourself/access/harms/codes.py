"""The codes and tokens that let someone into an account: given away, guessed or predicted."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows
from checkyourself.access.environments import is_opt_in
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.hygiene import is_unlimited
from checkyourself.access.limiters import has_limiter_package
from checkyourself.access.sign_ups import is_signed_in_to, mentions, named_accounts, sign_ups
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import FOR_STRANGERS, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import (
    FROM_CALLER,
    PREDICTABLE,
    SHORT,
    SIGNED_TOKEN,
    Source,
    Taint,
)
from checkyourself.languages.cursor import root_of
from checkyourself.project.facts import Project, lesson
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import accounts, secrets
from checkyourself.vocabulary.words import snake

_STORES = (Action.INSERT, Action.UPDATE)


class _Stored(NamedTuple):
    """A random value, and the column that keeps it."""

    minted: Taint
    write: Effect
    field: Field


def _stored(handler: Handler) -> list[_Stored]:
    return [
        _Stored(minted, write, field)
        for write in handler.doing(*_STORES)
        for field in write.values
        for minted in field.tainted_by(Source.MINTED)
        if accounts.is_account_secret(field.column)
    ]


def _is_short(minted: Taint, name: str) -> bool:
    """A few characters may also be cut from a random fraction."""
    return SHORT in minted.name or (PREDICTABLE in minted.name and accounts.is_one_time_code(name))


def revealed_codes(project: Project, handler: Handler) -> Iterator[Harm]:
    """What should reach only an account's owner goes back to whoever named the account."""
    if handler.doing(Action.PASSWORD_TEST):
        return
    stored = _stored(handler)
    for given in handler.doing(Action.HAND_OVER, Action.SIGN_IN):
        if given.guards.attempted or not _can_be_read(project, handler, given):
            continue
        for field in given.values:
            for minted in field.tainted_by(Source.MINTED):
                kept = [one for one in stored if one.minted == minted]
                if _is_intact(field) and (
                    harm := _revealed(project, handler, given, field, minted, kept)
                ):
                    yield harm
    yield from _revealed_rows(project, handler, stored)
    yield from _revealed_links(handler)


def _revealed_rows(project: Project, handler: Handler, stored: list[_Stored]) -> Iterator[Harm]:
    """The write gives back its row, and that is the response."""
    if not stored or sign_ups(project, handler):
        return
    for _, write, field in stored:
        is_shown = not {"", field.column}.isdisjoint(flows.returns(handler, write))
        is_open = not write.guards.attempted and not secrets.is_password_hash(field.column)
        if is_shown and is_open and _is_about(write, named_accounts(project, handler)):
            yield Harm(GRAVE, write, Outcome.READ_CODE, field.column)


def _can_be_read(project: Project, handler: Handler, given: Effect) -> bool:
    """Flask's own session is a cookie that is signed, and not encrypted."""
    in_cookie = handler.framework == "Flask" and "flask-session" not in dependencies(project)
    return given.action is Action.HAND_OVER or in_cookie


def _is_intact(field: Field) -> bool:
    """It is the value itself, and no hash of it, no token around it and no answer to it."""
    steps = set(field.tainted_by(Source.OPAQUE))
    if any(accounts.is_fast_hash(t.name) or accounts.is_slow_hash(t.name) for t in steps):
        return False
    return not field.tainted_by(Source.REMOTE) and not any(
        SIGNED_TOKEN in taint.name for taint in field.tainted_by(Source.MINTED)
    )


def _revealed(
    project: Project,
    handler: Handler,
    given: Effect,
    field: Field,
    minted: Taint,
    kept: list[_Stored],
) -> Harm | None:
    name = kept[0].field.column if kept else field.column
    mailed = {t for one in handler.doing(Action.MESSAGE) for t in one.tainted_by(Source.MINTED)}
    if mailed and minted not in mailed:
        return None  # It only refers to the code that was sent.
    sent = (t.last for effect in handler.effects for t in effect.tainted_by(*FROM_CALLER))
    is_code = _is_short(minted, name) and (mailed or accounts.is_one_time_code(name))
    is_sent_code = bool(is_code) and any(map(accounts.is_address, sent))
    if sign_ups(project, handler):  # It confirms the address of a new account.
        return Harm(SLIGHT, given, Outcome.READ_CODE, name) if is_sent_code else None
    named = named_accounts(project, handler)
    if any(_is_about(one.write, named) for one in kept) or (
        is_sent_code and _is_for_accounts(handler, name, named)
    ):
        code = root_of(project, given.site.path).at(*given.site[1:3])
        return Harm(SLIGHT if code and is_opt_in(code) else GRAVE, given, Outcome.READ_CODE, name)
    return None


def _is_for_accounts(handler: Handler, name: str, named: list[Effect]) -> bool:
    """A booking's code is also short, and also mailed."""
    added = (e for e in handler.doing(Action.INSERT) if not accounts.is_account_secret(e.target))
    return "otp" in name.lower() or (bool(named) and not any(added))


def _is_about(write: Effect, named: list[Effect]) -> bool:
    """Whether it is stored on an account that is already there, or in a table of such secrets."""
    if write.action is Action.UPDATE and any(write.target == query.target for query in named):
        return True
    table = table_key(write.target)
    holds_secrets = accounts.is_account_secret(table) or accounts.is_recovery(table)
    return bool(named) and holds_secrets


def _revealed_links(handler: Handler) -> Iterator[Harm]:
    """A provider's link that signs its holder in."""
    for effect in handler.doing(Action.ACCOUNT):
        is_aimed = effect.tainted_by(*FROM_CALLER) and not effect.guards.attempted
        if effect.target.startswith("generate") and is_aimed:
            shown = flows.returns(handler, effect._replace(target="users"))
            if any(map(accounts.is_sign_in_link, shown)):
                yield Harm(GRAVE, effect, Outcome.READ_CODE, "link")


class _ShortCodes(NamedTuple):
    columns: frozenset[tuple[str, str]]
    # One is sent that no table is seen to keep.
    in_memory: bool


@lesson
def _short_codes(project: Project) -> _ShortCodes:
    columns, in_memory = set[tuple[str, str]](), False
    for handler in all_handlers(project):
        kept = [one for one in _stored(handler) if _is_short(one.minted, one.field.column)]
        columns.update((table_key(one.write.target), snake(one.field.column)) for one in kept)
        mailed = (
            t
            for one in handler.doing(Action.MESSAGE, Action.SIGN_IN)
            for t in one.tainted_by(Source.MINTED)
        )
        in_memory = in_memory or (not kept and any(SHORT in taint.name for taint in mailed))
    return _ShortCodes(frozenset(columns), in_memory)


def guessable_codes(project: Project, handler: Handler) -> Iterator[Harm]:
    for test in handler.doing(Action.READ, Action.UPDATE, Action.VALUE_TEST):
        name = "" if test.guards.signed_in else _code_tested(project, test)
        if not name or not _has_no_limit(project, handler, test):
            continue
        if _lets_in(handler) or accounts.is_recovery(f"{name} {test.target} {handler.route}"):
            is_minor = has_limiter_package(project) or secrets.is_sign_up(handler.route)
            yield Harm(SLIGHT if is_minor else SERIOUS, test, Outcome.GUESS_CODE, name)
        elif any(is_signed_in_to(project, row.target) for row in handler.doing(Action.INSERT)):
            yield Harm(SLIGHT, test, Outcome.GUESS_CODE, name)


def _code_tested(project: Project, test: Effect) -> str:
    """The name of the app's own short code, if this compares a request value with one."""
    sent = [key for key in test.keys if key.tainted_by(*FROM_CALLER)]
    if test.action is not Action.VALUE_TEST:
        stored = [(test.target, key.column) for key in sent]
    elif test.target == "equals" and not test.values[0].constants:
        stored = [(taint.table, taint.last) for taint in test.values[0].tainted_by(Source.ROW)]
        names = (t.last for t in test.tainted_by(*FROM_CALLER) if accounts.is_one_time_code(t.last))
        if not stored and not test.tainted_by(Source.SETTING) and (name := next(names, "")):
            return name if _short_codes(project).in_memory else ""
    else:
        return ""
    likely = [(table, name) for table, name in stored if accounts.is_account_secret(name)]
    found = (
        n for table, n in likely if (table_key(table), snake(n)) in _short_codes(project).columns
    )
    return next((name for name in found if not secrets.is_password_hash(name)), "")


def _has_no_limit(project: Project, handler: Handler, test: Effect) -> bool:
    counts = any(effect.tainted_by(Source.SUM) for effect in handler.doing(Action.UPDATE))
    # Whoever signs in to an account of their own is past such a limit.
    binding = (e for e in handler.effects if e[:2] != (Action.RATE_LIMIT, FOR_STRANGERS))
    is_limited = not is_unlimited(handler._replace(effects=tuple(binding)), test)
    if counts or handler.doing(Action.PROCEDURE) or is_limited:
        return False
    return not mentions(project, handler, accounts.COUNTS_GUESSES)


def _lets_in(handler: Handler) -> bool:
    """It sets a password, or gives a session or a token."""
    written = (f for e in handler.doing(Action.UPDATE, Action.ACCOUNT) for f in e.values)
    is_reset = any(secrets.is_password_column(field.column) for field in written)
    is_linked = any(
        effect.target.startswith("generate") for effect in handler.doing(Action.ACCOUNT)
    )
    shown = (field for reply in handler.doing(Action.RESPOND) for field in reply.values)
    has_token = any(accounts.is_session_token(f.column) and f.tainted_by(Source.ROW) for f in shown)
    return (
        is_reset or is_linked or has_token or bool(handler.doing(Action.SIGN_IN, Action.HAND_OVER))
    )


def predictable_tokens(project: Project, handler: Handler) -> Iterator[Harm]:
    """A session or a reset token from a generator whose next values follow from its last ones."""
    for _, write, field in _stored(handler):
        is_of_account = is_signed_in_to(project, write.target) or accounts.is_recovery(write.target)
        is_session = accounts.is_session_token(table_key(write.target)) and write.guards.has(
            GuardKind.TOKEN
        )
        is_token = not secrets.is_password_hash(field.column)
        if (is_of_account or is_session) and is_token and _is_predictable(field):
            yield Harm(SERIOUS, write, Outcome.PREDICT_TOKEN, field.column)
    for given in handler.doing(Action.HAND_OVER) if handler.doing(Action.PASSWORD_TEST) else ():
        for field in filter(_is_predictable, given.values):
            if accounts.is_session_token(field.column):
                yield Harm(SERIOUS, given, Outcome.PREDICT_TOKEN, field.column)


def _is_predictable(field: Field) -> bool:
    """A short code is weak by its length, whatever draws it."""
    minted = field.tainted_by(Source.MINTED)
    return bool(minted) and all(
        PREDICTABLE in t.name and not _is_short(t, field.column) for t in minted
    )
