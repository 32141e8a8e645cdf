"""What responses give away, and costly effects with no limit."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows, related, ties
from checkyourself.access.handler import Handler
from checkyourself.access.serialisers import is_intercepted
from checkyourself.access.sign_ups import mentions
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON
from checkyourself.vocabulary import accounts, checks
from checkyourself.vocabulary.callers import holds_tokens
from checkyourself.vocabulary.people import is_user_table
from checkyourself.vocabulary.secrets import is_password_hash, names_password, password_kind


class SentHash(NamedTuple):
    response: Effect
    table: str
    column: str
    # They are other people's, and the caller is no admin.
    is_leaked: bool


def sent_hashes(project: Project, handler: Handler) -> Iterator[SentHash]:
    if handler.site.path.endswith(PYTHON):
        return  # Its frameworks cannot send a model as it is: a schema always stands between.
    for effect in (one for one in handler.doing(Action.RESPOND) if one.target == "data"):
        for field in effect.values:
            for taint in field.tainted_by(Source.ROW):
                table, _, selected = taint.name.partition(".")
                if selected and field.name != "*":
                    continue
                columns = (selected,) if selected else columns_of(project, table)
                column = next(filter(is_password_hash, columns), None)
                if column and not _is_taken_out(project, handler, column):
                    yield SentHash(effect, table, column, _is_leaked(handler, effect, taint))
    yield from _related_hashes(project, handler)


def _related_hashes(project: Project, handler: Handler) -> Iterator[SentHash]:
    """`include: { author: true }` brings the whole account along."""
    responses = [one for one in handler.doing(Action.RESPOND) if one.target == "data"]
    for read in (read for read in handler.doing(Action.READ) if read.related):
        sent = ((r, t) for r in responses for t in r.tainted_by(Source.ROW) if read.is_source_of(t))
        for response, taint in list(sent)[:1]:
            for table, columns in related.shown_accounts(project, handler, read):
                column = next(filter(is_password_hash, columns), None)
                if column and not _is_taken_out(project, handler, column):
                    is_leaked = _is_leaked(handler, response, taint) or _is_for_guest(handler, read)
                    yield SentHash(response, table, column, is_leaked)


def _is_for_guest(handler: Handler, read: Effect) -> bool:
    """The caller holds the link to some other row, and is not the account that comes along."""
    if read.guards.signed_in or not read.guards.has(GuardKind.TOKEN):
        return False
    linked = (one.target for one in flows.feeding(handler, read))
    is_guests = any(not is_user_table(table) and not holds_tokens(table) for table in linked)
    return is_guests and not handler.doing(Action.PASSWORD_TEST)


def _is_taken_out(project: Project, handler: Handler, column: str) -> bool:
    return handler.framework == "NestJS" and is_intercepted(project, handler.site.path, column)


def _reads_back(handler: Handler, read: Effect) -> bool:
    """It fetches by its id the row that this request has saved."""
    saved = [
        e for e in handler.before(read, Action.INSERT, Action.UPDATE) if e.target == read.target
    ]
    ids = [taint for key in read.keys if key.column in ("id", "_id") for taint in key.taints]
    added = (e for e in saved if e.action is Action.INSERT or not e.keys)
    return any(write.is_source_of(taint) for write in added for taint in ids)


def _is_leaked(handler: Handler, response: Effect, row: Taint) -> bool:
    if (
        ties.is_trusted(response)
        or ties.may_test_role(handler)
        or response.guards.has(GuardKind.OWNER)
    ):
        return False
    if handler.doing(Action.PASSWORD_TEST) or not response.guards.signed_in:
        return False  # An open route has a finding of its own.
    reads = [read for read in handler.doing(Action.READ) if read.is_source_of(row)]
    return any(
        read.privileged and not read.tainted_by(Source.SESSION, Source.OPAQUE)
        for read in reads
        if not _reads_back(handler, read)
    )


def shows_error(effect: Effect) -> bool:
    return bool(effect.tainted_by(Source.ERROR)) and not effect.guards.has(GuardKind.DEVELOPMENT)


def is_unlimited(handler: Handler, effect: Effect) -> bool:
    if handler.doing(Action.RATE_LIMIT) or checks.is_hosted_sign_in(effect.target):
        return False
    if effect.guards.has(GuardKind.SECRET, GuardKind.SIGNATURE):
        return False
    if effect.action is Action.PASSWORD_TEST and effect.guards.signed_in:
        return False
    return not any(checks.is_quota(taint.name) for taint in flows.tested_rows(handler, effect))


def password_tests(handler: Handler) -> list[Effect]:
    return handler.doing(Action.PASSWORD_TEST) or _tests_of_shared_password(handler)


def _tests_of_shared_password(handler: Handler) -> list[Effect]:
    """What a person types is compared with a setting, and then they are let in."""
    if not handler.doing(Action.SIGN_IN, Action.HAND_OVER):
        return []
    return [
        test
        for test in handler.doing(Action.VALUE_TEST)
        if test.target == "equals" and test.tainted_by(Source.SETTING) and not test.guards.signed_in
        if any(password_kind(taint.last) for taint in test.keys[0].tainted_by(*CONTROLLED))
    ]


def is_easy_to_guess(project: Project, handler: Handler) -> bool:
    """It takes a PIN, or one password for everyone, with no word of counting the wrong ones."""
    tests = [test for test in password_tests(handler) if not test.guards.attempted]
    compared = handler.doing(Action.VALUE_TEST, Action.PASSWORD_TEST)
    stored = (taint.last for test in compared for taint in test.tainted_by(Source.ROW))
    sent = [t.last for effect in handler.effects for t in effect.tainted_by(*CONTROLLED)]
    is_pin = any(map(accounts.is_pin, (*stored, *sent))) and not any(map(names_password, sent))
    is_shared = any(test.tainted_by(Source.SETTING) for test in tests) and not any(
        accounts.is_login(name) for name in sent
    )
    is_weak = bool(tests) and (is_pin or is_shared)
    return is_weak and not mentions(project, handler, accounts.COUNTS_GUESSES)
