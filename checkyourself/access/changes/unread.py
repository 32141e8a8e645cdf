"""Checks that an edit leaves to code or to values which the interpreter cannot read."""

from checkyourself.access.changes.loss import Loss
from checkyourself.access.changes.strength import Fate
from checkyourself.access.changes.versions import Versions
from checkyourself.access.changes.written.additions import ONLY_CONVERT, calls_in
from checkyourself.access.changes.written.columns import JOINS, QUERYING
from checkyourself.access.changes.written.differences import Difference, differences, is_at
from checkyourself.access.changes.written.enforcers import definition_of
from checkyourself.access.changes.written.questions import takes_caller
from checkyourself.access.changes.written.terms import chain_in, subterms, term_of, words_in
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.guards import AUTHORISING, Guard, GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import only_reports
from checkyourself.vocabulary.environment import is_checked_secret


def may_go_on_unread(both: Versions, loss: Loss) -> bool:
    if loss.fate is not Fate.REMOVED or not both.change.head.exists(loss.edit.path):
        return False
    if loss.kind == "filter" and loss.effect:
        # One that is still seen, as an alternative, has been judged.
        is_gone = not any(key.tainted_by(Source.SESSION) for key in loss.effect.keys)
        return is_gone and _is_handed_over(both, loss)
    places = (p for p in both.old.handler.doing(Action.ENFORCE) if p.site == loss.site)
    guards = [guard for place in places for guard in place.enforces.atoms]
    kinds = {guard.kind for guard in guards}
    if GuardKind.SECRET in kinds and both.added and _keeps_the_secret(both, loss):
        return True
    if any(_is_still_looked_up(both, guard) for guard in guards):
        return True
    return bool(kinds & AUTHORISING - {GuardKind.DENIAL}) and _is_handed_over(both, loss)


def _edits(both: Versions, loss: Loss) -> list[Difference]:
    return [one for one in differences(both.change, loss.edit.path) if is_at(one, loss.edit)]


def _words(edits: list[Difference], side: int) -> set[str]:
    parts = (part for edit in edits for part in (edit.new if side else edit.old))
    return {word for part in parts for word in words_in(term_of(part))}


def _keeps_the_secret(both: Versions, loss: Loss) -> bool:
    """The setting that was compared by hand is given to a new check."""
    edits = _edits(both, loss)
    is_weaker = any(GuardKind.SKIPPED in {g.kind for g in clause} for clause in both.gained)
    kept = _words(edits, 0) & _words(edits, 1)
    return not is_weaker and any(word.isupper() and is_checked_secret(word) for word in kept)


def _is_still_looked_up(both: Versions, tie: Guard) -> bool:
    """The query that made the tie has the same keys, and one's value can no longer be traced."""
    if tie.kind is not GuardKind.OWNER:
        return False
    olds = [query for query in both.old.queries if query.target == tie.subject and query.authorises]
    return any(
        [key.name for key in new.keys] == [key.name for key in old.keys]
        and any(key.tainted_by(Source.OPAQUE) for key in new.keys)
        and not new.authorises
        for new in both.new.queries
        for old in olds
        if new.target == old.target
    )


def _is_handed_over(both: Versions, loss: Loss) -> bool:
    """Its lines become a call that is given the caller, and something else that they named."""
    edits = _edits(both, loss)
    known = {call.part(0).text for call in calls_in(edits, 0)} | QUERYING | ONLY_CONVERT | {*JOINS}
    subjects = {word for word in _words(edits, 0) if not _is_of_caller(word)}
    for call in (call for call in calls_in(edits, 1) if call.part(0).text not in known):
        term = term_of(call)
        is_told = any(map(_gives_caller, term.parts[1:])) and not subjects.isdisjoint(
            words_in(term)
        )
        if is_told and not any(map(only_reports, chain_in(term))) and not _is_read(both, call):
            return True
    return False


def _is_of_caller(word: str) -> bool:
    return callers.is_self(word) or callers.carries_caller(word)


def _gives_caller(argument: Node) -> bool:
    """To read `req.params` is not to hand over the request."""
    whole = (argument, *(part.parts[0] for part in argument.parts if part.op is Op.FIELD))
    return any(map(takes_caller, subterms(argument))) or any(
        part.op is Op.NAME and part.text in ("req", "request") for part in whole
    )


def _is_read(both: Versions, call: Cursor) -> bool:
    definition = definition_of(call.part(0))
    if definition and definition.op is Op.FUNCTION:
        return True
    start, end = call.span
    return any(
        site.path == call.path and (site[1:3] == (start, end) or is_test)
        for effect in both.new.handler.effects
        if effect.action is not Action.OPAQUE
        for site in (effect.site, *effect.trail[1:])
        for is_test in [effect.action is Action.ENFORCE and site.start <= start < site.end]
    )
