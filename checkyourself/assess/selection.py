"""Filters and pages an access map."""

from collections.abc import Collection, Iterator

from checkyourself.model.access import AccessMap, EntryPoint, MapPage, TableRights


def selected(
    whole: AccessMap,
    standings: Collection[str] = (),
    words: str = "",
    offset: int = 0,
    limit: int | None = None,
) -> MapPage:
    """The rows that have one of the standings, if any is given, and all of the words."""
    wanted = words.casefold().split()

    def is_kept(row: EntryPoint | TableRights) -> bool:
        text = " ".join(_searched(row)).casefold()
        return (not standings or row.standing in standings) and all(w in text for w in wanted)

    every: list[EntryPoint | TableRights] = [*whole.entry_points, *whole.tables]
    rows = list(filter(is_kept, every))
    end = len(rows) if limit is None else offset + limit
    part = whole._replace(
        entry_points=tuple(row for row in rows[offset:end] if isinstance(row, EntryPoint)),
        tables=tuple(row for row in rows[offset:end] if isinstance(row, TableRights)),
    )
    return MapPage(part, whole, len(rows), end if end < len(rows) else None)


def _searched(row: EntryPoint | TableRights) -> Iterator[str]:
    yield row.location.path if row.location else ""
    if isinstance(row, TableRights):
        yield from (row.kind, row.name, *row.visitor, *row.user, *row.owner)
        return
    yield from (row.label, row.callers, *(guard.text for guard in row.guards))
    for effect in row.effects:
        yield from (effect.action, effect.target, *effect.filters)
