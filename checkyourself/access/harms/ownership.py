"""What signed-in users can do to each other's rows."""

from checkyourself.access import flows, owners, privacy, purpose, ties
from checkyourself.access.columns import holds_accounts, is_holder_key, is_id, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, tables


def unowned_rows(project: Project, handler: Handler) -> list[Harm]:
    """Worst first. The row that is named comes before its children, and deletion before change."""
    queries = handler.doing(Action.READ, Action.UPDATE, Action.DELETE)
    effects = (effect for effect in queries if is_for_any_user(handler, effect))
    found = [harm for effect in effects if (harm := _harm(project, handler, effect))]
    found.sort(
        key=lambda harm: (
            harm.gravity,
            not any(is_id(project, harm.effect, key) for key in harm.effect.keys),
            harm.effect.action is Action.UPDATE,
        )
    )
    return [
        harm._replace(gravity=SLIGHT) if ties.may_be_entitled(handler, harm.effect) else harm
        for harm in found
    ]


def is_for_any_user(handler: Handler, effect: Effect) -> bool:
    if not effect.privileged or not effect.guards.signed_in or ties.is_trusted(effect):
        return False
    if any(handler.before(effect, Action.CONFIRM)):  # The provider vouches for the id.
        return False
    return not (any(map(ties.may_be_owner, effect.keys)) or ties.is_tied_to_caller(handler, effect))


def _harm(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    reads = effect.action is Action.READ
    if not (flows.returns(handler, effect) if reads else _is_for_owners(project, handler, effect)):
        return None
    if reads and not effect.keys:
        return _listing(project, handler, effect)
    picked = next(filter(None, (_picked_table(project, effect, key) for key in effect.keys)), "")
    if not picked or _is_nobodys(project, effect):
        return None
    if reads and not _is_private(project, handler, effect, picked):
        return None
    outcome = Outcome.PICK_BY_ID if picked == effect.target else Outcome.PICK_BY_PARENT
    if _is_kept_to_owner(project, handler, picked):
        return Harm(SERIOUS if reads else GRAVE, effect, outcome, picked)
    if table_key(picked) in owners.habits(project).stamped and not purpose.is_for_admins(handler):
        return Harm(SLIGHT, effect, outcome, picked)
    return None


def _is_nobodys(project: Project, effect: Effect) -> bool:
    """The query asks for a row that has no owner yet, as one does to claim it."""
    empty = (key for key in effect.keys if not key.taints and key.text == "null")
    return any(is_holder_key(project, effect.target, key.name) for key in empty)


def _picked_table(project: Project, effect: Effect, key: Field) -> str:
    """The table whose id the caller gives: the query's own, or that of its rows' parent."""
    if not key.tainted_by(*CONTROLLED):
        return ""
    if is_id(project, effect, key):
        return effect.target
    parent = parent_of(project, effect, key)
    return "" if _is_profile(project, parent) else parent


def _is_profile(project: Project, table: str) -> bool:
    return people.names_account(table) or holds_accounts(project, table)


def _is_kept_to_owner(project: Project, handler: Handler, table: str) -> bool:
    if purpose.is_for_admins(handler):
        return table_key(table) in owners.habits(project).limited_for_admins
    return owners.has_owner(project, table)


def _is_for_owners(project: Project, handler: Handler, change: Effect) -> bool:
    """Liking, joining and buying change a row that is someone else's, and are meant to."""
    others = (f for f in change.values if not is_holder_key(project, change.target, f.name))
    if any(field.tainted_by(Source.SESSION, Source.SUM) for field in others):
        return False
    joins = any(
        added.keys == change.keys and added.tainted_by(Source.SESSION)
        for added in handler.before(change, Action.INSERT)
    )
    return not change.values or not (joins or all(map(_is_tally, change.values)))


def _is_tally(field: Field) -> bool:
    sold = tables.is_stock(field.name) and ("crement" in field.name or not field.raw)
    return sold or tables.is_counter(field.column) or tables.is_casual(field.column)


def _is_private(project: Project, handler: Handler, read: Effect, picked: str) -> bool:
    """Personal data, or whole rows that the rest of the project shows to their owners alone."""
    columns = flows.returns(handler, read)
    if _is_profile(project, read.target) or any(tables.is_visibility(k.column) for k in read.keys):
        return False
    known = owners.habits(project)
    hidden = table_key(picked) in known.limited - known.listed and not tables.is_published(picked)
    hidden = hidden or privacy.privacy_of(project, picked) is Privacy.POLICY
    if picked != read.target:
        return hidden and "" in columns and tables.is_correspondence(read.target)
    if privacy.holds_personal_data(project, read, columns):
        return True
    tests = handler.doing(Action.STATE_TEST)
    tested = (taint.last for test in tests for taint in test.tainted_by(Source.ROW))
    shared = any(map(tables.is_visibility, (*tested, *columns_of(project, picked))))
    return hidden and "" in columns and not shared


def _listing(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """A query with no filter at all, of private rows that have owners."""
    if _is_profile(project, read.target) or not _is_kept_to_owner(project, handler, read.target):
        return None
    columns = flows.returns(handler, read)
    evidence = privacy.privacy_of(project, read.target) if "" in columns else Privacy.NONE
    if evidence is Privacy.POLICY or privacy.holds_personal_data(project, read, columns):
        return Harm(SERIOUS, read, Outcome.LIST_EVERYONES)
    is_hidden = evidence is Privacy.HABIT and not tables.is_published(read.target)
    return Harm(SLIGHT, read, Outcome.LIST_EVERYONES) if is_hidden else None
