"""Checks that an edit detaches from code that stays, or swaps for lesser ones."""

from collections.abc import Iterator

from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.demands import is_borrowed
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import (
    Enforcer,
    definition_of,
    enforcers_under,
    is_choice,
    is_known,
    refusing,
)
from checkyourself.access.changes.written.positions import guarded_by
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.substitutes import admits_more
from checkyourself.access.changes.written.terms import subterms, term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import MEMBERS, dotted_name
from checkyourself.vocabulary.checks import is_exemption, is_limiter_name, is_permission_hook

_REFERENCES = (Op.NAME, *MEMBERS)


def lost_attachments(difference: Difference) -> Iterator[Dropped]:
    old_ones, new_ones = (list(_references(side)) for side in (difference.old, difference.new))
    for new in new_ones if not any(is_exemption(old.text) for old in old_ones) else ():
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
        if fresh and _is_lesser(reference, fresh[0]):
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


def _is_lesser(old: Cursor, new: Cursor) -> bool:
    """By their code, or else by their names."""
    before, after = ({enforcer.name for enforcer in enforcers_under(one)} for one in (old, new))
    if not before or any(enforcer.topic is Topic.LIMIT for enforcer in enforcers_under(old)):
        return False
    then, now = definition_of(old), definition_of(new)
    if then and now and admits_more(then, now):
        return True
    if then and now and admits_more(now, then):
        return False
    return (
        reads_weaker({old.text}, {new.text})
        or reads_weaker(before, after)
        or is_borrowed(old, {old.text}, {new.text}, new)
    )


def passed_over(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    """A mixin that an edit moves behind the view, whose `dispatch` then never reaches it."""
    behind, now_behind = (_behind_view(side) for side in (old, new))
    for base in old.parts:
        if base.op in _REFERENCES and base.text in now_behind - behind:
            definition = definition_of(base)
            is_hook = definition is None or any(f.text == "dispatch" for f in definition.walk())
            if is_hook and (lost := enforcers_under(base)):
                topic = max((enforcer.topic for enforcer in lost), key=lambda one: one.value)
                yield Dropped(topic, term_of(base), base, old, edit, enforcers=lost)


def lost_hooks(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    """A permission class loses a method that its framework asks. The default lets everyone by."""
    before, after = (
        {
            f.text: f
            for f in side.walk(Op.FUNCTION)
            if is_permission_hook(f.text) and f.op is Op.FUNCTION
        }
        for side in (old, new)
    )
    bases, now = ([b for b in side.parts if b.op in _REFERENCES] for side in (old, new))
    is_plain = all([base.text for base in side] == ["BasePermission"] for side in (bases, now))
    for name in sorted(before.keys() - after.keys()) if is_plain else ():
        is_moved = any(_is_edited(before.get(kept), hook) for kept, hook in after.items())
        if not is_moved and (lost := frozenset(refusing(before[name]))):
            hook = before[name]
            yield Dropped(Topic.RIGHT, Node(Op.NAME, name), hook, hook, edit, enforcers=lost)


def _is_edited(old: Cursor | None, new: Cursor) -> bool:
    return old is None or term_of(old) != term_of(new)


def _behind_view(kind: Cursor) -> set[str]:
    bases = [base for base in kind.parts if base.op in _REFERENCES]
    views = (base for base in bases if base.text.endswith("View") and not definition_of(base))
    view = next(views, None)
    return {base.text for base in bases if view and base.index > view.index}
