"""The roles that anyone gets by making an organisation of their own."""

from collections.abc import Iterator

from checkyourself.access.columns import holds_accounts, is_holder_key, is_id
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import has_public_users, sign_ups
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import people, rights
from checkyourself.vocabulary.words import snake


@lesson
def founders_roles(project: Project) -> frozenset[tuple[str, str]]:
    """Each with the key to the organisation, beyond which it gives no right."""
    return frozenset(
        (role, snake(key))
        for handler in all_handlers(project)
        for account in (*sign_ups(project, handler), *_own_accounts(project, handler))
        for key in _keys_to_new_tenant(project, handler, account)
        for field in account.values
        if rights.is_role_column(field.column)
        for role in field.constants
    )


def _own_accounts(project: Project, handler: Handler) -> Iterator[Effect]:
    """Each change that any user makes to their own account, with what was assigned beside it."""
    changes = [
        change
        for change in handler.doing(Action.UPDATE)
        if holds_accounts(project, change.target) and _needs_only_an_account(change)
        if any(is_id(project, change, k) and k.tainted_by(Source.SESSION) for k in change.keys)
    ]
    for change in changes if changes and has_public_users(project) else ():
        beside = (other for other in changes if other.guards == change.guards)
        yield change._replace(values=tuple(field for other in beside for field in other.values))


def _needs_only_an_account(change: Effect) -> bool:
    """Every account passes a test that it is active, which is not understood."""
    return change.guards.signed_in and all(
        guard.kind is GuardKind.SIGN_IN
        or (guard.kind is GuardKind.NOT_UNDERSTOOD and _is_of_standing(guard.names))
        for guard in change.guards.atoms
    )


def _is_of_standing(names: tuple[str, ...]) -> bool:
    return bool(names) and not any(map(rights.is_role_name, names))


def _keys_to_new_tenant(project: Project, handler: Handler, account: Effect) -> list[str]:
    added = list(handler.before(account, Action.INSERT))
    return [
        field.column
        for field in account.values
        if is_holder_key(project, account.target, field.column)
        or people.is_tenant_column(field.column)
        if any(row.is_source_of(taint) for row in added for taint in field.taints)
    ]
