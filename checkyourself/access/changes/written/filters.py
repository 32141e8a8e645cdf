"""Owner and tenant filters that an edit takes out of a query."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.access.changes.written.columns import JOINS, QUERYING, columns_in, filters_in
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.questions import Topic, confines
from checkyourself.access.changes.written.terms import subterms, term_of, words_in
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import STORES, called_name, dotted_name, last_name
from checkyourself.vocabulary.words import Words

_IN_QUERIES = (Op.OBJECT, Op.FIELD, Op.CHOICE, Op.SPREAD, Op.AND, Op.CALL, Op.LIST)
_holds_filter = Words("where$ filters?$ ^where_clause$")
_is_no_filter = Words("^(?:or|not|data|select|include|create|update|set|defaults|order_by)$")


def lost_filters(difference: Difference) -> Iterator[Dropped]:
    if not difference.functions or not _keeps_the_query(difference):
        return
    before, after = (
        Counter(column for part in side for column in _columns_of(part))
        for side in (difference.old, difference.new)
    )
    lost = next(filter(confines, before - after), None)
    if lost is None or after - before or any(map(confines, after)):
        return
    name = lost.text.rpartition(".")[2]
    then, now = (words_in(term_of(side)).count(name) for side in difference.functions[-1])
    if now < then:
        yield Dropped(
            Topic.TIE,
            lost,
            difference.old[0],
            difference.functions[-1][0],
            difference,
            is_filter=True,
        )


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
    for above in part.ancestors():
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
