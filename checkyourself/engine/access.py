"""What a change does to access, for a gate's summary."""

from checkyourself.access.changes.summary import entry_changes
from checkyourself.access.changes.tables.summary import table_changes
from checkyourself.model.access import AccessChange, Shift
from checkyourself.project.change import Change


def access_changes(change: Change) -> tuple[AccessChange, ...]:
    listed, order = set(change.head.paths), list(Shift)
    changes = (*entry_changes(change), *table_changes(change))
    found = (c for c in changes if c.location is None or c.location.path in listed)
    return tuple(sorted(dict.fromkeys(found), key=lambda c: (order.index(c.shift), c.subject)))
