"""A one-time code or a password that is written in the code, and that opens every account."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.sign_ups import named_accounts
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED
from checkyourself.project.facts import Project
from checkyourself.vocabulary import accounts, secrets

_SHORTEST = 4


def fixed_codes(project: Project, handler: Handler) -> Iterator[tuple[Effect, str]]:
    """Each with its value. A test of the environment, or of who is signing in, may confine it."""
    switches = {guard.kind for guard, _ in handler.enforced()} | handler.anywhere.kinds
    if not switches.isdisjoint((GuardKind.DEVELOPMENT, GuardKind.SKIPPED)):
        return
    tests = [t for t in handler.doing(Action.VALUE_TEST) if t.target in ("equals", "member")]
    sent = [
        (t, one.last)
        for t in tests
        if _fixed(t.values[0])
        for one in t.keys[0].tainted_by(*CONTROLLED)
    ]
    if any(accounts.is_login(name) or accounts.is_address(name) for _, name in sent):
        return
    written = [(w, f) for w in handler.doing(Action.INSERT, Action.UPDATE) for f in w.values]
    for write, field in written:
        if accounts.is_otp(field.column) and _fixed(field).isdigit() and not write.guards.attempted:
            yield write, field.text
    if not handler.doing(Action.SIGN_IN, Action.HAND_OVER) or not named_accounts(project, handler):
        return
    # Where a password is set, or the right one has been given, it is compared to refuse a weak one.
    sets_password = any(secrets.is_password_hash(field.column) for _, field in written)
    for test, name in sent:
        is_secret = accounts.is_otp(name) or (secrets.is_password_hash(name) and not sets_password)
        if is_secret and test.target == "equals" and not test.guards.attempted:
            yield test, test.values[0].text


def _fixed(field: Field) -> str:
    is_fixed = (
        not field.taints and field.constants == (field.text,) and len(field.text) >= _SHORTEST
    )
    return field.text if is_fixed and field.text not in ("null", "undefined", "string") else ""
