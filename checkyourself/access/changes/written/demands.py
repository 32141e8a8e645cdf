"""What a check is told to ask for, and edits that tell it to ask for less."""

from collections.abc import Iterator
from enum import Enum, auto

from checkyourself.access.changes.purposes import is_for_other_work, is_retired, is_used
from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.constants import spelt_out
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import definition_of, enforcers_under
from checkyourself.access.changes.written.positions import guarded_by, names_of_guarded
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import is_constant, names_in, term_of, words_in
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import MEMBERS, STORES, call_of, called_name, last_name
from checkyourself.vocabulary import callers, ranks
from checkyourself.vocabulary.checks import (
    is_check_name,
    is_guard_name,
    needs_all,
    offers_choice,
)
from checkyourself.vocabulary.rights import is_role_name

_HOLDING = (Op.LIST, Op.OBJECT, Op.FIELD, Op.ARITHMETIC, *MEMBERS)
_Sides = tuple[Cursor, Cursor]


class _Needs(Enum):
    """Of the rights in a list."""

    ALL = auto()
    ANY = auto()


def lost_demands(difference: Difference) -> Iterator[Dropped]:
    found = _asked_for_less(difference) or _any_for_all(difference) or _lesser_flag(difference)
    if found:
        old, new = found
        subject = guarded_by(old) or old.around(Op.FUNCTION, Op.CLASS) or old
        then, now = term_of(old), term_of(new)
        before, after = set(words_in(then)), set(words_in(now))
        moved = frozenset(before - after if after < before else ())
        yield Dropped(Topic.RIGHT, then, old, subject, difference, (now,), moves_as=moved)


def asks_for_more(difference: Difference) -> bool:
    """Whether it only adds to a list of which all are needed."""
    is_added = difference.within[0].op is Op.LIST and not difference.old
    asking = _asker(difference) if is_added else None
    return asking is not None and _needs(asking[0]) is _Needs.ALL


def is_borrowed(old: Cursor, before: set[str], after: set[str], new: Cursor) -> bool:
    """Whether the new right is one that the base has for other work."""
    lost, gained = before - after, after - before
    then, now = (side.project.text(side.path) for side in (old, new))
    is_isolated = all(0 < then.count(w.encode()) - 1 <= now.count(w.encode()) for w in lost)
    is_other = is_for_other_work(before, after, names_of_guarded(old), is_isolated)
    if not is_other or not gained or is_retired(old.project, new.project, lost):
        return False
    return all(is_used(old.project, word) for word in gained)


def _asked_for_less(difference: Difference) -> _Sides | None:
    """The check, or the setting of one, whose constants now name a lower right or fewer."""
    old, new = difference.within
    edited = map(spelt_out, (*difference.old, *difference.new))
    if not all(is_constant(term) or old.op is Op.MEMBER for term in edited):
        return None
    if not (asking := _asker(difference)):
        return None
    then, now = spelt_out(old), spelt_out(new)
    before, after = set(words_in(then)), set(words_in(now))
    if old.op is not Op.LIST and len(difference.old) == len(difference.new) == 1:
        then, now = spelt_out(difference.old[0]), spelt_out(difference.new[0])
    had, has = _entries(then), _entries(now)
    if had == has:
        return None
    if has < had:
        needs = _needs(asking[0])
        is_less = needs is _Needs.ALL or (
            not has and (needs is None or asking[0].op is not Op.CALL)
        )
    elif had < has:
        needs = _needs(asking[0])
        is_low = needs is _Needs.ANY and _lowest(has - had) and not _lowest(had)
        is_less = needs is not _Needs.ALL and (reads_weaker(before, after) or is_low)
    else:
        is_less = reads_weaker(before, after) or is_borrowed(asking[0], before, after, asking[1])
    return asking if is_less else None


def _entries(term: Node) -> set[Node]:
    return set(term.parts) if term.op is Op.LIST else {term}


def _lowest(entries: set[Node]) -> bool:
    """Whether one is a right that nearly everyone has."""
    words = [word for entry in entries for word in words_in(entry)[:1]]
    return any(ranks.role_rank(word) in (0, 1) or ranks.action_rank(word) == 0 for word in words)


def _asker(difference: Difference) -> _Sides | None:
    old, new = difference.within
    for outer, now in zip((old, *old.ancestors()), (new, *new.ancestors()), strict=False):
        name = last_name(outer.part(0)) if outer.op in STORES else outer.text
        if outer.op in (Op.FIELD, *STORES) and callers.states_requirement(name):
            return outer, now
        if outer.op is Op.CALL and called_name(outer).lower() not in ("set", "frozenset"):
            is_given = not any(map(call_of, difference.old))
            return (outer, now) if is_given and _is_check(outer) else None
        if outer.op not in (Op.CALL, *_HOLDING):
            break
    return None


def _is_check(call: Cursor) -> bool:
    name = called_name(call)
    is_named = is_check_name(name) or callers.is_about_access(name) or is_guard_name(name)
    return guarded_by(call.part(0)) is not None and bool(is_named or enforcers_under(call.part(0)))


def _needs(asker: Cursor) -> _Needs | None:
    """By the check's name, by its code, or as the frameworks have it."""
    if asker.op is not Op.CALL:
        name = asker.text if asker.op is Op.FIELD else last_name(asker.part(0))
        return _Needs.ALL if name in ("permission_required", "required_scopes") else _by_name(name)
    name, definition = called_name(asker), definition_of(asker.part(0))
    if definition is None and name in ("permission_required", "requires"):
        return _Needs.ALL
    calls = (called_name(inner) for inner in definition.walk()) if definition else ()
    inside = {_quantifier(called) for called in calls} - {None}
    return _quantifier(name) or (inside.pop() if len(inside) == 1 else _by_name(name))


def _by_name(name: str) -> _Needs | None:
    """A caller has one role, so a list of roles is a choice."""
    return _Needs.ANY if callers.lists_roles(name) else None


def _quantifier(name: str) -> _Needs | None:
    return _Needs.ANY if offers_choice(name) else _Needs.ALL if needs_all(name) else None


def _any_for_all(difference: Difference) -> _Sides | None:
    """`rights.every(held)` becomes `rights.some(held)`."""
    calls = [call_of(part) for part in (*difference.old, *difference.new)]
    if len(difference.old) != 1 or len(calls) != 2 or not calls[0] or not calls[1]:
        return None
    old, new = calls[0], calls[1]
    given, now = (term_of(call).parts[1:] for call in (old, new))
    is_one = any(part.op is Op.LIST and not part.text and len(part.parts) < 2 for part in given)
    if given != now or is_one or (_needs(old), _needs(new)) != (_Needs.ALL, _Needs.ANY):
        return None
    is_denied = any(inner.op is Op.NOT for inner in old.walk())
    is_of_rights = any(map(is_role_name, names_in(term_of(old)))) and not is_denied
    return (old, new) if _is_check(old) or is_of_rights else None


def _lesser_flag(difference: Difference) -> _Sides | None:
    """`user_passes_test(lambda one: one.is_superuser)` reads a flag that more users have."""
    sides = (*difference.old, *difference.new)
    if len(difference.old) != 1 or len(sides) != 2 or any(s.op not in MEMBERS for s in sides):
        return None
    old, new = sides
    test = difference.functions[-1][0].holder(Op.CALL) if difference.functions else None
    if not test or not old.is_part(Op.RETURN) or not guarded_by(test.part(0)):
        return None
    is_common = callers.is_self(new.text) or callers.is_in_good_standing(new.text)
    is_lower = callers.is_right(old.text) and (is_common or reads_weaker({old.text}, {new.text}))
    return (old, new) if is_lower else None
