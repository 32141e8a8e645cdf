"""What signed-in users can do to each other's rows."""

from checkyourself.access import bypasses, flows, owners, privacy, purpose, scopes, ties, vouching
from checkyourself.access.columns import is_holder_key, is_id, parent_of, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.access.harms import listings, references
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.owners_changes import is_for_owners
from checkyourself.access.printed import printed_columns
from checkyourself.access.privacy import Privacy
from checkyourself.access.shared_checks import is_used_across_app
from checkyourself.access.sign_ups import lets_anyone_sign_up
from checkyourself.database.columns import columns_of, table_key
from checkyourself.database.schema.owners import ownership_of
from checkyourself.dataflow.effects import BUCKET, WRITES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, REST, Source
from checkyourself.dataflow.values import HOLE
from checkyourself.project.facts import Project
from checkyourself.vocabulary import secrets, tables
from checkyourself.vocabulary.words import snake


def unowned_rows(project: Project, handler: Handler) -> list[Harm]:
    """Worst first. The row that is named comes before its children, and deletion before change."""
    found, views = [], {"": handler}
    weakest = bypasses.with_weakest_filters(handler)
    for position, effect in enumerate(handler.effects):
        if effect.action not in (Action.READ, *WRITES) or not effect.privileged:
            continue
        role = scopes.peer_role(project, effect)
        seen = views[role] = views.get(role) or scopes.as_if_all_had(handler, role)
        judged = _judged(project, seen, seen.effects[position])
        if judged := judged or (
            None if role else _round_checks(project, weakest, position, effect)
        ):
            harm, is_certain = judged
            found.append((harm._replace(effect=effect, sent=role), is_certain))
    found.sort(key=lambda one: _rank(project, one[0]))
    return [harm if is_certain else harm._replace(gravity=SLIGHT) for harm, is_certain in found]


def _rank(project: Project, harm: Harm) -> tuple[int, ...]:
    return (
        harm.is_aside,
        harm.gravity,
        harm.outcome in (Outcome.ADD_TO_THEIRS, Outcome.PICK_BY_KEY),
        not any(is_id(project, harm.effect, key) for key in harm.effect.keys),
        harm.effect.action is Action.UPDATE,
    )


def _judged(project: Project, handler: Handler, effect: Effect) -> tuple[Harm, bool] | None:
    """The harm, and whether it is certain that nothing entitles the caller."""
    is_open = is_for_any_user(handler, effect) and not _is_vetted_for_all(project, handler, effect)
    if is_open and (harm := _harm(project, handler, effect)):
        return harm, not ties.may_be_entitled(bypasses.without_idle_roles(handler, effect), effect)
    harm = _past_check(project, handler, effect)
    return (harm._replace(is_aside=True), True) if harm else None


def _round_checks(
    project: Project, weakest: Handler, position: int, written: Effect
) -> tuple[Harm, bool] | None:
    effect = weakest.effects[position]
    seen = bypasses.without_idle_checks(project, weakest, effect)
    judged = _judged(project, seen, effect) if seen is not weakest or effect != written else None
    if judged is None:
        return None
    harm, is_certain = judged
    if effect == written and harm.outcome in (Outcome.PICK_BY_ID, Outcome.PICK_BY_PARENT):
        harm = harm._replace(outcome=Outcome.PICK_ROUND_CHECK)
    if effect != written and harm.outcome is Outcome.LIST_EVERYONES:
        harm = harm._replace(gravity=SERIOUS)  # The filter shows what was meant.
    return harm._replace(is_aside=True), is_certain


def _past_check(project: Project, handler: Handler, effect: Effect) -> Harm | None:
    """The handler ties something to the caller, and then trusts another id from the request."""
    is_sent = effect.guards.signed_in and effect.tainted_by(*CONTROLLED)
    if not is_sent or not ties.is_checked_plainly(handler, effect):
        return None
    if effect.action is not Action.READ and (harm := references.planted(project, handler, effect)):
        return harm
    keys = [key for key in effect.keys if key.taints or HOLE in key.text]
    if GuardKind.OWNER not in effect.guards.kinds or effect.action is Action.INSERT or not keys:
        return None
    if not all(vouching.is_unexamined(project, handler, key) for key in keys):
        return None
    harm = _harm(project, handler, effect)
    if not harm or harm.outcome not in (Outcome.PICK_BY_ID, Outcome.PICK_BY_PARENT):
        return None
    return harm._replace(outcome=Outcome.PICK_PAST_CHECK) if harm.gravity < SLIGHT else None


def is_for_any_user(handler: Handler, effect: Effect) -> bool:
    if not effect.privileged or not effect.guards.signed_in or ties.is_trusted(effect):
        return False
    if any(handler.before(effect, Action.CONFIRM)):  # The provider vouches for the id.
        return False
    if _was_found_for_caller(handler, effect):
        return False
    keys = (key for key in effect.keys if not _leaves_out(key))
    return not (any(map(ties.may_be_owner, keys)) or ties.is_tied_to_caller(handler, effect))


def _leaves_out(key: Field) -> bool:
    """`id: { not: me }` finds everyone else."""
    return key.name in ("id.not", "_id.not", "not.id", "not._id")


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
        return references.addition(project, handler, effect)
    if effect.store == BUCKET:
        is_private = privacy.is_any_private_file(handler, effect)
        return Harm(SERIOUS, effect, Outcome.READ_FILES) if is_private else None
    reads = effect.action is Action.READ
    if not (_shown(handler, effect) if reads else is_for_owners(project, handler, effect)):
        return None
    if reads and privacy.is_account(project, effect.target):
        return _shows_people(project, handler, effect)
    if reads and listings.is_listing(project, effect):
        is_kept = _is_kept_to_owner(project, handler, effect.target)
        return listings.listing(project, handler, effect) if is_kept else None
    picked = next(filter(None, (_picked_table(project, effect, key) for key in effect.keys)), "")
    if _is_nobodys(project, effect):
        return None
    if not (picked or reads):
        picked = _picked_before(project, handler, effect)
    if not (reads or effect.keys):
        return listings.change_of_all(project, handler, effect)
    if not picked:
        return None if reads else _by_other_key(project, handler, effect)
    if reads and not _is_private(project, handler, effect, picked):
        return None
    outcome = Outcome.PICK_BY_ID if picked == effect.target else Outcome.PICK_BY_PARENT
    if _is_kept_to_owner(project, handler, picked):
        return Harm(SERIOUS if reads else GRAVE, effect, outcome, picked)
    if not reads and _is_left_to_admins(project, handler, effect):
        return Harm(SERIOUS, effect, Outcome.DO_AS_ADMINS)
    if not reads and _is_shared_by_all(project, handler, effect):
        return Harm(SERIOUS, effect, Outcome.CHANGE_SHARED)
    if table_key(picked) in owners.habits(project).stamped and not purpose.is_for_admins(handler):
        # In a tool for one team, who added a row may only be a note.
        is_certain = not reads and _are_strangers(project)
        return Harm(SERIOUS if is_certain else SLIGHT, effect, outcome, picked)
    return None


def _shown(handler: Handler, read: Effect) -> list[str]:
    return (
        flows.returns(handler, read) or flows.prompted(handler, read) or flows.copied(handler, read)
    )


def _are_strangers(project: Project) -> bool:
    """Anyone can sign up, and users form no teams."""
    return lets_anyone_sign_up(project) and not ownership_of(project).tenants


def _is_left_to_admins(project: Project, handler: Handler, change: Effect) -> bool:
    """Its rows are nobody's, and another handler lets only admins write the same."""
    managed = scopes.written_by_admins(project).get(table_key(change.target))
    if managed is None or purpose.is_for_admins(handler) or ties.may_have_unread_role(handler):
        return False
    if privacy.is_account(project, change.target) or tables.is_bookkeeping(change.target):
        return False
    if not any(is_id(project, change, key) for key in change.keys):
        return False
    sent = {snake(f.column) or REST for f in change.values if f.raw and f.tainted_by(*CONTROLLED)}
    return change.action is Action.DELETE or REST in sent or not sent.isdisjoint(managed)


def _is_shared_by_all(project: Project, handler: Handler, change: Effect) -> bool:
    """Anyone can sign up and gets rows of their own, but these are one set that everyone sees."""
    table, known = change.target, owners.habits(project)
    own = (name for name in known.limited & known.stamped if not privacy.is_account(project, name))
    if not any(own) or table_key(table) not in scopes.shown_to_all(project) - known.stamped:
        return False
    if (
        routes_to_users(project, table)
        or privacy.is_account(project, table)
        or tables.is_label(table)
    ):
        return False
    if purpose.is_for_admins(handler) or ties.may_have_unread_role(handler):
        return False
    is_chosen = any(field.raw and field.tainted_by(*CONTROLLED) for field in change.values)
    by_id = any(is_id(project, change, key) for key in change.keys)
    return by_id and (is_chosen or change.action is Action.DELETE) and lets_anyone_sign_up(project)


def _picked_before(project: Project, handler: Handler, change: Effect) -> str:
    """`where: { id: order.id }`, of rows that were found by nothing but an id from the caller."""
    ids = [t for key in change.keys if is_id(project, change, key) for t in key.taints]
    picked = (
        _picked_table(project, read, read.keys[0])
        for read in handler.before(change, Action.READ)
        if ids and read.target == change.target and len(read.keys) == len(change.keys) == 1
        if all(read.is_source_of(taint) and taint.last in ("id", "_id") for taint in ids)
    )
    return next(filter(None, picked), "")


def _by_other_key(project: Project, handler: Handler, change: Effect) -> Harm | None:
    """A slug, a name or a number picks the row as well as an id does. A secret is a right to it."""
    if not change.keys or not all(key.raw and key.tainted_by(*CONTROLLED) for key in change.keys):
        return None
    if any(secrets.is_token_column(key.name) or key in change.values for key in change.keys):
        return None
    if any(secrets.is_push_address(f"{snake(change.target)}_{key.column}") for key in change.keys):
        return None
    if privacy.is_account(project, change.target) or not _is_kept_to_owner(
        project, handler, change.target
    ):
        return None
    is_aimed = change.action is Action.DELETE or any(
        f.tainted_by(*CONTROLLED) for f in change.values
    )
    return Harm(GRAVE, change, Outcome.PICK_BY_KEY, change.keys[0].column) if is_aimed else None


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
    return "" if privacy.is_account(project, parent) else parent


def _is_kept_to_owner(project: Project, handler: Handler, table: str) -> bool:
    if purpose.is_for_admins(handler):
        return table_key(table) in owners.habits(project).limited_for_admins
    return owners.has_owner(project, table)


def _is_private(project: Project, handler: Handler, read: Effect, picked: str) -> bool:
    """Personal data, or whole rows that the rest of the project shows to their owners alone."""
    columns = _shown(handler, read)
    if any(tables.is_visibility(k.column) for k in read.keys):
        return False
    hidden = privacy.is_hidden(project, picked)
    if picked != read.target:
        is_kept = any(
            privacy.privacy_of(project, t) >= Privacy.HABIT for t in (picked, read.target)
        )
        is_own = tables.is_correspondence(read.target) or (
            is_kept and not tables.is_published(read.target)
        )
        # Anyone may see the job, and only whoever posted it the applications.
        is_entry = tables.is_sent_to_others(read.target) and not tables.is_published(read.target)
        is_personal = is_entry and privacy.holds_personal_data(project, read, columns)
        return (hidden and flows.is_content(columns) and is_own) or (
            is_personal and not tables.is_correspondence(read.target)
        )
    if privacy.holds_personal_data(project, read, columns):
        return True
    tests = handler.doing(Action.STATE_TEST)
    tested = (taint.last for test in tests for taint in test.tainted_by(Source.ROW))
    shared = any(map(tables.is_visibility, (*tested, *columns_of(project, picked))))
    is_kept = "" in columns or privacy.privacy_of(project, picked) >= Privacy.HABIT
    is_part = privacy.is_part_of_private(project, picked)
    return ((hidden and is_kept) or is_part) and flows.is_content(columns) and not shared


def _shows_people(project: Project, handler: Handler, read: Effect) -> Harm | None:
    """Users may see each other's profiles, and not each other's bank details."""
    columns = printed_columns(project, handler, read)
    keys = [key for key in read.keys if not _leaves_out(key)]
    usual = 0 if _are_strangers(project) else 1  # Colleagues are often shown an email address.
    is_listed = not keys and privacy.ways_to_reach(project, read, columns) > usual
    is_private = is_listed or privacy.holds_sensitive_data(project, read, columns)
    if purpose.is_for_admins(handler) or not is_private:
        return None
    if any(taint.source not in CONTROLLED for key in keys for taint in key.taints):
        return None
    by_id = any(is_id(project, read, key) for key in keys)
    return Harm(SERIOUS, read, Outcome.PICK_BY_ID if by_id else Outcome.LIST_EVERYONES)
