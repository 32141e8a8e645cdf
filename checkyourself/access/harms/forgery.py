"""What another site can do with a visitor's session, where browsers send its cookie along."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.sessions import parses_forms, trusts_any_origin
from checkyourself.access.sign_ups import is_signed_in_to
from checkyourself.dataflow.effects import WRITES, Action, Effect
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.project.facts import Project
from checkyourself.vocabulary import accounts, secrets


def forgeable_changes(project: Project, handler: Handler) -> Iterator[Harm]:
    is_open = trusts_any_origin(project)
    if not (is_open or _takes_form(project, handler)) or _needs_header(handler):
        return
    for change in handler.doing(*WRITES, Action.BILLING):
        if change.guards.signed_in and not handler.doing(Action.PASSWORD_TEST):
            is_grave = is_open or change.action is Action.BILLING or _sets_login(project, change)
            yield Harm(SERIOUS if is_grave else SLIGHT, change, Outcome.CHANGE)


def _takes_form(project: Project, handler: Handler) -> bool:
    """A browser asks before it sends any other method, or JSON that is declared as such."""
    if handler.framework == "Express":
        return handler.method == "POST" and parses_forms(project)
    # These parse a body as JSON whatever its declared type.
    return handler.method == "POST" and handler.framework in ("Next.js", "Hono")


def _needs_header(handler: Handler) -> bool:
    """It looks at where the request comes from, or takes its token from a header alone."""
    sent = {t.name.lower() for effect in handler.effects for t in effect.tainted_by(*FROM_CALLER)}
    sent.update(test.target.lower() for test in handler.doing(Action.PRESENCE_TEST))
    if not sent.isdisjoint(("headers.origin", "headers.referer", "headers.x-requested-with")):
        return True
    return "headers.authorization" in sent and not any(n.startswith("cookies") for n in sent)


def _sets_login(project: Project, change: Effect) -> bool:
    chosen = (field.column for field in change.values if field.tainted_by(*FROM_CALLER))
    is_login = any(secrets.is_password_hash(name) or accounts.is_email(name) for name in chosen)
    return is_login and change.action is Action.UPDATE and is_signed_in_to(project, change.target)
