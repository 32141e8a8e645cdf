"""Owner and tenant filters that an edit takes out of a query."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.access.changes.strength import reads_weaker
from checkyourself.access.changes.written.columns import JOINS, QUERYING, columns_in, filters_in
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.logic import Logic
from checkyourself.access.changes.written.questions import (
    Topic,
    confines,
    mentions_caller,
    question_in,
    takes_caller,
)
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import (
    is_constant,
    names_in,
    subterms,
    term_of,
    words_in,
)
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import STORES, call_of, called_name, dotted_name, last_name
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.rights import is_role_column
from checkyourself.vocabulary.words import Words

_IN_QUERIES = (Op.OBJECT, Op.FIELD, Op.CHOICE, Op.SPREAD, Op.AND, Op.CALL, Op.LIST)
_holds_filter = Words("where$ filters?$ ^where_clause$")
_is_no_filter = Words("^(?:or|not|data|select|include|create|update|set|defaults|order_by)$")


def lost_filters(difference: Difference) -> Iterator[Dropped]:
    if not difference.functions or not _keeps_the_query(difference):
        return
    yield from _lesser_helper(difference)
    before, after = (
        Counter(column for part in side for column in _columns_of(part))
        for side in (difference.old, difference.new)
    )
    checked = _checked_values(difference.functions[-1][0]) if before - after else set()
    ties = (c for c in before - after if confines(c) or _is_by_parent(c, checked))
    lost = next(ties, None)
    is_tie = lost is not None
    lost = lost or next((c for c in before - after if _is_callers_role(c, difference)), None)
    values = {column.parts[0] for column in before}
    if lost is None or any(
        confines(c) or c.parts[0] not in values - {lost.parts[0]} for c in after
    ):
        return
    name = lost.text.rpartition(".")[2]
    then, now = (words_in(term_of(side)).count(name) for side in difference.functions[-1])
    if now < then:
        yield Dropped(
            Topic.TIE if is_tie else Topic.RIGHT,
            lost,
            difference.old[0],
            difference.functions[-1][0],
            difference,
            is_filter=True,
        )


def _checked_values(function: Cursor) -> set[Node]:
    """Those that pick a row which a function then tests the caller's access to."""
    reach = Reach(Logic(), function)
    origins, tests = reach.conditions.origins, reach.logic.atoms_of(reach.stopped(Refusal.ERROR))
    asked = (
        atom for atom in tests if question_in(atom, origins) and mentions_caller(atom, origins)
    )
    rows = (origins[name] for atom in asked for name in names_in(atom) if name in origins)
    return {column.parts[0] for row in rows for column in filters_in(row) if column.text == "id"}


def _is_by_parent(column: Node, checked: set[Node]) -> bool:
    return column.parts[0] in checked and column.text != "id" and not takes_caller(column.parts[0])


def _is_callers_role(column: Node, difference: Difference) -> bool:
    """`{ userId: user.id, role: "ADMIN" }` finds a row only for an admin."""
    beside = columns_in(term_of(difference.within[0]))
    is_fixed = is_role_column(column.text.partition(".")[0]) and is_constant(column.parts[0])
    return is_fixed and any(takes_caller(other.parts[0]) for other in beside)


def _lesser_helper(difference: Difference) -> Iterator[Dropped]:
    """`where: canEdit(user)` becomes `where: canRead(user)`."""
    sides = (*difference.old, *difference.new)
    if len(difference.old) != 1 or len(sides) != 2 or not all(map(call_of, sides)):
        return
    old, new = map(last_name, sides)
    is_lower = all(map(callers.is_about_access, (old, new))) and reads_weaker({old}, {new})
    if is_lower and _is_in_filter(difference.within[0]):
        before, after = map(term_of, sides)
        function = difference.functions[-1][0]
        yield Dropped(Topic.RIGHT, before, sides[0], function, difference, (after,))


def _columns_of(part: Cursor) -> Iterator[Node]:
    term = term_of(part)
    if _is_in_filter(part):
        yield from columns_in(term)
        return
    for call in (inner for inner in subterms(term) if inner.op is Op.CALL):
        step = Node(Op.NAME, call.parts[0].text)
        if call.parts[0].op is Op.MEMBER:
            yield from filters_in(call._replace(parts=(step, *call.parts[1:])))


def _is_in_filter(part: Cursor) -> bool:
    """Whether every row that some query finds must match it."""
    inner = part
    # To drop a part of one alternative lets more rows match too.
    is_conjunct = called_name(part.parent) in JOINS or part.op is Op.FIELD
    for above in part.ancestors():
        is_choice = called_name(above) in ("or", "or_") or above.node[:2] == (Op.FIELD, "OR")
        if is_conjunct and is_choice and not _is_whole_choice(part, above):
            inner = above
            continue
        if above.op is Op.FIELD and (above.text == "where" or _is_no_filter(above.text)):
            return above.text == "where"
        if above.op is Op.CALL and (name := called_name(above)) not in JOINS:
            if name in ("filter", "filter_by", "where", "get_object_or_404"):
                return inner.index > 0
            is_method = above.part(0).op is not Op.NAME
            return name in QUERYING - {"update"} and is_method and inner.index == 1
        if above.op in STORES:
            return inner.index == 1 and _holds_filter(last_name(above.part(0)))
        if above.op not in _IN_QUERIES:
            break
        inner = above
    return False


def _is_whole_choice(part: Cursor, choice: Cursor) -> bool:
    holder = part.parent
    return holder is None or holder == choice or len(holder.node.parts) < 2 + (holder.op is Op.CALL)


def _keeps_the_query(difference: Difference) -> bool:
    """The filter alone is gone: a part of a query, or a statement that narrowed one that stays."""
    if difference.within[0].op not in (Op.BLOCK, Op.IF, Op.TRY):
        return True
    inside = (inner for part in difference.old for inner in part.walk(Op.FUNCTION, *STORES))
    found = [inner for inner in inside if inner.op in (*STORES, Op.RETURN, Op.THROW)]
    return bool(found) and all(map(_narrows, found)) and not difference.new


def _narrows(store: Cursor) -> bool:
    """`query = query.where(...)`"""
    is_variable = store.op is Op.ASSIGN and store.part(0).op is Op.NAME
    return is_variable and dotted_name(store.part(1)).split(".")[0] == store.part(0).text
