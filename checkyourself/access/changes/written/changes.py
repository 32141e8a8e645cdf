"""The written checks that a change drops, and puts nothing in place of."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.changes.written.abilities import widened_abilities
from checkyourself.access.changes.written.additions import Additions
from checkyourself.access.changes.written.attachments import (
    lost_attachments,
    lost_hooks,
    passed_over,
)
from checkyourself.access.changes.written.awaits import lost_awaits
from checkyourself.access.changes.written.demands import lost_demands
from checkyourself.access.changes.written.differences import Difference, differences
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.exemptions import new_exemptions
from checkyourself.access.changes.written.filters import lost_filters
from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.lost_tests import lost_tests
from checkyourself.access.changes.written.options import lost_options
from checkyourself.access.changes.written.questions import Topic, mentions_caller, question_in
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.restrictions import lost_restrictions
from checkyourself.access.changes.written.scopes import lost_scopes
from checkyourself.access.changes.written.settings import lost_settings
from checkyourself.access.changes.written.terms import names_in
from checkyourself.access.changes.written.verification import (
    lost_verification,
    trusted_sessions,
    unset_secrets,
)
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import STORES, last_name
from checkyourself.project.change import Change
from checkyourself.project.paths import CODE

_OF_PARTS = (
    lost_demands,
    lost_attachments,
    lost_filters,
    lost_scopes,
    lost_restrictions,
    lost_settings,
    lost_verification,
    widened_abilities,
)
_OF_WHOLES = {
    Op.FUNCTION: (lost_tests, lost_awaits, trusted_sessions, unset_secrets, new_exemptions),
    Op.CLASS: (passed_over, lost_hooks),
}


class Written(NamedTuple):
    dropped: Dropped
    # Whether the change writes something elsewhere that may do its work.
    may_have_moved: bool


def edits_in(change: Change) -> list[Difference]:
    paths = sorted(path for path in change.paths if _is_served(change, path))
    return [found for path in paths for found in differences(change, path)]


def written_changes(change: Change) -> list[Written]:
    edits = edits_in(change)
    dropped = [one for one in _dropped(edits) if not _is_row_checked(one)]
    dropped += lost_options(edits)
    if not dropped:
        return []
    dropped.sort(key=lambda one: -one.topic.value)  # The one that says most is reported.
    added = Additions(edits, dropped)
    return [Written(one, added.has_a_check) for one in dropped if not added.replace(one)]


def _is_served(change: Change, path: str) -> bool:
    info = file_info(change.head if change.head.exists(path) else change.base, path)
    is_code = path.endswith(CODE) and change.head.exists(path)
    return is_code and info.is_shipped and not info.is_tooling and not info.is_for_development


def _dropped(edits: list[Difference]) -> Iterator[Dropped]:
    for edit in edits:
        try:
            if edit.old or edit.new:
                yield from (one for find in _OF_PARTS for one in find(edit))
            else:
                for compare in _OF_WHOLES.get(edit.within[0].op, ()):
                    yield from compare(*edit.within, edit)
        except (TooLarge, RecursionError):
            continue


def _is_row_checked(dropped: Dropped) -> bool:
    """A look-up lost its owner, and the row that it finds still goes to a test of the caller."""
    store = dropped.place if dropped.place.op in STORES else dropped.place.around(*STORES)
    if dropped.term.op is not Op.FIELD or dropped.topic is not Topic.TIE or store is None:
        return False
    head = next(new for old, new in dropped.edit.functions if old == dropped.subject)
    try:
        reach = Reach(Logic(), head)
    except TooLarge:
        return False
    row, origins = last_name(store.part(0)), reach.conditions.origins
    tests = reach.logic.atoms_of(reach.stopped(Refusal.ERROR))
    calls = (atom for atom in tests if atom.op is Op.CALL and row in names_in(atom))
    return any(question_in(call, origins) and mentions_caller(call, origins) for call in calls)
