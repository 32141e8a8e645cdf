"""What a stranger can add through a query.

A new row is meant to come from strangers if it is in no one's name, gives no right, and goes into
no one's private rows. Names only raise that.
"""

from checkyourself.access import flows, privacy, public_writes, purpose
from checkyourself.access.columns import column_of, holds_accounts, is_user_key, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, HARMLESS, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.writes import is_bookkeeping
from checkyourself.access.owners import habits
from checkyourself.access.privacy import Privacy
from checkyourself.access.public_writes import is_chosen
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import money, people, rights, routes, tables
from checkyourself.vocabulary.words import snake

_ENDING = Regex(r"(?:ies|y|s)$")


def insert(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    table = effect.target
    owners = [field for field in effect.values if _names_owner(project, table, field)]
    if any(owner.tainted_by(Source.SESSION) for owner in owners):
        return None
    if is_bookkeeping(handler, effect) or purpose.records_payment(handler, effect):
        return None
    forged = list(filter(is_chosen, owners))
    if purpose.is_for_strangers(handler):
        harm = _by_shape(project, handler, effect, forged)
        return harm._replace(is_aside=True) if harm else None
    if purpose.is_for_admins(handler) or purpose.is_meant_to_be_guarded(handler):
        return Harm(GRAVE, effect, Outcome.ADD)
    is_granting = rights.is_granting(table) and not public_writes.signs_up(project, handler, effect)
    if is_granting and any(map(is_chosen, effect.values)):
        return Harm(GRAVE, effect, Outcome.ADD)
    if _is_its_resource(project, handler, effect):
        return Harm(SLIGHT if routes.is_beacon(handler.route) else GRAVE, effect, Outcome.ADD)
    harm = _by_shape(project, handler, effect, forged)
    if harm is None and (forged or not _is_for_entries(project, table)):
        return Harm(HARMLESS, effect, Outcome.ADD)
    return harm


def _names_owner(project: Project, table: str, field: Field) -> bool:
    is_named = people.is_identity(field.column) or people.is_author(field.name)
    return is_named or is_user_key(project, table, field.column)


def _by_shape(
    project: Project, handler: Handler, effect: Effect, forged: list[Field]
) -> Harm | None:
    table = effect.target
    if public_writes.signs_up(project, handler, effect) or tables.is_casual(table):
        return None
    if public_writes.issues_code(effect) and not handler.doing(Action.HAND_OVER):
        return None
    if forged:
        if rights.is_granting(table) or any(map(public_writes.gives_right, effect.values)):
            return Harm(GRAVE, effect, Outcome.ADD_IN_ANY_NAME)
        is_signed = _is_signed(project, handler, effect, forged)
        return Harm(SERIOUS if is_signed else SLIGHT, effect, Outcome.ADD_IN_ANY_NAME)
    if _is_form(project, effect) or not any(map(is_chosen, effect.values)):
        return None
    if table_key(table) in habits(project).curated:
        return Harm(SERIOUS, effect, Outcome.ADD)
    if _is_into_private_rows(project, effect):
        is_invited = bool(flows.tested_rows(handler, effect))
        return Harm(SLIGHT if is_invited else SERIOUS, effect, Outcome.ADD)
    return None


def _is_signed(project: Project, handler: Handler, effect: Effect, owners: list[Field]) -> bool:
    """The row counts as that user's own. A form may only note who says that they sent it."""
    table = effect.target
    keys = [column_of(project, table, owner.column) for owner in owners]
    if any(key and key.references and not key.nullable for key in keys):
        return True
    if not any(owner.raw for owner in owners) and not tables.is_inbox(table):
        return False
    has_sender = any(people.is_contact_column(f.column) and is_chosen(f) for f in effect.values)
    is_note = purpose.is_for_strangers(handler) or has_sender or not tables.is_inbox(table)
    return not is_note or money.is_payable(table) or tables.is_signed_work(table)


def _is_form(project: Project, effect: Effect) -> bool:
    """Visitors send it in: it says how to reach its sender, and other visitors do not see it."""
    table = effect.target
    if _is_for_entries(project, table):
        return True
    has_sender = any(people.is_contact_column(field.column) for field in effect.values)
    return has_sender and table_key(table) not in habits(project).listed


def _is_for_entries(project: Project, table: str) -> bool:
    return tables.is_inbox(table) or people.may_sign_up(table) or holds_accounts(project, table)


def _is_into_private_rows(project: Project, effect: Effect) -> bool:
    """The caller names its parent, and other entry points keep both to that parent's owner."""
    parents = (parent_of(project, effect, field) for field in effect.values if is_chosen(field))
    return privacy.privacy_of(project, effect.target) >= Privacy.HABIT and any(
        parent and privacy.privacy_of(project, parent) >= Privacy.HABIT for parent in parents
    )


def _is_its_resource(project: Project, handler: Handler, effect: Effect) -> bool:
    """`POST /products` adds a product. Other inserts are a side effect of something else."""
    table = effect.target
    if handler.method == "GET" or handler.doing(Action.LLM, Action.MESSAGE):
        return False
    if tables.is_casual(table) or tables.is_started_by_visitors(table) or _is_form(project, effect):
        return False
    stem = _ENDING.sub("", snake(table).rpartition("_")[2])
    named = stem in snake(handler.route) or routes.creates(purpose.action_of(handler))
    return named and any(map(is_chosen, effect.fields))
