"""Queries that are not reported, where only the name of a table, column or route excuses them."""

from checkyourself.access import flows, privacy, purpose, ties
from checkyourself.access.columns import holds_accounts, is_holder_key, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.identity import claimed_by_strangers, supplied_by_users
from checkyourself.access.harms.ownership import is_for_any_user, unowned_rows
from checkyourself.access.harms.reads import needs_secret
from checkyourself.access.harms.strangers import harms
from checkyourself.access.owners import has_owner
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import people, secrets, tables


def excused_for_strangers(project: Project, handler: Handler) -> bool:
    effects = (e for e in handler.doing(*_MATTERS) if e.privileged and ties.is_open(e))
    return any(
        not _is_entitled(handler, effect) and _MATTERS[effect.action](project, handler, effect)
        for effect in effects
    ) and not (harms(project, handler) or claimed_by_strangers(project, handler))


def excused_for_users(project: Project, handler: Handler) -> bool:
    """Any user writes what they like to another's row, or reads what others keep to its owner."""

    def matters(effect: Effect) -> bool:
        if effect.action is Action.READ:
            is_kept = privacy.privacy_of(project, effect.target) >= Privacy.HABIT
            return is_kept and _shows(project, handler, effect)
        is_chosen = all(
            any(f.tainted_by(*CONTROLLED) for f in fs) for fs in (effect.keys, effect.values)
        )
        return is_chosen and has_owner(project, effect.target)

    return any(
        is_for_any_user(handler, effect) and not _is_entitled(handler, effect) and matters(effect)
        for effect in handler.doing(Action.READ, Action.UPDATE)
    ) and not (unowned_rows(project, handler) or supplied_by_users(project, handler))


def _is_entitled(handler: Handler, effect: Effect) -> bool:
    """The caller has a session or a secret for the row, or it is the record of a payment."""
    has_token = any(key.taints and secrets.is_token_column(key.name) for key in effect.keys)
    if effect.tainted_by(Source.SESSION) or has_token or needs_secret(effect):
        return True
    return purpose.records_payment(handler, effect) or bool(flows.compared_rows(handler, effect))


def _shows(project: Project, handler: Handler, read: Effect) -> bool:
    """Rows of people or their own, and not only those that are marked to be shown."""
    columns = flows.returns(handler, read)
    if not columns:
        return False
    if any(tables.is_visibility(k.column) and k.always_applies and not k.taints for k in read.keys):
        return False
    routes = routes_to_users(project, read.target)
    return (
        any(not people.is_record_of_who(route.columns[-1]) for route in routes)
        or has_owner(project, read.target)
        or privacy.privacy_of(project, read.target) is Privacy.POLICY
        or privacy.holds_personal_data(project, read, columns)
    )


def _adds(project: Project, _: Handler, insert: Effect) -> bool:
    """A new row harms nobody if it is in no one's name, and only trusted callers get to see it."""
    sent = [field for field in insert.values if field.tainted_by(*CONTROLLED)]
    if not sent or holds_accounts(project, insert.target):
        return False
    is_forged = any(is_holder_key(project, insert.target, field.column) for field in sent)
    return is_forged or table_key(insert.target) in _shown_tables(project)


@fact
def _shown_tables(project: Project) -> frozenset[str]:
    return frozenset(
        table_key(read.target)
        for handler in all_handlers(project)
        for read in handler.doing(Action.READ)
        if not ties.is_trusted(read) and flows.returns(handler, read)
    )


def _changes(_: Project, handler: Handler, effect: Effect) -> bool:
    """Unless the caller has no say in it, or it only steps a total by the server's own amount."""
    if effect.keys and not (flows.is_aimed(handler, effect) or effect.tainted_by(*CONTROLLED)):
        return False
    steps = (f.tainted_by(Source.SUM) and not f.tainted_by(*CONTROLLED) for f in effect.values)
    return not (effect.values and all(steps))


_MATTERS = {
    Action.READ: _shows,
    Action.INSERT: _adds,
    Action.UPDATE: _changes,
    Action.DELETE: _changes,
    # Only its name says what a database function does.
    Action.PROCEDURE: lambda *_: True,
}
