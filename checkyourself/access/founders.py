"""The roles that anyone gets by signing up with an organisation of their own."""

from checkyourself.access.columns import is_holder_key
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import sign_ups
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import people, rights
from checkyourself.vocabulary.words import snake


@lesson
def founders_roles(project: Project) -> frozenset[tuple[str, str]]:
    """Each with the key to the organisation, beyond which it gives no right."""
    return frozenset(
        (role, snake(key))
        for handler in all_handlers(project)
        for account in sign_ups(project, handler)
        for key in _keys_to_new_tenant(project, handler, account)
        for field in account.values
        if rights.is_role_column(field.column)
        for role in field.constants
    )


def _keys_to_new_tenant(project: Project, handler: Handler, account: Effect) -> list[str]:
    added = list(handler.before(account, Action.INSERT))
    return [
        field.column
        for field in account.values
        if is_holder_key(project, account.target, field.column)
        or people.is_tenant_column(field.column)
        if any(row.is_source_of(taint) for row in added for taint in field.taints)
    ]
