"""Why an entry point is open, where other entry points may be open for the same reason."""

from checkyourself.access.accounts import has_accounts
from checkyourself.dataflow.effects import Action
from checkyourself.model.finding import Finding
from checkyourself.rules.handlers.access_rules import AUTH_DISABLED, NO_AUTH, SUPPLIED_IDENTITY
from checkyourself.rules.handlers.outcomes import P1
from checkyourself.rules.handlers.report import Subject

_NO_ACCOUNTS = NO_AUTH.finding(
    None,
    "no accounts",
    title="The app has no accounts",
    severity=P1,
    risk="Nothing tells one caller from another, so anyone who finds the app can do all that its "
    "owner can.",
    fix="Add sign-in, and check it in each entry point. If the app is meant to work without "
    "accounts, or only runs on a private network, waive this finding's id once: that covers later "
    "entry points too.",
)._replace(covers_later=True)
NO_SESSION = SUPPLIED_IDENTITY.finding(
    None,
    "no session",
    title="The app takes the caller's word for who they are",
    fix="Verify a session or a token in one place that every entry point passes, and use its "
    "user's id in place of the one in the request.",
)


def why_open(subject: Subject) -> Finding | None:
    """The root of a finding that strangers can call this handler."""
    project, handler = subject
    if hollow := hollow_guard(subject):
        return hollow
    if not has_accounts(project):
        return _NO_ACCOUNTS
    if handler.cause:
        return NO_AUTH.finding(None, handler.cause, title=handler.cause.removesuffix("."))
    return None


def hollow_guard(subject: Subject) -> Finding | None:
    hollow = {one.site: one.target for one in subject.handler.doing(Action.HOLLOW_GUARD)}
    members = [AUTH_DISABLED.member("hollow", n, subject.locate(s)) for s, n in hollow.items()]
    if not members:
        return None
    _, name, _, location = members[0]
    title = f"`{name}` lets every caller through"
    return AUTH_DISABLED.finding(location, "hollow", title=title, place=name, members=members)
