"""The access map as a JSON document."""

from collections.abc import Sequence
from typing import Any

from checkyourself import __version__
from checkyourself.model.access import EntryPoint, MapPage, Standing, TableRights
from checkyourself.render.envelope import Json, envelope


def map_json(page: MapPage) -> Json:
    whole = page.whole
    return {
        **envelope("map"),
        "version": __version__,
        "project": whole.project,
        "counts": {"entry_points": _counts(whole.entry_points), "tables": _counts(whole.tables)},
        "gaps": list(whole.gaps),
        "matching": page.matching,
        "next_offset": page.next_offset,
        "entry_points": _plain(page.part.entry_points),
        "tables": _plain(page.part.tables),
    }


def _counts(rows: Sequence[EntryPoint | TableRights]) -> Json:
    return {str(standing): sum(row.standing is standing for row in rows) for standing in Standing}


def _plain(value: Any) -> Any:
    """The document's keys are the fields' own names."""
    if hasattr(value, "_asdict"):
        return {key: _plain(item) for key, item in value._asdict().items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.value if isinstance(value, Standing) else value
