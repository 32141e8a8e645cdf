"""Whether an app has accounts at all. Any sign counts, since having none lowers findings."""

from checkyourself.access.columns import holds_accounts
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.schema.owners import ownership_of
from checkyourself.dataflow.effects import QUERIES, Action
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.stack import technologies
from checkyourself.vocabulary import people, routes

# Platforms and frameworks that come with sign-in, which an app may or may not use.
_USES_BUILT_IN = Keywords(
    *(".auth.sign", ".auth.getUser", ".auth.getSession", ".auth.getClaims", ".auth.get_user"),
    *("auth.uid()", "auth.users", "firebase/auth", "firebase-admin/auth", ".auth()"),
    *("django.contrib.auth.decorators", "django.contrib.auth.mixins", "get_user_model"),
)
_SIGNS_IN = (
    *(Action.PASSWORD_TEST, Action.ACCOUNT, Action.HOLLOW_GUARD),
    *(Action.GUARD, Action.UNVERIFIED_TOKEN, Action.PRESENCE_TEST),
)


@fact
def has_accounts(project: Project) -> bool:
    if set(technologies(project, "auth")) - set(technologies(project, "database")):
        return True
    if ownership_of(project).accounts or ownership_of(project).owners:
        return True
    if any(shipped(project, project.containing(_USES_BUILT_IN, (*CODE, ".sql")))):
        return True
    return any(_knows_users(project, handler) for handler in all_handlers(project))


def _knows_users(project: Project, handler: Handler) -> bool:
    """A secret or a signature admits a machine, and says nothing of accounts."""
    kinds = (GuardKind.SIGN_IN, GuardKind.DECLARED, GuardKind.UNCONFIRMED, GuardKind.ROLE)
    if not handler.anywhere.kinds.isdisjoint(kinds) or handler.doing(*_SIGNS_IN):
        return True
    if routes.is_sign_in_route(handler.route) or routes.is_admin_route(handler.route):
        return True
    return any(
        holds_accounts(project, query.target)
        or query.tainted_by(Source.SESSION)
        or any(people.is_author_id(field.column) for field in query.fields)
        for query in handler.doing(*QUERIES)
    )
