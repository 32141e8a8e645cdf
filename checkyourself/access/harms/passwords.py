"""Passwords that a server stores weakly."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.sign_ups import is_signed_in_to
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import accounts, secrets

_HASHING = Keywords(*accounts.HASHING, ignore_case=True)


class WeakPassword(NamedTuple):
    effect: Effect
    table: str
    is_plain: bool


def weak_passwords(project: Project, handler: Handler) -> Iterator[WeakPassword]:
    for effect in handler.doing(Action.INSERT, Action.UPDATE, Action.READ):
        # A look-up by the password shows how it is stored, whatever hooks the model has.
        is_look_up = effect.action is Action.READ
        for field in effect.keys if is_look_up else effect.values:
            if not secrets.is_password_hash(field.column) or not is_signed_in_to(
                project, effect.target
            ):
                continue
            if _is_hashed_fast(field):
                yield WeakPassword(effect, effect.target, is_plain=False)
            elif _is_as_typed(field) and (is_look_up or not _may_hash(project)):
                yield WeakPassword(effect, effect.target, is_plain=True)
    for test in (e for e in handler.doing(Action.VALUE_TEST) if e.target == "equals"):
        sent, against = test.keys[0], test.values[0]
        stored = (t for t in against.tainted_by(Source.ROW) if secrets.is_password_hash(t.last))
        table = next((t.table for t in stored if is_signed_in_to(project, t.table)), "")
        if table and _is_hashed_fast(sent):
            yield WeakPassword(test, table, is_plain=False)
        is_plain = table and _is_as_typed(sent) and not against.tainted_by(Source.OPAQUE)
        if is_plain and not (_may_hash(project) and _has_other_test(handler)):
            yield WeakPassword(test, table, is_plain=True)


def _is_hashed_fast(field: Field) -> bool:
    steps = [taint.name for taint in field.tainted_by(Source.OPAQUE)]
    return any(map(accounts.is_fast_hash, steps)) and not any(map(accounts.is_slow_hash, steps))


def _is_as_typed(field: Field) -> bool:
    sent = [taint.last for taint in field.tainted_by(Source.INPUT)]
    return any(map(secrets.names_password, sent)) and not field.tainted_by(Source.OPAQUE)


def _has_other_test(handler: Handler) -> bool:
    """Beside a hash's own test, a plain comparison serves old rows or spots an unchanged one."""
    tests = handler.doing(Action.PASSWORD_TEST)
    is_sign_in = not handler.doing(Action.UPDATE)
    return not is_sign_in or any(test.target != "a stored secret" for test in tests)


@fact
def _may_hash(project: Project) -> bool:
    """A model's hook or a trigger may hash what a handler writes."""
    return bool(project.containing(_HASHING, (*CODE, ".sql", "package.json")))
