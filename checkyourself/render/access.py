"""What every view of the access map, and of a change to it, says in the same words."""

from collections import Counter
from collections.abc import Iterable, Sequence

from checkyourself.model.access import (
    AccessChange,
    AccessMap,
    EntryPoint,
    MapPage,
    MappedEffect,
    MappedGuard,
    Shift,
    Standing,
    TableRights,
)
from checkyourself.model.wording import counted, first_few, listed

CHANGE_TITLE = "What this change does to access"
GAPS_TITLE = "Not on this map"
TABLES_TITLE = "What browsers reach directly"
HEADINGS = {
    Standing.OPEN: "Open to anyone",
    Standing.UNCONFIRMED: "Could not tell",
    Standing.GUARDED: "Guarded",
}
ENTRY_HEADS = ("Entry point", "Who may call it", "What it reaches")
RIGHT_HOLDERS = ("A visitor", "Any user", "An owner")
CAUTION = "Open is not always wrong, and guarded is not always enough: a scan judges that."
# What is done to the target. The worst comes first, so that a cut list keeps it.
_TO_TARGET = {
    "delete": "deletes from",
    "update": "changes",
    "insert": "adds to",
    "procedure": "runs",
    "read": "reads",
}
_DEEDS = {
    "shell": "runs a command",
    "eval": "evaluates code",
    "deserialise": "deserialises data",
    "account": "manages accounts",
    "billing": "changes billing",
    "charge": "starts a payment",
    "portal": "opens billing pages",
    "confirm": "looks up a payment",
    "model": "calls a paid model",
    "message": "sends messages",
    "upload": "stores uploads",
    "file": "uses files",
    "sql": "runs SQL",
    "fetch": "calls another server",
}
_TARGETS = 4
_OPAQUE = "opaque"
_ALL_RIGHTS = {"read", "insert", "update", "delete"}


def shift_tally(changes: Iterable[AccessChange]) -> str:
    """As in "2 opened, 1 added"."""
    counts = Counter(change.shift for change in changes)
    return ", ".join(f"{counts[shift]:,} {shift}" for shift in Shift if counts[shift])


def standing_tally(rows: Iterable[EntryPoint | TableRights]) -> str:
    counts = Counter(row.standing for row in rows)
    return ", ".join(
        f"{counts[standing]:,} {standing}" for standing in Standing if counts[standing]
    )


def overview(found: AccessMap) -> list[str]:
    """A sentence for the entry points, and one for the tables if there are any."""
    sentences = ["No entry point was found."]
    if entries := found.entry_points:
        sentences = [f"{counted(len(entries), 'entry point')}: {standing_tally(entries)}."]
    if tables := found.tables:
        kinds = Counter(table.kind for table in tables).most_common()
        what = listed([counted(count, kind) for kind, count in kinds], len(kinds))
        sentences.append(f"Browsers reach {what} directly: {standing_tally(tables)}.")
    return sentences


def extent(page: MapPage) -> str:
    """How much of the map is shown. Nothing, if all of it is."""
    shown, whole = (len(m.entry_points) + len(m.tables) for m in (page.part, page.whole))
    if shown == whole:
        return ""
    matching = f" of the {page.matching:,} that match" if page.matching < whole else ""
    more = f" For more, pass `--offset {page.next_offset}`." if page.next_offset else ""
    return f"Showing {shown:,}{matching}.{more}" if page.matching else "None matches."


def by_callers(entries: Iterable[EntryPoint]) -> list[tuple[str, list[EntryPoint]]]:
    """Those whom the same callers reach. The fewest conditions come first."""
    groups: dict[str, list[EntryPoint]] = {}
    for entry in entries:
        groups.setdefault(entry.callers, []).append(entry)
    return sorted(groups.items(), key=lambda group: (group[0].count("`"), group[0]))


def in_order(entries: Sequence[EntryPoint]) -> list[EntryPoint]:
    """For a table. The open and doubtful keep their order, and the guarded go by their callers."""
    guarded = by_callers(entry for entry in entries if entry.standing is Standing.GUARDED)
    others = (entry for entry in entries if entry.standing is not Standing.GUARDED)
    return [*others, *(entry for _, group in guarded for entry in group)]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def reach(entry: EntryPoint, *, in_full: bool = False, routine: bool = False) -> list[str]:
    """A phrase for each thing that it does: "reads `notes` (by `teamId`)"."""
    most = len(entry.effects) if in_full else _TARGETS
    done: dict[str, list[MappedEffect]] = {}
    for effect in entry.effects:
        if routine or not effect.routine or entry.standing is Standing.UNCONFIRMED:
            done.setdefault(effect.action, []).append(effect)
    phrases = [
        f"{verb} {first_few(_targets(done[action]), most)}"
        for action, verb in _TO_TARGET.items()
        if action in done
    ]
    phrases += (deed for action, deed in _DEEDS.items() if action in done)
    if unread := done.get(_OPAQUE):
        names = dict.fromkeys(e.target.rpartition(".")[2] for e in unread if e.target)
        what = first_few([f"`{name}`" for name in names], most) or "code"
        phrases.append(f"calls {what} (not followed)")
    return phrases


def _targets(effects: Sequence[MappedEffect]) -> list[str]:
    """A filter is named only if every query of that table has one."""
    filters: dict[str, list[tuple[str, ...]]] = {}
    for effect in effects:
        filters.setdefault(effect.target, []).append(effect.filters)
    named = []
    for target, of_each in filters.items():
        columns = dict.fromkeys(c for one in of_each for c in one) if all(of_each) else {}
        by = f" (by {', '.join(f'`{column}`' for column in columns)})" if columns else ""
        named.append((f"`{target}`" if target else "a table") + by)
    return named


def needs(guard: MappedGuard) -> str:
    return f"needs {guard.text}" + ("" if guard.always else " on some paths")


def table_label(table: TableRights) -> str:
    return table.name if table.kind == "table" else f"{table.name} ({table.kind})"


def rights(table: TableRights) -> list[str]:
    """What each of `RIGHT_HOLDERS` may do."""
    none = "?" if table.doubt else "-"
    every = (table.visitor, table.user, table.owner)
    return ["all" if set(verbs) >= _ALL_RIGHTS else ", ".join(verbs) or none for verbs in every]
