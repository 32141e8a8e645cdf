"""A test as a formula over atoms, with the spellings of one question brought to one form."""

from checkyourself.access.changes.written.columns import QUERYING, filters_in, table_in
from checkyourself.access.changes.written.logic import ALWAYS, NEVER, Formula, Logic
from checkyourself.access.changes.written.terms import is_constant
from checkyourself.languages.ir import ANYTHING, Node, Op
from checkyourself.vocabulary.checks import verifies_secret

_FALSY = ("null", "false", "0")
_TO_TRUTH = frozenset("Boolean bool len any all list set".split())
_OF_SOME = frozenset("length size count exists first one_or_none all scalar".split())
_HOLDS = frozenset("includes has contains".split())
_SEARCHES = frozenset("some every find filter findIndex".split())
_EQUALS = frozenset("equals eq".split())


class Conditions:
    """Reads the tests of one function, in the order in which it makes them."""

    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        # What is known of the truth of local variables, and the call that each one came from.
        self.truths: dict[str, Formula] = {}
        self.origins: dict[str, Node] = {}

    def of(self, test: Node) -> Formula:
        logic, parts = self.logic, test.parts
        match test.op:
            case Op.NOT:
                return logic.negate(self.of(parts[0]))
            case Op.AND:
                return logic.both(*map(self.of, parts))
            case Op.OR:
                return logic.either(*map(self.of, parts))
            case Op.CHOICE:
                return logic.choose(*map(self.of, parts))
            case Op.LITERAL | Op.TEXT:
                return NEVER if test.text in (*_FALSY, "") else ALWAYS
            case Op.LIST if test.text:  # A comprehension.
                return self.of(parts[0])
            case Op.LIST:
                return ALWAYS if parts else NEVER
            case Op.BLOCK if parts:
                return self.of(parts[-1])
            case Op.OBJECT:
                return ALWAYS
            case Op.NAME if test.text in self.truths:
                return self.truths[test.text]
            case Op.MEMBER if test.text in _OF_SOME:
                return self.of(parts[0])
            case Op.MEMBER if parts[0].op is Op.CALL and parts[0].parts[0].text in _SEARCHES:
                return logic.both(self.of(parts[0]), logic.atom(test))
            case Op.COMPARE:
                return self._comparison(test.text, *parts)
            case Op.CALL:
                return self._call(test)
        return logic.atom(test)

    def _comparison(self, how: str, left: Node, right: Node) -> Formula:
        logic = self.logic
        if how == "==" and left == right and left.op in (Op.NAME, Op.MEMBER):
            return ALWAYS
        if how == "in" and right.op is Op.LIST and not right.text:
            return logic.either(*(self._comparison("==", left, item) for item in right.parts))
        if how == "==" and (is_constant(left), left) > (is_constant(right), right):
            left, right = right, left
        if left.op is Op.CALL and left.parts[0].text == "indexOf" and left.parts[1:]:
            found = self._comparison("in", left.parts[1], left.parts[0].parts[0])
            return logic.negate(found) if how in ("==", "<") else found
        if right.op is Op.LITERAL and (how, right.text) in (
            (">", "0"),
            (">=", "1"),
            ("==", "true"),
        ):
            return self.of(left)
        if right.op is Op.LITERAL and how == "==" and right.text in _FALSY:
            return logic.negate(self.of(left))
        return logic.atom(Node(Op.COMPARE, how, (left, right)))

    def _call(self, call: Node) -> Formula:
        callee, *given = call.parts
        if len(given) == 2 and given[0] == given[1] and verifies_secret(callee.text):
            return ALWAYS
        if callee.op is Op.NAME and callee.text in _TO_TRUTH and len(given) == 1:
            return self.of(given[0])
        if callee.op is Op.MEMBER and len(given) == 1:
            holder, only = callee.parts[0], given[0]
            if callee.text in _HOLDS:
                return self._comparison("in", only, holder)
            if callee.text in _EQUALS:
                return self._comparison("==", holder, only)
            if callee.text in _SEARCHES and (test := _returned(only)):
                among = self.logic.atom(Node(Op.COMPARE, "in", (ANYTHING, holder)))
                return self.logic.both(among, self.of(test))
        if callee.op is Op.MEMBER and callee.text in _OF_SOME and not given:
            return self.of(callee.parts[0])
        if callee.text in QUERYING and (columns := list(filters_in(call))):
            return self.logic.both(*map(self.logic.atom, (table_in(call), *columns)))
        return self.logic.atom(call)


def _returned(function: Node) -> Node | None:
    body = function.parts[1] if function.op is Op.FUNCTION else function
    while body.op is Op.BLOCK and len(body.parts) == 1:
        body = body.parts[0]
    return body.parts[0] if body.op is Op.RETURN else None
