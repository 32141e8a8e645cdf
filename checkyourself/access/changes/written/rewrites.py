"""Tests of the caller that a change writes anew, in place of one that the interpreter misses."""

from collections.abc import Iterable

from checkyourself.access.changes.written.differences import differences
from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.questions import Topic, mentions_caller, question_in
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import subterms
from checkyourself.dataflow.effects import Refusal, Site
from checkyourself.languages.cursor import Cursor
from checkyourself.project.change import Change


def asked_anew(change: Change, sites: Iterable[Site]) -> set[Site]:
    """Those that enforced a guard in a function which now denies on a new test of the caller."""
    inside: dict[tuple[Cursor, Cursor], set[Site]] = {}
    for site in set(sites):
        if site.path in change.paths and change.head.exists(site.path):
            edited = {both for e in differences(change, site.path) for both in e.functions[-1:]}
            for both in (both for both in edited if both[0].at(site.start, site.end)):
                inside.setdefault(both, set()).add(site)
    return {site for both, held in inside.items() if _denies_anew(*both) for site in held}


def _denies_anew(old: Cursor, new: Cursor) -> bool:
    logic = Logic()
    try:
        before, after = Reach(logic, old), Reach(logic, new)
        denying = logic.atoms_of(after.stopped(Refusal.DENIED))
    except (TooLarge, RecursionError):
        return False
    known = {part for atom in before.places for part in subterms(atom)}
    origins = after.conditions.origins
    for atom in denying:
        question = question_in(atom, origins)
        is_sign_in = question and question.topic is Topic.SIGN_IN
        if atom not in known and not is_sign_in and mentions_caller(atom, origins):
            return True
    return False
