"""All that a change does to the data that browsers reach."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from checkyourself.access.changes.tables.causes import Causes
from checkyourself.access.changes.tables.differences import Differences, Widening, if_same
from checkyourself.access.changes.tables.firebase import firebase_differences
from checkyourself.access.changes.tables.gains import Fate
from checkyourself.access.changes.tables.likeness import likeness
from checkyourself.access.changes.tables.pairing import Sides
from checkyourself.access.changes.tables.policies import COMMANDS, TableComparison
from checkyourself.access.changes.tables.routines import function_widenings, view_widenings
from checkyourself.access.tables.relations import bucket_rights, function_rights, relation_rights
from checkyourself.database.buckets import known_buckets
from checkyourself.database.catalog import CLIENTS, STORAGE_OBJECTS, Relation
from checkyourself.database.databases import Outcomes, paired_outcomes
from checkyourself.database.reach import is_granted, served
from checkyourself.project.change import Change

_COMPARED: WeakKeyDictionary[Change, Differences] = WeakKeyDictionary()


def differences(change: Change) -> Differences:
    if change not in _COMPARED:
        found = Differences([], [], set())
        for olds, news in paired_outcomes(change.base, change.head):
            sides = Sides(olds[0], news[0])
            _take_stock(sides, found)
            if olds[0].catalog is not news[0].catalog:
                found.widenings.extend(_in_every_order(change, olds, news))
        firebase_differences(change, found)
        _COMPARED[change] = found
    return _COMPARED[change]


def _take_stock(sides: Sides, found: Differences) -> None:
    base, head = sides.base, sides.head
    for relation in (r for r in served(head) if r.name != STORAGE_OBJECTS):
        old = sides.earlier.get(relation.name)
        if old and old.name.schema in base.settings.schemas:
            found.kept.add(relation.name.sql)
        elif any(is_granted(head, relation, r, c) for r in CLIENTS for c in COMMANDS.values()):
            found.added.append(relation_rights(head, relation))
    known = known_buckets(base.catalog)
    for name, origin in known_buckets(head.catalog).items():
        if name in known:
            found.kept.add(f"bucket {name}")
        else:
            found.added.append(bucket_rights(head.catalog, name, origin))
    for function in (
        f for overloads in head.catalog.functions.values() for f in overloads.values()
    ):
        earlier = sides.earlier_function(function)
        if earlier and earlier.name.schema in base.settings.schemas:
            found.kept.add(function.name.sql)
        elif function.definer and (rights := function_rights(head, function)):
            found.added.append(rights)


def _in_every_order(change: Change, olds: Outcomes, news: Outcomes) -> Iterator[Widening]:
    """Nothing says when a loose script ran. What the base may have had open already is a doubt."""
    for new in (outcome for outcome in news if not outcome.is_unlikely):
        first, *others = (list(_widenings(change, Sides(old, new))) for old in olds)
        for found in first:
            fates = [
                max((w.fate for w in other if w[:2] == found[:2]), default=None) for other in others
            ]
            likely = (
                fate for fate, old in zip(fates, olds[1:], strict=True) if not old.is_unlikely
            )
            if all(likely):
                worst = min([found.fate, *(fate or Fate.UNCONFIRMED for fate in fates)])
                yield found._replace(fate=worst)


def _widenings(change: Change, sides: Sides) -> Iterator[Widening]:
    base, head, causes = sides.base, sides.head, Causes(change, sides)
    for new in served(head):
        old = sides.earlier.get(new.name)
        if (
            old is None
            or old.name.schema not in base.settings.schemas
            or new.name == STORAGE_OBJECTS
        ):
            continue
        yield from _of_relation(sides, causes, old, new)
    for new in head.catalog.relations.values():
        old = sides.earlier.get(new.name)
        is_internal = new.name.schema not in (*head.settings.schemas, STORAGE_OBJECTS.schema)
        if old and is_internal and old.row_security and old.policies:
            yield from TableComparison(sides, causes, old, new).widenings()
    before, after = (side.catalog.relations.get(STORAGE_OBJECTS) for side in (base, head))
    if before and after:
        for bucket in known_buckets(base.catalog):
            yield from TableComparison(sides, causes, before, after, bucket).widenings()
        olds, news = known_buckets(base.catalog), known_buckets(head.catalog)
        for bucket in (name for name in news if name not in olds):
            compared = (
                if_same(was, TableComparison(sides, causes, before, after, bucket, was).widenings())
                for was in olds
                if was not in news
            )
            yield from next(filter(None, compared), ())
    for function in (
        f for overloads in head.catalog.functions.values() for f in overloads.values()
    ):
        if earlier := sides.earlier_function(function):
            yield from function_widenings(sides, earlier, function)
    yield from _of_successors(change, sides)


def _of_relation(sides: Sides, causes: Causes, old: Relation, new: Relation) -> Iterator[Widening]:
    if new.kind != "table":
        yield from view_widenings(sides, old, new)
    elif old.kind == "table":
        yield from TableComparison(sides, causes, old, new).widenings()


def _of_successors(change: Change, sides: Sides) -> Iterator[Widening]:
    """What appears while something else vanishes may be that, renamed and rewritten."""
    base, head = sides.base, sides.head
    gone = [old for old in sides.gone() if old.name.schema in base.settings.schemas]
    for new in (new for new in sides.added() if new.name.schema in head.settings.schemas):
        for old in sorted(gone, key=lambda old: likeness(old, new), reverse=True):
            both = Sides(base, head, (old, new))
            if found := if_same(str(old.name), _of_relation(both, Causes(change, both), old, new)):
                yield from found
                break
    olds, news = (
        [f for overloads in side.catalog.functions.values() for f in overloads.values()]
        for side in (base, head)
    )
    kept = {earlier.name for f in news if (earlier := sides.earlier_function(f))}
    lost = [f for f in olds if f.name not in kept and f.name.schema in base.settings.schemas]
    for function in (f for f in news if not sides.earlier_function(f)):
        compared = (if_same(str(f.name), function_widenings(sides, f, function)) for f in lost)
        yield from next(filter(None, compared), ())
