"""`if`: each branch runs once, and one that refuses puts a guard before the other."""

from typing import NamedTuple

from checkyourself.dataflow import alternatives, authorisation, conditions, narrowing, promises
from checkyourself.dataflow.effects import CHANGES, GOES_ON, Action, Refusal
from checkyourself.dataflow.guards import (
    OPTED_OUT,
    SKIPPED,
    UNCONFIRMED,
    UNGUARDED,
    GuardKind,
    Guards,
)
from checkyourself.dataflow.lattice import implied, truth
from checkyourself.dataflow.state import Interpreter, Mode, Path
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.dataflow.values import UNKNOWN, Value
from checkyourself.languages.ir import NOTHING, Node, Op, dotted
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.environment import allows_unsafe

_OF_A_CALLER = (GuardKind.SIGN_IN, GuardKind.SECRET, GuardKind.SIGNATURE)
_MAX_REFUSING_STATEMENTS = 4


class _Branch(NamedTuple):
    outcome: bool
    # What it added to the interpreter's effects, and to the frame's exits and leaves.
    effects: slice
    exits: slice
    leaves: slice
    end: Path | None
    # The status that it has sent, and the mildest of the ways in which it ends.
    replied: Refusal
    refusal: Refusal


def with_rest(node: Node, rest: tuple[Node, ...]) -> Node | None:
    """`if (allowed) return x; throw y` is an `if` with an `else`."""
    if node.parts[2] is not NOTHING or not 0 < len(rest) <= _MAX_REFUSING_STATEMENTS:
        return None
    if not _ends(node.parts[1]) or any(part.op in (Op.IF, Op.TRY, Op.LOOP) for part in rest):
        return None
    return node._replace(parts=(*node.parts[:2], Node(Op.BLOCK, "", rest)))


def run_if(interp: Interpreter, node: Node) -> None:
    written_test, then, otherwise = node.parts
    otherwise = _knowing(written_test, otherwise)
    decides = _leaves(then) or _leaves(otherwise)
    test = promises.settled(interp, written_test) if decides else written_test
    operands = interp.frame.operands = dict[int, Value]()
    value = interp.evaluate(test)
    if not interp.alive:
        return
    conditions.note(interp, node, value)
    before, replied, taken = Path(interp.variables, interp.guards), interp.refusal, []
    by_setting = {t.source for t in value.taints} == {Source.SETTING}
    for outcome, body in ((True, then), (False, otherwise)):
        if (guards := implied(value, outcome)) is None:
            continue
        if by_setting and _only_returns(body):
            guards = guards.plus(SKIPPED)
        if outcome and _is_opt_out(test, value):
            guards = guards.plus(OPTED_OUT)
        variables = dict(before.variables) if outcome else before.variables
        interp.resume(Path(variables, before.guards.plus(guards)))
        interp.refusal = replied
        if outcome:
            _forget_expected_error(interp, test)
        taken.append(_run(interp, body, outcome))
    if taken and taken[0].outcome and not taken[0].end and _is_dispatch(test, value):
        cases = interp.effects[taken[0].effects]
        interp.effects[taken[0].effects] = [e._replace(case=e.case or test.start) for e in cases]
    if len(taken) == 2 and interp.mode is not Mode.SETUP:
        interp.frame.operands, interp.alive, interp.guards = operands, True, before.guards
        taken = _with_guard(interp, node, test, value, taken)
    living = [branch.end for branch in taken if branch.end]
    if len(living) == 2 and otherwise is not NOTHING and alternatives.is_callers_choice(value):
        alternatives.note_paths(interp, living[0], living[1], interp.site(node))
    interp.resume(*living)
    if len(living) == 1:
        narrowing.narrow(interp, test, any(one.outcome for one in taken if one.end))
    interp.refusal = min((branch.replied for branch in taken if branch.end), default=replied)
    ends = (branch.end.guards for branch in taken if branch.end)
    if by_setting and any(any(map(guards.has, _OF_A_CALLER)) for guards in ends):
        interp.enforce(SKIPPED)


def _run(interp: Interpreter, body: Node, outcome: bool) -> _Branch:
    frame = interp.frame
    starts = len(interp.effects), len(frame.exits), len(frame.leaves), len(frame.endings)
    interp.execute(body)
    refusal = min(
        [*frame.endings[starts[3] :], *([interp.refusal] * interp.alive)] or [Refusal.NONE]
    )
    effects = slice(starts[0], len(interp.effects))
    if refusal is Refusal.EMPTY and any(e.action in CHANGES for e in interp.effects[effects]):
        refusal = Refusal.NONE  # It did its work, and had nothing to say.
    exits, leaves = slice(starts[1], len(frame.exits)), slice(starts[2], len(frame.leaves))
    return _Branch(outcome, effects, exits, leaves, interp.suspend(), interp.refusal, refusal)


def _with_guard(
    interp: Interpreter, node: Node, test: Node, value: Value, taken: list[_Branch]
) -> list[_Branch]:
    """Records where a guard is enforced, and adds it to all that the admitting branch did."""
    admits, refuses = sorted(taken, key=lambda branch: branch.refusal)
    refusal = refuses.refusal if refuses.refusal > admits.refusal else Refusal.NONE
    site, before, first = interp.site(node), interp.guards, len(interp.effects)
    if refusal:
        always, sometimes = conditions.passage(interp, test, value, admits.outcome, refusal, site)
        conditions.note_refusal(interp, value, site)
        conditions.note_look_up(interp, value, site)
    else:
        sides = [implied(value, branch.outcome) or UNGUARDED for branch in taken]
        admits = taken[0] if sides[0] or not sides[1] else taken[1]
        always = sometimes = sides[0].beyond(sides[1]).plus(sides[1].beyond(sides[0]))
        always = _admission(node, value) if not always and admits.outcome else UNGUARDED
    interp.denials += refusal is Refusal.DENIED
    if refusal is Refusal.THROTTLED:
        interp.record(Action.RATE_LIMIT, "", site)
    target = GOES_ON if refusal and refuses.end else ""
    interp.record_enforcement(sometimes.plus(always).beyond(before), site, refusal, target)
    if refusal and not (refuses.end or before) and sometimes.signed_in:
        interp.record(Action.GUARD, "", site)
    if always.beyond(before):
        taken = [_guarded(interp, one, always) if one is admits else one for one in taken]
    if not refusal and not before.attempted and conditions.is_unread(interp, value):
        taken = _with_doubt(interp, taken)
    # The test comes before both branches.
    start, effects = taken[0].effects.start, interp.effects
    if len(effects) > first:
        effects[start:] = [*effects[first:], *effects[start:first]]
    return taken


def _with_doubt(interp: Interpreter, taken: list[_Branch]) -> list[_Branch]:
    """One branch checks the caller, and it is not known that a stranger can take the other."""

    def checks(branch: _Branch) -> bool:
        denials = (e for e in interp.effects[branch.effects] if e.refusal is Refusal.DENIED)
        return any(denial.enforces.plausible for denial in denials)

    others = [branch for branch in taken if not checks(branch)]
    if len(others) != 1 or any(e.action in CHANGES for e in interp.effects[others[0].effects]):
        return taken
    return [_guarded(interp, one, UNCONFIRMED) if one is others[0] else one for one in taken]


def _is_opt_out(test: Node, value: Value) -> bool:
    """A switch by which an operator allows what is unsafe."""
    is_switch = test.op in (Op.NAME, Op.MEMBER, Op.SAFE_MEMBER) and allows_unsafe(test.text)
    return is_switch and not value.comes_from(*FROM_CALLER, Source.SESSION) and truth(value) is None


def _admission(node: Node, value: Value) -> Guards:
    """`if (user.trusted) return true` is one of the ways to pass the check that it is part of."""
    if value.comes_from(Source.SESSION) and _only_returns(node.parts[1]):
        return authorisation.not_understood(value)
    return UNGUARDED


def _guarded(interp: Interpreter, branch: _Branch, guards: Guards) -> _Branch:
    frame, effects = interp.frame, interp.effects
    effects[branch.effects] = [
        e._replace(guards=e.guards.plus(guards)) for e in effects[branch.effects]
    ]
    frame.exits[branch.exits] = [
        one._replace(guards=one.guards.plus(guards)) for one in frame.exits[branch.exits]
    ]
    frame.leaves[branch.leaves] = [
        one._replace(guards=one.guards.plus(guards)) for one in frame.leaves[branch.leaves]
    ]
    end = branch.end and branch.end._replace(guards=branch.end.guards.plus(guards))
    return branch._replace(end=end)


def _knowing(test: Node, otherwise: Node) -> Node:
    """After `if (!a)`, `else if (a && b)` tests `b` alone."""
    if otherwise.op is Op.BLOCK and len(otherwise.parts) == 1 and otherwise.parts[0].op is Op.IF:
        otherwise = otherwise.parts[0]
    if test.op is not Op.NOT or otherwise.op is not Op.IF or otherwise.parts[0].op is not Op.AND:
        return otherwise
    first, second = otherwise.parts[0].parts
    repeated = first.op is Op.NAME and first[:2] == test.parts[0][:2]
    return otherwise._replace(parts=(second, *otherwise.parts[1:])) if repeated else otherwise


def _is_dispatch(test: Node, value: Value) -> bool:
    """Whether it picks a case by the request's method, or by a field such as `action`."""
    names = (t.last for t in value.taints if t.source is Source.TYPED)
    return test.op in (Op.COMPARE, Op.AND, Op.OR) and any(n in callers.DISPATCHERS for n in names)


def _only_returns(branch: Node) -> bool:
    only = branch.parts[0] if branch.op is Op.BLOCK and len(branch.parts) == 1 else branch
    value = only.parts[0] if only.op is Op.RETURN else only
    return (value is not only and value.op is Op.LITERAL) or dotted(value) == "next"


def _last(branch: Node) -> Node:
    return _last(branch.parts[-1]) if branch.op is Op.BLOCK and branch.parts else branch


def _ends(branch: Node) -> bool:
    last = _last(branch)
    return last.op is Op.THROW or (last.op is Op.RETURN and not last.text)


def _leaves(branch: Node) -> bool:
    last = _last(branch)
    return last.op is Op.THROW or (last.op is Op.RETURN and last.parts[0].op is not Op.NAME)


def _forget_expected_error(interp: Interpreter, test: Node) -> None:
    """After `error instanceof ZodError`, its message is one that was written for the caller."""
    if test.op is Op.COMPARE and test.text == "instanceof" and test.parts[1].text != "Error":
        caught = interp.variables.get(test.parts[0].text)
        if caught and caught.comes_from(Source.ERROR):
            interp.variables[test.parts[0].text] = UNKNOWN
