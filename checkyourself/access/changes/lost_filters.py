"""The owner and tenant filters that a query had in the base, and lacks in the head."""

from collections.abc import Iterator

from checkyourself.access import phrases
from checkyourself.access.changes import evidence
from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.pairing import counterparts
from checkyourself.access.changes.strength import Fate
from checkyourself.access.changes.versions import Versions
from checkyourself.access.protections import deployed, is_alternative, kinds_of
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import AUTHORISING, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source

_IDS = ("id", "pk", "_id")


def lost_filters(both: Versions) -> Iterator[Loss]:
    old, new = both.old, both.new
    for olds, query in counterparts(both.change, old.queries, new.queries):
        now = new.filters(query)
        for column, key in old.filters(olds[0]).items():
            was_on_all = all(column in old.filters(one) for one in olds)
            # To drop one of several ways for a row to match is to find fewer.
            is_narrower = is_alternative(key) and any(
                other in now for other, k in old.filters(olds[0]).items() if is_alternative(k)
            )
            # Rows that are not theirs were what it looked for.
            is_negated = "not" in key.name.split(".")
            if (
                was_on_all
                and not (is_narrower or is_negated)
                and _is_lost(key, query, now.get(column))
            ):
                yield from _judged(both, olds[0], key, query)


def _is_lost(key: Field, query: Effect, now: Field | None) -> bool:
    """It is gone, has become one of several alternatives, or now takes the caller's word."""
    same = now or next((k for k in query.keys if k.name == key.name and k.taints), None)
    if same is None or (is_alternative(same) and not is_alternative(key)):
        return True
    was_theirs = key.tainted_by(Source.SESSION) and not key.tainted_by(*CONTROLLED)
    return bool(was_theirs and same.tainted_by(*CONTROLLED) and same.raw)


def _is_tested_instead(both: Versions, key: Field, query: Effect) -> bool:
    """The change compares that column of the row, or looks for the caller's tie to its value."""
    handler, undone = both.new.handler, both.change.undone
    compared = (test for test in handler.doing(Action.VALUE_TEST) if test.target == "equals")
    tests = [test for test in compared if evidence.edit_of(undone, test.site)]
    held = handler.anywhere if query.action is Action.READ else query.guards
    if GuardKind.OWNER in held.kinds and not both.new.is_personal(query, key):
        tests += (other for other in both.new.queries if other.authorises and other is not query)
    reads = (query, *_reads_of_its_row(both, query))
    return any(
        read.is_source_of(taint) and taint.last == key.column
        for test in tests
        for taint in test.tainted_by(Source.ROW)
        for read in reads
    )


def _reads_of_its_row(both: Versions, query: Effect) -> Iterator[Effect]:
    """The earlier ones that gave it its id, or were given the same."""
    ids = {taint for key in query.keys if key.column in _IDS for taint in key.taints}
    sent = {taint.name for taint in ids if taint.source in FROM_CALLER}
    for read in both.new.handler.before(query, Action.READ):
        given = (t.name for k in read.keys if k.column in _IDS for t in k.tainted_by(*FROM_CALLER))
        is_same = any(map(read.is_source_of, ids)) or not sent.isdisjoint(given)
        if is_same and table_key(read.target) == table_key(query.target):
            yield read


def _is_repeated(both: Versions, key: Field, query: Effect) -> bool:
    """The row has been found with the same filter, and the caller refused if it was not."""
    ties = (guard for guard in query.guards.atoms if guard.kind is GuardKind.OWNER)
    found = (r for tie in ties for r in _reads_of_its_row(both, query) if r.target == tie.subject)
    return any(
        other.name == key.name and other.tainted_by(Source.SESSION) and not is_alternative(other)
        for read in found
        for other in read.keys
    )


def _judged(both: Versions, before: Effect, key: Field, query: Effect) -> Iterator[Loss]:
    old, new = both.old, both.new
    kept = new.filters(query)
    tests = both.written.union(*map(kinds_of, both.added))
    if kept.keys() - old.filters(before).keys() or GuardKind.OWNER in tests:
        return  # Another filter, or a test of the owner, does its work.
    if _is_tested_instead(both, key, query) or _is_repeated(both, key, query):
        return
    # Rows that a team shares are still not each member's.
    was_personal = old.is_personal(before, key)
    if not was_personal and new.is_picked_safely(query):
        return
    edit = evidence.edit_of_filter(both.change, before, key)
    if edit is None:
        return
    others = [k for k in kept.values() if k.name != key.name and not is_alternative(k)]
    narrower = (k for k in others if not was_personal or new.is_personal(query, k))
    names = {k.name for k in before.keys}
    theirs = {k.name for k in before.keys if k.tainted_by(Source.SESSION)}
    unsure = (
        (new.is_vague(query) and len(query.keys) >= len(before.keys))
        or any(k.taints and k.name not in names for k in query.keys)
        or any(k.tainted_by(Source.SESSION) for k in narrower)
        or any(k.tainted_by(Source.SESSION) and k.name not in theirs for k in query.keys)
        or not tests.isdisjoint(AUTHORISING)
    )
    yield Loss(
        new.handler,
        Fate.UNCONFIRMED if unsure else Fate.REMOVED,
        "filter",
        f"`{key.column}`",
        before.site,
        edit,
        query,
        gainers=phrases.of_anyone_left(deployed(query.guards)),
        is_grave=not others,
    )
