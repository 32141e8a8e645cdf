"""What signed-in users can do to each other's rows."""

from checkyourself.access import flows, owners, privacy, purpose, ties
from checkyourself.access.columns import holds_accounts, is_holder_key, is_id, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.access.shared_checks import is_used_across_app
from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import BUCKET, WRITES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, secrets, tables


def unowned_rows(project: Project, handler: Handler) -> list[Harm]:
    """Worst first. The row that is named comes before its children, and deletion before change."""
    queries = handler.doing(Action.READ, *WRITES)
    effects = (
        effect
        for effect in queries
        if is_for_any_user(handler, effect) and not _is_vetted_for_all(project, handler, effect)
    )
    found = [harm for effect in effects if (harm := _harm(project, handler, effect))]
    found.sort(
        key=lambda harm: (
            harm.gravity,
            harm.outcome in (Outcome.ADD_TO_THEIRS, Outcome.PICK_BY_KEY),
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
    if _was_found_for_caller(handler, effect):
        return False
    return not (any(map(ties.may_be_owner, effect.keys)) or ties.is_tied_to_caller(handler, effect))


def _is_vetted_for_all(project: Project, handler: Handler, effect: Effect) -> bool:
    """Code that the whole app shares has looked this very request value up among the caller's."""
    sent = {taint for key in effect.keys for taint in key.tainted_by(*CONTROLLED)}
    return any(
        read.authorises
        and not sent.isdisjoint(read.tainted_by(*CONTROLLED))
        and is_used_across_app(project, read.site)
        for read in handler.before(effect, Action.READ)
    )


def _was_found_for_caller(handler: Handler, effect: Effect) -> bool:
    """An earlier look-up of the same row also names an owner, whom opaque code supplies."""
    tested = flows.tested_rows(handler, effect)
    return any(
        set(effect.keys) < set(read.keys)
        and any(key.tainted_by(Source.OPAQUE) and ties.may_be_owner(key) for key in read.keys)
        and any(map(read.is_source_of, tested))
        for read in handler.before(effect, Action.READ)
        if effect.keys and read.target == effect.target
    )


def _harm(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    if effect.action is Action.INSERT:
        return _addition(project, handler, effect)
    if effect.store == BUCKET:
        is_private = privacy.is_any_private_file(handler, effect)
        return Harm(SERIOUS, effect, Outcome.READ_FILES) if is_private else None
    reads = effect.action is Action.READ
    if not (flows.returns(handler, effect) if reads else _is_for_owners(project, handler, effect)):
        return None
    if reads and _is_profile(project, effect.target):
        return _shows_people(project, handler, effect)
    if reads and all(_only_narrows(project, effect, key) for key in effect.keys):
        return _listing(project, handler, effect)
    picked = next(filter(None, (_picked_table(project, effect, key) for key in effect.keys)), "")
    if _is_nobodys(project, effect):
        return None
    if not (picked or reads) and _is_of_picked_row(project, handler, effect):
        picked = effect.target
    if not picked:
        return None if reads else _by_other_key(project, handler, effect)
    if reads and not _is_private(project, handler, effect, picked):
        return None
    outcome = Outcome.PICK_BY_ID if picked == effect.target else Outcome.PICK_BY_PARENT
    if _is_kept_to_owner(project, handler, picked):
        return Harm(SERIOUS if reads else GRAVE, effect, outcome, picked)
    if table_key(picked) in owners.habits(project).stamped and not purpose.is_for_admins(handler):
        return Harm(SLIGHT, effect, outcome, picked)
    return None


def _is_of_picked_row(project: Project, handler: Handler, change: Effect) -> bool:
    """`where: { id: order.id }`, of a row that was found by nothing but the caller's id."""
    ids = [t for key in change.keys if is_id(project, change, key) for t in key.taints]
    return len(change.keys) == 1 and any(
        [_picked_table(project, read, key) for key in read.keys] == [change.target]
        and all(read.is_source_of(taint) and taint.last in ("id", "_id") for taint in ids)
        for read in handler.before(change, Action.READ)
        if ids and read.target == change.target
    )


def _by_other_key(project: Project, handler: Handler, change: Effect) -> Harm | None:
    """A slug, a name or a number picks the row as well as an id does. A secret is a right to it."""
    if not change.keys or not all(key.raw and key.tainted_by(*CONTROLLED) for key in change.keys):
        return None
    if any(secrets.is_token_column(key.name) or key in change.values for key in change.keys):
        return None
    if _is_profile(project, change.target) or not _is_kept_to_owner(
        project, handler, change.target
    ):
        return None
    is_aimed = change.action is Action.DELETE or any(
        f.tainted_by(*CONTROLLED) for f in change.values
    )
    return Harm(GRAVE, change, Outcome.PICK_BY_KEY, change.keys[0].column) if is_aimed else None


def _addition(project: Project, handler: Handler, insert: Effect) -> Harm | None:
    """A row with no owner of its own, under a parent that the app shows to its owner alone."""
    if insert.tainted_by(Source.SESSION) or any(map(ties.may_be_owner, insert.values)):
        return None
    stamps = (f for f in insert.values if is_holder_key(project, insert.target, f.column))
    if any(not stamp.tainted_by(*CONTROLLED) for stamp in stamps):
        return None
    if ties.may_be_entitled(handler, insert):
        return None
    if tables.is_bookkeeping(insert.target) or purpose.is_for_admins(handler):
        return None
    for field in (field for field in insert.values if field.tainted_by(*CONTROLLED)):
        parent = parent_of(project, insert, field)
        if parent and not _is_profile(project, parent) and _is_hidden(project, parent):
            is_certain = privacy.privacy_of(project, parent) >= Privacy.HABIT
            return Harm(SERIOUS, insert, Outcome.ADD_TO_THEIRS, parent) if is_certain else None
    return None


def _only_narrows(project: Project, read: Effect, key: Field) -> bool:
    """A status, a date or a search, which leaves rows of every owner."""
    if is_id(project, read, key) or parent_of(project, read, key) or key.name in ("?", "*"):
        return False
    if any(taint.source not in CONTROLLED for taint in key.taints):
        return False
    return tables.is_state_column(key.column) or tables.is_search(key.name)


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
    if any(tables.is_visibility(k.column) for k in read.keys):
        return False
    hidden = _is_hidden(project, picked)
    if picked != read.target:
        is_kept = privacy.privacy_of(project, picked) >= Privacy.HABIT
        is_own = tables.is_correspondence(read.target) or (
            is_kept and not tables.is_published(read.target)
        )
        return hidden and flows.is_content(columns) and is_own
    if privacy.holds_personal_data(project, read, columns):
        return True
    tests = handler.doing(Action.STATE_TEST)
    tested = (taint.last for test in tests for taint in test.tainted_by(Source.ROW))
    shared = any(map(tables.is_visibility, (*tested, *columns_of(project, picked))))
    is_kept = "" in columns or privacy.privacy_of(project, picked) >= Privacy.HABIT
    return hidden and is_kept and flows.is_content(columns) and not shared


def _is_hidden(project: Project, table: str) -> bool:
    known = owners.habits(project)
    is_kept = table_key(table) in known.limited - known.listed and not tables.is_published(table)
    return is_kept or privacy.privacy_of(project, table) is Privacy.POLICY


def _shows_people(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """Users may see each other's profiles, and not each other's bank details."""
    columns = flows.returns(handler, read)
    is_listed = not read.keys and privacy.holds_ways_to_reach(project, read, columns)
    is_private = is_listed or privacy.holds_sensitive_data(project, read, columns)
    if purpose.is_for_admins(handler) or not is_private:
        return None
    if any(taint.source not in CONTROLLED for key in read.keys for taint in key.taints):
        return None
    by_id = any(is_id(project, read, key) for key in read.keys)
    return Harm(SERIOUS, read, Outcome.PICK_BY_ID if by_id else Outcome.LIST_EVERYONES)


def _listing(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """A query that no filter keeps to one owner, of private rows that have owners."""
    if not _is_kept_to_owner(project, handler, read.target):
        return None
    columns = flows.returns(handler, read)
    evidence = privacy.privacy_of(project, read.target) if "" in columns else Privacy.NONE
    if evidence is Privacy.POLICY or privacy.holds_personal_data(project, read, columns):
        return Harm(SERIOUS, read, Outcome.LIST_EVERYONES)
    is_hidden = evidence is Privacy.HABIT and not tables.is_published(read.target)
    return Harm(SLIGHT, read, Outcome.LIST_EVERYONES) if is_hidden else None
