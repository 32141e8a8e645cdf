"""New rows that a user puts under another's row, by a key that nothing checks."""

from checkyourself.access import owners, privacy, purpose, scopes, ties, vouching
from checkyourself.access.columns import is_holder_key, parent_of
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import Effect
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, tables


def addition(project: Project, handler: Handler, insert: Effect) -> Harm | None:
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
        if (
            parent
            and not privacy.is_account(project, parent)
            and privacy.is_hidden(project, parent)
        ):
            # That a parent can be shared lets others see it, and send it entries at most.
            is_kept = table_key(parent) in owners.habits(project).hidden
            is_certain = privacy.privacy_of(project, parent) >= Privacy.HABIT or (
                is_kept and not tables.is_sent_to_others(insert.target)
            )
            return Harm(SERIOUS, insert, Outcome.ADD_TO_THEIRS, parent) if is_certain else None
    return None


def planted(project: Project, handler: Handler, insert: Effect) -> Harm | None:
    """The caller's own row names another's private one, whose owner then gets it with theirs."""
    table = insert.target
    if tables.is_bookkeeping(table) or tables.is_social(table) or people.is_member_table(table):
        return None
    if tables.is_sent_to_others(table) and not tables.is_correspondence(table):
        return None
    for field in (field for field in insert.values if field.tainted_by(*CONTROLLED)):
        parent = parent_of(project, insert, field)
        if not parent or privacy.is_account(project, parent):
            continue
        is_private = privacy.is_hidden(project, parent) and (
            scopes.is_sealed(project, parent)
            or privacy.privacy_of(project, parent) >= Privacy.HABIT
        )
        if (
            is_private
            and scopes.is_read_through(project, table, parent)
            and vouching.is_unexamined(project, handler, field)
        ):
            return Harm(SERIOUS, insert, Outcome.ADD_TO_THEIRS, parent)
    return None
