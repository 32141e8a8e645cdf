"""What a change does to access, for a gate's summary."""

from checkyourself.access.changes.summary import entry_changes
from checkyourself.access.changes.tables.summary import table_changes
from checkyourself.engine.deployed import as_deployed
from checkyourself.model.access import AccessChange, Shift
from checkyourself.project.change import Change


def access_changes(change: Change) -> tuple[AccessChange, ...]:
    listed, order = set(change.head.paths), list(Shift)
    changes = (*entry_changes(change), *_lasting(change))
    found = (c for c in changes if c.location is None or c.location.path in listed)
    return tuple(sorted(dict.fromkeys(found), key=lambda c: (order.index(c.shift), c.subject)))


def _lasting(change: Change) -> list[AccessChange]:
    """Rewriting a migration that has run closes nothing in a deployed database."""
    found, closing = list(table_changes(change)), (Shift.TIGHTENED, Shift.REMOVED)
    if not (any(c.shift in closing for c in found) and (deployed := as_deployed(change))):
        return found
    real = {(c.shift, c.subject) for c in table_changes(Change(change.base, deployed))}
    return [c for c in found if c.shift not in closing or (c.shift, c.subject) in real]
