"""The columns that a query is written to match, in the spellings that ORMs share."""

from collections.abc import Iterator

from checkyourself.access.changes.written.terms import names_in, subterms
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import people

QUERYING = frozenset(
    "filter filter_by where andWhere findFirst findUnique findMany findOne findOneBy findAll "
    "find findFirstOrThrow findUniqueOrThrow findOneOrFail findOneAndUpdate findOneAndDelete "
    "count countDocuments exists get get_object_or_404 eq match update updateOne updateMany "
    "delete deleteOne deleteMany destroy".split()
)
JOINS = ("and", "and_", "Q")
_NEGATIONS = ("not", "notin", "ne", "nin")
_MATCHES = ("eq", "inArray")


def table_in(query: Node) -> Node:
    """What is searched, without the steps that narrow it."""
    while (
        query.op is Op.CALL and query.parts[0].op is Op.MEMBER and query.parts[0].text in QUERYING
    ):
        query = query.parts[0].parts[0]
    return query.parts[1] if query.op is Op.CALL and query.parts[1:] else query


def filters_in(query: Node) -> Iterator[Node]:
    """The columns that every row found must match: each a FIELD, with its value."""
    while query.op in (Op.CALL, Op.MEMBER):
        if query.op is Op.CALL and query.parts[0].text in QUERYING:
            given = query.parts[1:]
            if len(given) > 1 and given[0].op is Op.TEXT and query.parts[0].text in ("eq", "where"):
                yield Node(Op.FIELD, given[0].text, given[-1:])
            for argument in given:
                yield from columns_in(argument)
        query = query.parts[0]


def columns_in(term: Node) -> Iterator[Node]:
    callee = term.parts[0] if term.op is Op.CALL else term
    if term.op is Op.OBJECT:
        where = [part.parts[0] for part in term.parts if part[:2] == (Op.FIELD, "where")]
        for part in where or term.parts:
            yield from columns_in(part)
    elif term.op is Op.FIELD:
        yield from _of_field(term)
    elif term.op in (Op.SPREAD, Op.CHOICE, Op.AND, Op.LIST) or callee.text in JOINS:
        for part in term.parts[term.op in (Op.CHOICE, Op.CALL) :]:
            yield from columns_in(part)
    elif term[:2] == (Op.COMPARE, "==") and term.parts[0].op is Op.MEMBER:
        yield Node(Op.FIELD, term.parts[0].text, term.parts[1:])
    elif term.op is Op.CALL and callee.text in _MATCHES and len(term.parts) == 3:
        yield Node(Op.FIELD, term.parts[1].text, term.parts[2:])
    elif term.op is Op.CALL and callee[:2] == (Op.MEMBER, "in_") and term.parts[1:]:
        yield Node(Op.FIELD, callee.parts[0].text, term.parts[1:2])
    elif callee.text in ("or", "or_") or term[:2] == (Op.ARITHMETIC, "|"):
        yield from _alternatives(term)


def _of_field(field: Node) -> Iterator[Node]:
    key, value = field.text.strip("$").lower(), field.parts[0]
    if key == "or":
        yield from _alternatives(value)
    elif key == "and":
        yield from columns_in(value)
    elif key in _NEGATIONS:
        return
    elif value.op is Op.OBJECT:
        yield from (c._replace(text=f"{field.text}.{c.text}") for c in columns_in(value))
    elif not any(part.op is Op.FIELD for part in subterms(value)):
        yield field


def _alternatives(term: Node) -> Iterator[Node]:
    """They count as one column, by the first owner or tenant that they name."""
    if holder := next(filter(people.names_holder, names_in(term)), None):
        yield Node(Op.FIELD, holder, (term,))
