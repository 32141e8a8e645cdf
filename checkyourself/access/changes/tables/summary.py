"""What a change does to the rights on tables, a line for each."""

from collections.abc import Iterator

from checkyourself.access.changes.tables.comparison import differences
from checkyourself.access.changes.tables.differences import Subject, Widening
from checkyourself.access.changes.tables.gains import Fate
from checkyourself.access.changes.tables.sentences import alike, doing, sentence
from checkyourself.access.tables import table_rights
from checkyourself.model.access import AccessChange, Shift, TableRights
from checkyourself.model.wording import listed
from checkyourself.project.change import Change

_SHIFTS = {Fate.EXTENDED: Shift.ADDED, Fate.UNCONFIRMED: Shift.UNCONFIRMED}


def table_changes(change: Change) -> Iterator[AccessChange]:
    done, undone = differences(change), differences(change.undone)
    added = {rights.name for rights in done.added}
    widened = _by_subject(
        [w for w in done.widenings if w.fate > Fate.EXTENDED or w.subject.name not in added]
    )
    for subject, found in widened.items():
        worst = alike(found)[0]
        text = sentence(found, "it")
        detail = f"has changed: {text[0].lower()}{text[1:]}"
        yield AccessChange(_SHIFTS.get(worst.fate, Shift.OPENED), subject.name, detail, worst.at)
    gone = {rights.name for rights in undone.added}
    narrowed = [w for w in undone.widenings if w.fate is not Fate.UNCONFIRMED]
    for subject, found in _by_subject(narrowed).items():
        is_replaced = any(w.fate is Fate.UNCONFIRMED for w in widened.get(subject, ()))
        if subject.name not in gone | added and not is_replaced:
            yield _tightened(change, subject, alike(found))
    for rights in done.added:
        yield AccessChange(Shift.ADDED, rights.name, _described(rights, "lets"), rights.location)
    for rights in undone.added:
        yield AccessChange(Shift.REMOVED, rights.name, _described(rights, "let"), None)


def _by_subject(widenings: list[Widening]) -> dict[Subject, list[Widening]]:
    found: dict[Subject, list[Widening]] = {}
    for widening in widenings:
        found.setdefault(widening.subject, []).append(widening)
    return found


def _tightened(change: Change, subject: Subject, undone: list[Widening]) -> AccessChange:
    """From what undoing the change would widen."""
    found, act = undone[0], doing(undone, "it")
    if found.needed and found.fate is not Fate.EXTENDED:
        return AccessChange(
            Shift.TIGHTENED, subject.name, f"now needs {found.needed} for {act}.", found.was
        )
    who = found.gainers or (f"whoever meets {found.needs}" if found.needs else "some callers")
    places = (r.location for r in table_rights(change.head) if r.name == subject.name)
    detail = f"is no longer open to {who} for {act}."
    return AccessChange(Shift.TIGHTENED, subject.name, detail, next(places, None))


def _described(rights: TableRights, lets: str) -> str:
    audiences = {
        "anyone": rights.visitor,
        "any signed-in user": [verb for verb in rights.user if verb not in rights.visitor],
        "those who meet its conditions": rights.owner,
    }
    parts = [f"{who} {listed(verbs)}" for who, verbs in audiences.items() if verbs]
    return f"{lets} {', and '.join(parts) or 'no client in'}. {rights.doubt}".strip()
