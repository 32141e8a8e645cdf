"""Rules of the form `can(action, subject, conditions)` that an edit widens."""

from collections.abc import Iterator

from checkyourself.access.changes.written.columns import columns_in
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.questions import Topic, confines
from checkyourself.access.changes.written.terms import is_constant, term_of
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import called_name

_EVERYTHING = (Node(Op.TEXT, "manage"), Node(Op.TEXT, "all"))


def widened_abilities(difference: Difference) -> Iterator[Dropped]:
    old, new = difference.within
    while old.op in (Op.OBJECT, Op.FIELD) and old.parent and new.parent:
        old, new = old.parent, new.parent
    # A call that asks whether someone can has its answer used.
    is_rule = called_name(old) == called_name(new) == "can" and old.holder(Op.BLOCK, Op.IF)
    if not is_rule or (old.is_part(Op.IF, 0)) or not difference.functions:
        return
    then, now = (term_of(call).parts[1:] for call in (old, new))
    if min(len(then), len(now)) < 2 or not all(map(is_constant, (*then[:2], *now[:2]))):
        return
    had, has = ([c for part in rule[2:] for c in columns_in(part)] for rule in (then, now))
    is_read = all(part.op is Op.OBJECT for part in now[2:]) and set(has) <= set(had)
    if then[:2] == now[:2]:
        is_wider = is_read and any(map(confines, had)) and not any(map(confines, has))
    else:
        pairs = zip(then, now, _EVERYTHING, strict=False)
        is_wider = is_read and not has and all(one in (was, every) for was, one, every in pairs)
    if is_wider:
        function = difference.functions[-1][0]
        yield Dropped(Topic.RIGHT, term_of(old), old, function, difference, (term_of(new),))
