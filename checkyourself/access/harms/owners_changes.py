"""Which changes to a row are for its owner alone to make."""

from checkyourself.access import privacy
from checkyourself.access.columns import is_holder_key
from checkyourself.access.handler import Handler
from checkyourself.access.privacy import Privacy
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, tables


def is_for_owners(project: Project, handler: Handler, change: Effect) -> bool:
    """Liking, joining and buying change a row that is someone else's, and are meant to."""
    others = (f for f in change.values if not is_holder_key(project, change.target, f.name))
    given = (Source.SESSION, *([] if _adds_to_private(project, handler, change) else [Source.SUM]))
    if any(f.tainted_by(*given) and not people.is_editor(f.column) for f in others):
        return False
    joins = any(
        added.keys == change.keys and added.tainted_by(Source.SESSION)
        for added in handler.before(change, Action.INSERT)
    )
    return not change.values or not (joins or all(map(_is_tally, change.values)))


def _adds_to_private(project: Project, handler: Handler, change: Effect) -> bool:
    """The caller says how much, of a row that only its owner sees, and pays with none of theirs."""
    if not any(f.tainted_by(Source.SUM) and f.tainted_by(*CONTROLLED) for f in change.values):
        return False
    updates = handler.doing(Action.UPDATE)
    is_transfer = any(key.tainted_by(Source.SESSION) for one in updates for key in one.keys)
    is_kept = privacy.privacy_of(project, change.target) >= Privacy.HABIT
    return is_kept and privacy.is_hidden(project, change.target) and not is_transfer


def _is_tally(field: Field) -> bool:
    sold = tables.is_stock(field.name) and ("crement" in field.name or not field.raw)
    return sold or tables.is_counter(field.column) or tables.is_casual(field.column)
