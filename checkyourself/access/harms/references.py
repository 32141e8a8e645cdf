"""Rows that a user puts under another's row, by a key that nothing checks."""

from checkyourself.access import owners, privacy, purpose, scopes, ties, vouching
from checkyourself.access.columns import is_holder_key, is_id, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import table_key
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
        is_kept = privacy.privacy_of(project, parent) >= Privacy.HABIT
        is_telling = tables.is_correspondence(parent) or tables.is_private(parent)
        is_shown = scopes.is_read_through(project, table, parent) or (
            is_telling and scopes.is_read_through(project, parent, table)
        )
        if (is_kept or scopes.is_sealed(project, parent)) and is_shown:
            # A key that names the row itself is an upsert's, and no look-up of the parent.
            others = tuple(
                e for e in handler.effects if e is not write and e.case in (0, write.case)
            )
            if vouching.is_unexamined(project, handler._replace(effects=others), field):
                gravity = SLIGHT if tables.is_label(parent) else SERIOUS
                return Harm(gravity, write, Outcome.ADD_TO_THEIRS, parent)
    return None


def _private_parents(project: Project, handler: Handler, write: Effect) -> list[tuple[Field, str]]:
    """Each key that the caller fills in, and its table. Loading their own may be to offer those."""
    reads = handler.doing(Action.READ)
    offered = {table_key(read.target) for read in reads if read.tainted_by(Source.SESSION)}
    return [
        (sent, parent)
        for field in write.values
        if (sent := _as_sent(project, reads, field))
        if (parent := parent_of(project, write, field)) and table_key(parent) not in offered
        if not privacy.is_account(project, parent) and privacy.is_hidden(project, parent)
    ]


def _as_sent(project: Project, reads: list[Effect], field: Field) -> Field | None:
    """The request value in it, or the one by which the row whose id it holds was found."""
    if field.tainted_by(*CONTROLLED):
        return field
    ids = [taint for taint in field.taints if taint.last in ("id", "_id", "pk", taint.table)]
    found = (read for read in reads if len(read.keys) == 1 and any(map(read.is_source_of, ids)))
    keys = (read.keys[0] for read in found if is_id(project, read, read.keys[0]))
    return next((key for key in keys if key.tainted_by(*CONTROLLED)), None)
