"""Rows that a user puts under another's row, by a key that nothing checks."""

from checkyourself.access import owners, privacy, purpose, related, scopes, ties, vouching
from checkyourself.access.columns import (
    is_holder_key,
    is_id,
    parent_of,
    routes_to_tenants,
    routes_to_users,
)
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import columns_of, table_key
from checkyourself.database.schema.owners import ownership_of
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, tables


def addition(project: Project, handler: Handler, insert: Effect) -> Harm | None:
    """A row with no owner of its own, under a parent that the app shows to its owner alone."""
    table = insert.target
    if insert.tainted_by(Source.SESSION) or ties.may_be_entitled(handler, insert):
        return None
    if any(_may_be_stamp(project, insert, field) for field in insert.values):
        return None
    if tables.is_bookkeeping(table) or purpose.is_for_admins(handler):
        return None
    for _, parent in _private_parents(project, handler, insert):
        # That a parent can be shared lets others see it, and send it entries at most.
        is_kept = table_key(parent) in owners.habits(project).hidden
        is_certain = privacy.privacy_of(project, parent) >= Privacy.HABIT or (
            is_kept and not tables.is_sent_to_others(table)
        )
        return Harm(SERIOUS, insert, Outcome.ADD_TO_THEIRS, parent) if is_certain else None
    return None


def _may_be_stamp(project: Project, insert: Effect, field: Field) -> bool:
    if is_holder_key(project, insert.target, field.column):
        return not field.tainted_by(*CONTROLLED)
    is_about_who = not field.column.isidentifier() or people.is_record_of_who(field.column)
    return is_about_who and ties.may_be_owner(field)


def planted(project: Project, handler: Handler, write: Effect) -> Harm | None:
    """The caller's own row names another's private one, and the two are then shown together."""
    table = write.target
    if tables.is_bookkeeping(table) or tables.is_social(table) or people.is_member_table(table):
        return None
    if tables.is_sent_to_others(table) and not tables.is_correspondence(table):
        return None
    for field, parent in _private_parents(project, handler, write):
        if field in write.keys and write.site.name != "upsert":
            continue
        is_slip = _vets_other_parent(project, handler, write, parent)
        is_kept = is_slip or privacy.privacy_of(project, parent) >= Privacy.HABIT
        is_telling = is_slip or _is_telling(project, parent)
        is_added = scopes.is_read_through(project, table, parent)
        is_shown = is_added or (is_telling and scopes.is_read_through(project, parent, table))
        if (is_kept or scopes.is_sealed(project, parent)) and is_shown:
            # A key that names the row itself is an upsert's, and no look-up of the parent.
            earlier = set(map(id, handler.before(write, Action.READ)))
            others = tuple(
                e
                for e in handler.effects
                if e is not write and e.case in (0, write.case)
                if e.action is not Action.READ or id(e) in earlier or e.tainted_by(*CONTROLLED)
            )
            if vouching.is_unexamined(project, handler._replace(effects=others), field):
                gravity = SLIGHT if tables.is_label(parent) else SERIOUS
                outcome = Outcome.ADD_TO_THEIRS if is_added else Outcome.SHOW_THEIRS
                return Harm(gravity, write, outcome, parent)
    return None


def _is_telling(project: Project, table: str) -> bool:
    has_holder = routes_to_users(project, table) or routes_to_tenants(project, table)
    has_contacts = has_holder and any(map(people.is_contact_column, columns_of(project, table)))
    return bool(has_contacts) or tables.is_correspondence(table) or tables.is_private(table)


def _vets_other_parent(project: Project, handler: Handler, link: Effect, parent: str) -> bool:
    """It joins two rows that each have an owner, and makes sure of only one."""
    vetted = {table_key(r.target) for r in handler.before(link, Action.READ) if r.authorises}
    parents = {table_key(_parent(project, link, field)) for field in link.values}
    is_owned = any(route.is_direct for route in routes_to_users(project, parent))
    is_link = link.action is Action.INSERT and not link.tainted_by(Source.SESSION)
    is_kept = is_owned and table_key(parent) in owners.habits(project).hidden
    return is_link and is_kept and not vetted.isdisjoint(parents)


def _private_parents(project: Project, handler: Handler, write: Effect) -> list[tuple[Field, str]]:
    """Each key that the caller fills in, and its table. Loading their own may be to offer those."""
    reads = handler.doing(Action.READ)
    offered = {table_key(read.target) for read in reads if read.tainted_by(Source.SESSION)}
    return [
        (sent, parent)
        for field in (*write.values, *_keys_in_body(project, write))
        if (sent := _as_sent(project, reads, field))
        if (parent := _parent(project, write, field)) and table_key(parent) not in offered
        if not privacy.is_account(project, parent) and privacy.is_hidden(project, parent)
        if not _is_common(project, parent, write.target)
    ]


def _is_common(project: Project, parent: str, child: str) -> bool:
    """It is nobody's, and users see those that rows of their own name."""
    table = schema_of(project).table(parent)
    if table is None or table.id in ownership_of(project).tenants:
        return False
    has_holder = routes_to_users(project, parent) or routes_to_tenants(project, parent)
    is_held = has_holder or any(is_holder_key(project, parent, c.name) for c in table.columns)
    return not is_held and any(route.is_direct for route in routes_to_users(project, child))


def _parent(project: Project, write: Effect, field: Field) -> str:
    """Prisma also names it as `project: { connect: { id } }`."""
    relation, connects, _ = field.name.partition(".connect.")
    if connects:
        return related.table_at(project, write.target, (relation,))
    return parent_of(project, write, field)


def _keys_in_body(project: Project, write: Effect) -> list[Field]:
    """A new row that is made of the whole body gets from there the keys that nothing else sets."""
    whole = (f for f in write.values if f.name == "*" and f.raw and write.action is Action.INSERT)
    sent = [
        taint for field in whole for taint in field.tainted_by(*CONTROLLED) if taint.name == "body"
    ]
    fixed = {field.column for field in write.values}
    return [
        Field(name, frozenset((taint._replace(name=f"body.{name}"),)), raw=True)
        for taint in sent
        for name in columns_of(project, write.target)
        if name not in fixed
    ]


def _as_sent(project: Project, reads: list[Effect], field: Field) -> Field | None:
    """The request value in it, or the one by which the row whose id it holds was found."""
    if field.tainted_by(*CONTROLLED):
        return field
    ids = [taint for taint in field.taints if taint.last in ("id", "_id", "pk", taint.table)]
    found = (read for read in reads if len(read.keys) == 1 and any(map(read.is_source_of, ids)))
    keys = (read.keys[0] for read in found if is_id(project, read, read.keys[0]))
    return next((key for key in keys if key.tainted_by(*CONTROLLED)), None)
