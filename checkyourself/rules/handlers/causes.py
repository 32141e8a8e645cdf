"""Why an entry point is open, where other entry points may be open for the same reason."""

from checkyourself.access import purpose
from checkyourself.access.accounts import has_accounts
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import handlers_in
from checkyourself.access.shared_checks import unconfirmed_checks
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.model.finding import Finding
from checkyourself.rules.handlers.access_rules import AUTH_DISABLED, NO_AUTH, SUPPLIED_IDENTITY
from checkyourself.rules.handlers.cookies import forged_cookie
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
_ROUTERS = ("Express", "Hono", "Koa", "Fastify", "FastAPI", "Flask", "NestJS")
ANY_USERS_ID = SUPPLIED_IDENTITY.finding(
    None, "signed in", title="The app lets signed-in users say which user they are"
)
NO_SESSION = SUPPLIED_IDENTITY.finding(
    None,
    "no session",
    title="The app takes the caller's word for who they are",
    fix="Verify a session or a token in one place that every entry point passes, and use its "
    "user's id in place of the one in the request.",
)


def why_open(subject: Subject, effect: Effect) -> Finding | None:
    """The root of a finding that strangers can reach this effect."""
    project, handler = subject
    if effect.guards.attempted:
        return _unconfirmed(subject, effect)
    if cookie := forged_cookie(subject):
        return cookie
    if tests := list(handler.before(effect, Action.PRESENCE_TEST)):
        title = "This check accepts any token"
        return AUTH_DISABLED.finding(subject.locate(tests[0].site), "any token", title=title)
    if hollow := hollow_guard(subject):
        return hollow
    if not has_accounts(project):
        return _NO_ACCOUNTS
    if handler.cause:
        return NO_AUTH.finding(None, handler.cause, title=handler.cause.removesuffix("."))
    path = handler.site.path
    if purpose.is_unused_action(project, handler):
        title = f"No page uses the server actions of {path} yet, and nothing guards them"
        return NO_AUTH.finding(None, f"unused {path}", title=title)
    siblings = handlers_in(project, path)
    if handler.framework in _ROUTERS and not any(map(_knows_caller, siblings)):
        return NO_AUTH.finding(
            None,
            f"router {path}",
            title=f"Nothing checks the caller on the router in {path}",
            fix="Check the caller once for the whole router, with middleware or a dependency, and "
            "move any route that is meant for strangers to another.",
        )
    return None


def _knows_caller(handler: Handler) -> bool:
    return handler.admitted.attempted or GuardKind.SIGN_IN in handler.anywhere.kinds


def _unconfirmed(subject: Subject, effect: Effect) -> Finding | None:
    """Our own doubt is no defect of each handler. It is asked once for each check."""
    if not (checks := unconfirmed_checks(subject.handler, effect)):
        return None
    return NO_AUTH.finding(
        subject.locate(checks[0].site),
        "unconfirmed",
        title="It could not be confirmed that this check turns strangers away",
        fix="If it does, add its name to `guards` in .checkyourself.yml.",
    )


def hollow_guard(subject: Subject) -> Finding | None:
    hollow = {one.site: one.target for one in subject.handler.doing(Action.HOLLOW_GUARD)}
    members = [AUTH_DISABLED.member("hollow", n, subject.locate(s)) for s, n in hollow.items()]
    if not members:
        return None
    _, name, _, location = members[0]
    title = f"`{name}` lets every caller through"
    return AUTH_DISABLED.finding(location, "hollow", title=title, place=name, members=members)
