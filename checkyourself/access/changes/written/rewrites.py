"""Tests of the caller that a change writes anew, in place of one that the interpreter misses."""

from checkyourself.access.changes.written.differences import differences
from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.questions import Topic, mentions_caller, question_in
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import subterms
from checkyourself.dataflow.effects import Refusal, Site
from checkyourself.languages.cursor import Cursor
from checkyourself.project.change import Change


def is_asked_anew(change: Change, site: Site) -> bool:
    """Whether the function that enforced a guard here now denies on a new test of the caller."""
    if site.path not in change.paths or not change.head.exists(site.path):
        return False
    try:
        edited = {both for edit in differences(change, site.path) for both in edit.functions[-1:]}
        return any(_denies_anew(*both) for both in edited if both[0].at(site.start, site.end))
    except (TooLarge, RecursionError):
        return False


def _denies_anew(old: Cursor, new: Cursor) -> bool:
    logic = Logic()
    before, after = Reach(logic, old), Reach(logic, new)
    known = {part for atom in before.places for part in subterms(atom)}
    origins = after.conditions.origins
    for atom in logic.atoms_of(after.stopped(Refusal.DENIED)):
        question = question_in(atom, origins)
        is_sign_in = question and question.topic is Topic.SIGN_IN
        if atom not in known and not is_sign_in and mentions_caller(atom, origins):
            return True
    return False
