"""Drops that were meant as renames. A generator cannot tell the two apart."""

import re
from difflib import SequenceMatcher

from checkyourself.database.migrations.removals import Removal
from checkyourself.database.migrations.rollout import Rollout
from checkyourself.database.migrations.steps import Do, Field
from checkyourself.database.uses.broken import Impact
from checkyourself.database.uses.models import models_of, stored_fields
from checkyourself.project.change import Change
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import snake

# Every table has these, so they tell no two apart.
_USUAL = frozenset(("id", "createdat", "updatedat"))
# Fields of these types are declared alike, whatever they are for.
_ALL_ALIKE = ("boolean", "json", "timestamp", "datetime")
_WORD = Regex(rb"\w+")


def successor_of(change: Change, impact: Impact) -> str:
    """The empty table or column that takes its place, if the change shows that one does."""
    removal, rollout = impact.removal, impact.release.rollout
    if not (removal.loses_data and removal.is_known) or removal.is_copied:
        return ""
    if removal.step.is_conditional or rollout.is_emptied(rollout.met[removal.turn]):
        return ""
    if removal.is_back:
        return (removal.column or str(removal.table)) if impact.old_use else ""
    if not removal.column:
        return _new_table(rollout, removal)
    names = [field.name for field in new_columns(rollout, removal)]
    respelled = (name for name in names if _plain(name) == _plain(removal.column))
    swapped = (name for name in names if _is_swapped(change, impact, name))
    return next(respelled, "") or next(swapped, "")


def new_columns(rollout: Rollout, removal: Removal) -> list[Field]:
    """Those of a dropped column's type that the change adds to its table, and does not fill."""
    before, after = rollout.before.find(removal.table), rollout.after.find(removal.table_now)
    old = before.column(removal.column) if before else None
    if not (before and after and old):
        return []
    renamed = {met.step.to.name for met in rollout.doing(Do.RENAME_COLUMN) if met.column}
    written = set().union(*rollout.writes_before(rollout.met[-1]._replace(turn=len(rollout.met))))
    return [
        field
        for field in after.fields.values()
        if not before.column(field.name)
        and field.name not in renamed
        and field.name.lower() not in written
        and _kind(field) == _kind(old)
    ]


def _new_table(rollout: Rollout, removal: Removal) -> str:
    old = rollout.before.find(removal.table)
    columns = set(map(_plain, old.fields)) - _USUAL if old else set()
    for met in rollout.doing(Do.CREATE_TABLE):
        new = {_plain(field.name) for field in met.step.fields} - _USUAL
        is_alike = len(columns & new) >= max(0.8 * len(columns | new), 2)
        is_respelled = _plain(met.step.table.name) == _plain(removal.table.name)
        if (is_alike or is_respelled) and rollout.after.find(met.step.table):
            return str(met.step.table)
    return ""


def _is_swapped(change: Change, impact: Impact, new: str) -> bool:
    """Whether the change's code says the new name just where it said the old.

    A model's own line, or a likeness of the names, counts only where a generator may have taken
    one for the other: in one migration, with no other column of that type.
    """
    release, removal = impact.release, impact.removal
    olds, news = {removal.column}, {new}
    declaring = set()
    for side, table, names in (
        (change.base, removal.table, olds),
        (change.head, removal.table_now, news),
    ):
        for model in models_of(side, release.history, table):
            declaring.add(model.path)
            names |= {
                name for column, name in stored_fields(side, model).items() if column in names
            }
    paths = [path for path in change.paths if path.endswith((*CODE, ".prisma"))]
    swaps = {path for path in paths if _swaps(change, path, olds, news, path in declaring)}
    is_alike = SequenceMatcher(None, _plain(removal.column), _plain(new)).ratio() >= 0.6
    adding = (m.step.path for m in release.rollout.doing(Do.ADD_COLUMN) if m.step.column == new)
    is_only = len(new_columns(release.rollout, removal)) == 1
    is_only = is_only and removal.step.path in (list(adding) or [removal.step.path])
    old = release.rollout.met[removal.turn].field
    is_telling = old is None or not old.type.startswith(_ALL_ALIKE)
    return bool(swaps - declaring) or (is_only and (is_alike or (bool(swaps) and is_telling)))


def _swaps(change: Change, path: str, olds: set[str], news: set[str], is_model: bool) -> bool:
    before, after = (set(side.text(path).split(b"\n")) for side in (change.base, change.head))
    removed, added = (
        {b" ".join(masked.split()) for line in lines if (masked := _masked(line, names)) != line}
        for lines, names in ((before - after, olds), (after - before, news))
    )
    # `name: true` could stand for any field.
    return any(is_model or len(_WORD.findall(line)) > 1 for line in removed & added)


def _masked(line: bytes, names: set[str]) -> bytes:
    return re.sub(rf"\b(?:{'|'.join(map(re.escape, names))})\b".encode(), b"\0", line)


def _kind(field: Field) -> str:
    return field.type.partition("(")[0].replace("character varying", "text")


def _plain(name: str) -> str:
    return snake(name).replace("_", "") or name.lower()
