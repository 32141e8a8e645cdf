"""Checks that an edit detaches from code that stays, swaps for lesser ones, or asks for less."""

from collections.abc import Iterator

from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import (
    Enforcer,
    enforcers_under,
    is_choice,
    is_known,
)
from checkyourself.access.changes.written.positions import guarded_by
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import is_constant, subterms, term_of, words_in
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import MEMBERS, STORES, called_name, dotted_name, last_name
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_check_name, is_exemption, is_limiter_name

_REFERENCES = (Op.NAME, *MEMBERS)


def lost_attachments(difference: Difference) -> Iterator[Dropped]:
    if asked := _asked_for_less(difference):
        old, new = asked
        subject = guarded_by(old) or old.around(Op.FUNCTION, Op.CLASS) or old
        yield Dropped(Topic.RIGHT, term_of(old), old, subject, difference, (term_of(new),))
        return
    old_ones, new_ones = (list(_references(side)) for side in (difference.old, difference.new))
    for new in new_ones if not difference.old else ():
        if is_exemption(new.text) and is_limiter_name(dotted_name(new)) and guarded_by(new):
            holder = difference.within[0]
            view = holder.part(0) if holder.op is Op.DECORATED else holder.around(Op.CLASS)
            term = term_of(new)
            yield Dropped(Topic.LIMIT, term, holder, view or holder, difference, (term,))
    kept = {term_of(reference) for reference in new_ones}
    gone = [r for r in old_ones if term_of(r) not in kept and _guards_what_stays(r, difference)]
    if not any(map(enforcers_under, gone)):
        return
    known = set(map(term_of, old_ones))
    fresh = [reference for reference in new_ones if term_of(reference) not in known]
    fresh = [
        reference for reference in fresh if guarded_by(reference) or enforcers_under(reference)
    ]
    if len(fresh) > 1 or not all(map(is_known, fresh)):
        return
    now = {enforcer[:3] for reference in new_ones for enforcer in enforcers_under(reference)}
    for reference in gone:
        then = enforcers_under(reference)
        lost = frozenset(e for e in then if e[:3] not in now and (e.is_needed or not fresh))
        if fresh and _is_named_lower(reference, fresh[0]):
            topic = Topic.RIGHT
        elif lost and not (fresh and _brings_more(enforcers_under(fresh[0]) - then, lost)):
            topic = max((enforcer.topic for enforcer in lost), key=lambda one: one.value)
        else:
            continue
        instead = tuple(map(term_of, fresh))
        yield Dropped(
            topic,
            term_of(reference),
            reference,
            guarded_by(reference) or reference,
            difference,
            instead,
            enforcers=lost,
        )
        return


def _references(parts: tuple[Cursor, ...]) -> Iterator[Cursor]:
    """The names and attributes in some code, outside its functions."""
    outside = (part for part in parts if part.op not in (Op.FUNCTION, Op.CLASS))
    found = (inner for part in outside for inner in part.walk(Op.FUNCTION, Op.CLASS))
    return (inner for inner in found if inner.op in _REFERENCES)


def _guards_what_stays(reference: Cursor, difference: Difference) -> bool:
    subject = guarded_by(reference)
    if subject is None or (_was_one_way(reference, difference) and not _is_swap(difference)):
        return False
    if not any(part.holds(subject) for part in difference.old):
        return True
    stays = {part for new in difference.new for part in subterms(term_of(new))}
    return subject in difference.shared or term_of(subject) in stays


def _was_one_way(reference: Cursor, difference: Difference) -> bool:
    """To drop one of several ways to pass is to ask for more."""
    holder = difference.within[0]
    inside = (above for above in reference.ancestors() if not above.holds(holder))
    call = holder.parent if holder.op is Op.LIST else holder
    return any(map(is_choice, inside)) or (
        call is not None and call.op is Op.CALL and is_choice(call)
    )


def _is_swap(difference: Difference) -> bool:
    sides = (*difference.old, *difference.new)
    return (
        len(difference.new) == 1
        and all(side.op in _REFERENCES for side in sides)
        and len(sides) == 2
    )


def _brings_more(gained: frozenset[Enforcer], lost: frozenset[Enforcer]) -> bool:
    """Whether a replacement may refuse the same callers. A sign-in does not stand for a right."""
    asks_more = any(enforcer.topic is not Topic.SIGN_IN for enforcer in lost)
    return any(enforcer.topic is not Topic.SIGN_IN or not asks_more for enforcer in gained)


def _is_named_lower(old: Cursor, new: Cursor) -> bool:
    before, after = ({enforcer.name for enforcer in enforcers_under(one)} for one in (old, new))
    return bool(before) and (reads_weaker({old.text}, {new.text}) or reads_weaker(before, after))


def _asked_for_less(difference: Difference) -> tuple[Cursor, Cursor] | None:
    """The check, or the setting of one, whose constants now name a lower right or none."""
    edited = [term_of(part) for part in (*difference.old, *difference.new)]
    old, new = difference.within
    if not all(is_constant(term) or old.op is Op.MEMBER for term in edited):
        return None
    is_emptied = old.op is Op.LIST and not new.node.parts
    if not is_emptied and not reads_weaker(*(set(words_in(term_of(side))) for side in (old, new))):
        return None
    for outer, now in zip((old, *old.ancestors()), (new, *new.ancestors()), strict=False):
        name = last_name(outer.part(0)) if outer.op in STORES else outer.text
        if outer.op in (Op.FIELD, *STORES) and callers.states_requirement(name):
            return (old, new) if is_emptied else (outer, now)
        if outer.op is Op.CALL:
            return (outer, now) if not is_emptied and _is_check(outer) else None
        if outer.op not in (Op.LIST, Op.OBJECT, Op.FIELD, *MEMBERS):
            break
    return None


def _is_check(call: Cursor) -> bool:
    name = called_name(call)
    is_named = is_check_name(name) or callers.is_about_access(name)
    return guarded_by(call.part(0)) is not None and bool(is_named or enforcers_under(call.part(0)))
