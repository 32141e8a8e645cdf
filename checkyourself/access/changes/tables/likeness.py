"""Which table that is gone a new one is, where its name was edited together with its columns."""

from collections.abc import Collection, Iterator, Sequence

from checkyourself.database.catalog import Relation
from checkyourself.database.meaning import owner_columns


def likeness(old: Relation, new: Relation) -> tuple[float, int]:
    """The share of their columns that both have, and then how many names of policies."""
    columns = old.columns.keys() | new.columns.keys()
    shared = old.columns.keys() & new.columns.keys()
    return len(shared) / max(len(columns), 1), len(old.policies.keys() & new.policies.keys())


def renamed(
    gone: Sequence[Relation], added: Sequence[Relation], files: Collection[str]
) -> Iterator[tuple[Relation, Relation]]:
    """Those of which each is more like the other than any third is. `files` are the head's."""
    scores = {
        (old.name, new.name): likeness(old, new)
        for old in gone
        for new in added
        if _may_be_edited(old, new, files)
    }
    olds, news = ({table.name: table for table in side} for side in (gone, added))
    for (was, name), score in scores.items():
        rivals = [(was, other) for other in news if other != name]
        rivals += ((other, name) for other in olds if other != was)
        if all(scores[rival] < score for rival in rivals if rival in scores):
            yield olds[was], news[name]


def _may_be_edited(old: Relation, new: Relation, files: Collection[str]) -> bool:
    """A table that one migration drops and another makes is a new one, however alike."""
    is_in_place = old.origin.path == new.origin.path or old.origin.path not in files
    if not (is_in_place and old.kind == new.kind == "table"):
        return False
    contents = _contents(old) or set(old.columns)
    return likeness(old, new)[0] >= 0.5 and 2 * len(contents & new.columns.keys()) > len(contents)


def _contents(table: Relation) -> set[str]:
    """Its columns but for keys and times, which unrelated tables share."""
    return {
        name
        for name, column in table.columns.items()
        if not (column.primary or column.references or column.type.startswith("timestamp"))
    } - {"id", *owner_columns(table)}
