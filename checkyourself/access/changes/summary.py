"""What a change does to the entry points, a line for each."""

from collections.abc import Iterator

from checkyourself.access import phrases
from checkyourself.access.changes.comparison import compared, losses
from checkyourself.access.changes.loss import Loss, sentence
from checkyourself.access.changes.strength import Fate
from checkyourself.access.entry_points import callers_of
from checkyourself.access.handler import Handler
from checkyourself.access.protections import Protections
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import CHANGES, Action
from checkyourself.model.access import AccessChange, Shift
from checkyourself.model.wording import first_few
from checkyourself.project.change import Change

_SHOWN = 3


def entry_changes(change: Change) -> Iterator[AccessChange]:
    found, head = compared(change), change.head
    worst: dict[int, Loss] = {}
    for loss in sorted(found.losses, key=lambda loss: -loss.fate):
        worst.setdefault(id(loss.after), loss)
    for lost in worst.values():
        shift = Shift.UNCONFIRMED if lost.fate is Fate.UNCONFIRMED else Shift.OPENED
        yield AccessChange(
            shift, lost.after.label, sentence(lost), first_line(head, lost.after.site)
        )
    for before, after in found.paired.both:
        if id(after) not in worst and (gained := _gains(change, before, after)):
            yield AccessChange(Shift.TIGHTENED, after.label, gained, first_line(head, after.site))
    for handler in found.paired.added:
        detail = _described(Protections(head, handler))
        yield AccessChange(Shift.ADDED, handler.label, detail, first_line(head, handler.site))
    for handler in found.paired.removed:
        if any(handler is one for one in found.vanished):
            detail = "is no longer seen to be served, though its code is still there."
            yield AccessChange(Shift.UNCONFIRMED, handler.label, detail, None)
        else:
            detail = f"was for {callers_of(Protections(change.base, handler))}."
            yield AccessChange(Shift.REMOVED, handler.label, detail, None)


def _gains(change: Change, before: Handler, after: Handler) -> str:
    """What undoing the change would take away."""
    undone = [loss for loss in losses(change.undone, after, before) if loss.fate > Fate.UNCONFIRMED]
    needs = [loss.needed for loss in undone if loss.kind != "filter"]
    filters = [
        f"`{loss.effect.target}` by {loss.needed}"
        for loss in undone
        if loss.kind == "filter" and loss.effect
    ]
    parts = [f"needs {first_few(needs, _SHOWN)}"] if needs else []
    parts += [f"filters {first_few(filters, _SHOWN)}"] if filters else []
    return f"now {', and '.join(parts)}." if parts else ""


def _described(protections: Protections) -> str:
    handler = protections.handler
    reads = [read for read in handler.doing(Action.READ) if protections.is_shown(read)]
    changes = [effect for effect in handler.doing(*CHANGES) if not effect.recovering]
    does = list(dict.fromkeys(map(phrases.of_effect, (*changes, *reads))))
    can = f", who can {first_few(does, _SHOWN)}" if does else ""
    return f"is for {callers_of(protections)}{can}."
