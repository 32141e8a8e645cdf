"""Paid features that only the page withholds. The handler behind them serves any caller."""

from itertools import islice

from checkyourself.access import flows, goods, purpose, ties
from checkyourself.access.callers import Call, Side, calls_from, calls_of
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import mentions
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.frameworks.flows import uses_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import (
    call_given,
    called_name,
    conditions_of,
    element_of,
    field_of,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.vocabulary import money, providers
from checkyourself.vocabulary import subscriptions as words

_GATES = Keywords(
    *("premium", "isPro", "is_pro", "subscri", "credits", "usage", "limit", "remaining", "plan"),
    *("tier", "isPaid", "isVip", "isFree"),
    ignore_case=True,
)
_MAX_DEPTH, _MAX_USES = 4, 12
_OPEN_TO_USERS = frozenset((GuardKind.SIGN_IN, GuardKind.OWNER, GuardKind.SKIPPED))


def withheld_by_page(project: Project, handler: Handler) -> tuple[Effect, Location] | None:
    """What the handler gives, and the test that stands before each of the pages' calls of it."""
    worth = _worth(handler)
    if not worth or not goods.sells(project) or _may_know_plan(project, handler, worth):
        return None
    calls = calls_of(project, handler)
    if not calls or any(call.side is not Side.BROWSER for call in calls):
        return None
    gates = []
    for call in calls:
        gates.append(_gate_of(project, call, worth))
        if not gates[-1]:
            return None
    return (worth, gates[0].location) if gates[0] else None


def unmetered_calls(project: Project) -> list[tuple[Handler, Effect]]:
    """Model calls that any user may make without end, in an app that sells its others."""
    calls = [
        (handler, call)
        for handler in all_handlers(project)
        for call in handler.doing(Action.LLM)[:1]
        if call.privileged and call.guards.signed_in and not call.keys
    ]
    if not any(_is_metered(*one) for one in calls) or not goods.takes_payments(project):
        return []
    return [
        (handler, call)
        for handler, call in calls
        if not _is_metered(handler, call) and not _may_know_plan(project, handler, call)
        if not withheld_by_page(project, handler)
    ]


def _is_metered(handler: Handler, call: Effect) -> bool:
    tests = handler.before(call, Action.STATE_TEST, Action.VALUE_TEST)
    stored = (taint for test in tests for taint in test.tainted_by(Source.ROW, Source.SESSION))
    return any(words.is_meter(taint.last) for taint in stored)


def _worth(handler: Handler) -> Effect | None:
    """A call that costs the app money, or rows that are nobody's own. Open calls have a rule."""
    if purpose.is_webhook(handler) or money.is_about_money(handler.route):
        return None
    for effect in handler.doing(Action.LLM, Action.FETCH):
        is_paid = effect.action is Action.LLM or providers.is_metered(effect.target)
        if is_paid and effect.privileged:
            return effect if effect.guards.signed_in else None
    reads = [read for read in handler.doing(Action.READ) if flows.returns(handler, read)]
    is_shared = not any(read.tainted_by(Source.SESSION) for read in reads)
    is_content = reads and is_shared and not money.is_price_list(reads[0].target)
    return (
        reads[0] if is_content and reads[0].privileged and handler.method in ("", "GET") else None
    )


def _may_know_plan(project: Project, handler: Handler, effect: Effect) -> bool:
    if handler.doing(Action.PROCEDURE, Action.OPAQUE, Action.CONFIRM) or ties.may_test_role(
        handler
    ):
        return True
    if not effect.guards.kinds <= _OPEN_TO_USERS or any(handler.before(effect, Action.RATE_LIMIT)):
        return True
    return mentions(project, handler, words.OF_PLANS, as_read=True)


def _gate_of(project: Project, call: Call, worth: Effect) -> Cursor | None:
    path = call.location.path
    code = (
        root_of(project, path).at(call.offset, call.offset + 1) if path.endswith(SCRIPT) else None
    )
    if not code:
        return None
    is_listed = worth.action is Action.READ and _sources_of(project, path) == 1
    return _gate_before(code, _MAX_DEPTH) or (_gate_of_lists(project, path) if is_listed else None)


def _gate_before(code: Cursor, depth: int) -> Cursor | None:
    """A test of the plan that stands before it, or before each use of its function."""
    element = element_of(code)
    disabled = field_of(element, "disabled") if element else None
    tests = (*(one.test for one in conditions_of(code)), *filter(None, [disabled]))
    if found := next(filter(_tests_plan, tests), None):
        return found
    function = code.around(Op.FUNCTION)
    if not function or not depth:
        return None
    uses = [use for use in islice(uses_of(function), _MAX_USES) if _is_run(use)]
    gates = [_gate_before(use, depth - 1) for use in uses]
    return gates[0] if gates and all(gates) else None


def _is_run(use: Cursor) -> bool:
    """It is called or given to an element. Other uses only hand it on."""
    is_callback = use.op is Op.FUNCTION and called_name(call_given(use)) not in ("", "useCallback")
    is_drawn = use.is_part(Op.ELEMENT, 0) or element_of(use) is not None
    return use.is_part(Op.CALL, 0) or is_drawn or is_callback


def _tests_plan(test: Cursor, follows: bool = True) -> bool:
    if not test.project.contains(test.path, _GATES):
        return False
    for code in test.walk(Op.FUNCTION, Op.ELEMENT):
        name = last_name(code)
        if words.is_paid_user(name) or words.is_allowance_left(name):
            return True
        if code.op is Op.COMPARE and any(money.is_plan_name(last_name(c)) for c in code.parts):
            said = filter(None, map(literal_of, code.parts))
            if any(money.is_paid_plan(one) or money.is_free_plan(one) for one in said):
                return True
        value = value_of(code) if follows and code.op is Op.NAME else code
        is_test = value.op in (Op.COMPARE, Op.AND, Op.OR, Op.NOT) and value != code
        if is_test and _tests_plan(value, follows=False):
            return True
    return False


def _gate_of_lists(project: Project, path: str) -> Cursor | None:
    """The page draws rows only for those who have paid."""
    lists = (call for _, call in calls_named(project, path, ("map",)))
    drawn = (call for call in lists if any(code.op is Op.ELEMENT for code in call.walk()))
    of_state = (call for call in drawn if _is_computed(call.part(0).part(0)))
    tests = (one.test for call in of_state for one in conditions_of(call) if one.outcome)
    return next(filter(_says_paid, tests), None)


def _is_computed(rows: Cursor) -> bool:
    return value_of(rows).op is not Op.LIST


def _says_paid(test: Cursor) -> bool:
    if test.op is Op.AND:
        return any(map(_says_paid, test.parts))
    sides = test.parts if test.op is Op.COMPARE and test.text == "==" else [test]
    is_free = any(money.is_lapsed(literal_of(side) or last_name(side)) for side in sides)
    return not is_free and any(words.is_paid_user(last_name(side)) for side in sides)


@fact
def _sources_of(project: Project, path: str) -> int:
    """How many routes of content a page calls."""
    text = project.text(path)
    return len(
        {
            handler.route
            for handler in all_handlers(project)
            if handler.doing(Action.READ) and not money.is_about_money(handler.route)
            if handler.route.rpartition("/")[2].encode() in text
            if calls_from(project, handler, [path])
        }
    )
