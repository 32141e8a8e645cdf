"""Sign-ins through a provider, where its word is taken for more than it says."""

from collections.abc import Iterator

from checkyourself.access import purpose
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, Harm, Outcome
from checkyourself.access.sign_ups import (
    confirms_addresses,
    is_signed_in_to,
    lets_anyone_sign_up,
    mentions,
)
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import accounts, secrets


def prepared_accounts(project: Project, handler: Handler) -> Iterator[Harm]:
    """A provider's sign-in joins an account that anyone may have made first."""
    reads = _by_vouched_address(project, handler)
    if not reads or not lets_anyone_sign_up(project):
        return
    changed = [field for write in handler.doing(Action.UPDATE) for field in write.values]
    tested = (
        t.last for test in handler.doing(Action.STATE_TEST) for t in test.tainted_by(Source.ROW)
    )
    if any(map(secrets.names_password, (field.column for field in changed))) or any(
        secrets.names_password(name) or accounts.tells_kind_of_account(name) for name in tested
    ):
        return
    vouches = any(accounts.is_verified_flag(field.column) for field in changed)
    if vouches or not confirms_addresses(project):
        yield from (Harm(SERIOUS, read, Outcome.PREPARE_ACCOUNT, "email") for read in reads)


def _by_vouched_address(project: Project, handler: Handler) -> list[Effect]:
    """A sign-in's look-ups of an account, by an address that another party has given."""
    if not handler.doing(Action.SIGN_IN, Action.HAND_OVER):
        return []
    checks = (guard.target for guard in handler.doing(Action.GUARD))
    is_verified = any(map(accounts.verifies_provider_token, checks))
    return [
        read
        for read in handler.doing(Action.READ)
        if (is_verified and any(accounts.is_email(t.last) for t in read.tainted_by(Source.SESSION)))
        or _finds_or_adds(project, handler, read)
        if is_signed_in_to(project, read.target)
    ]


def _finds_or_adds(project: Project, handler: Handler, read: Effect) -> bool:
    """The address is another server's answer, and gets an account if it has none."""
    addresses = [key for key in read.keys if accounts.is_email(key.column)]
    if not addresses or any(key.tainted_by(*CONTROLLED, Source.ROW) for key in addresses):
        return False
    if handler.doing(Action.PASSWORD_TEST) or purpose.is_webhook(handler):
        return False
    is_answer = any(key.tainted_by(Source.REMOTE) for key in addresses) or (
        any(key.tainted_by(Source.OPAQUE) for key in addresses)
        and mentions(project, handler, accounts.ASKS_PROVIDER)
    )
    return is_answer and any(row.target == read.target for row in handler.doing(Action.INSERT))


def borrowed_tokens(project: Project, handler: Handler) -> Iterator[Harm]:
    """A provider tells whose a token is, whichever app it was issued to."""
    given = [e for e in handler.doing(Action.SIGN_IN, Action.HAND_OVER) if not e.guards.signed_in]
    sent = (t for effect in handler.effects for t in effect.tainted_by(*FROM_CALLER))
    if (
        given
        and any(t.name.startswith("body.") and accounts.is_provider_token(t.last) for t in sent)
        and mentions(project, handler, accounts.PROFILE_ADDRESS)
        and not mentions(project, handler, accounts.BINDS_TOKEN)
    ):
        yield Harm(SERIOUS, given[0], Outcome.BORROW_TOKEN, "audience")
