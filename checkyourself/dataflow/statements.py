"""Statements: each branch is walked once, and the guards of branches that meet are intersected."""

from collections.abc import Callable

from checkyourself.dataflow import conditions, members, patterns, promises
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.guards import SKIPPED, UNGUARDED, GuardKind
from checkyourself.dataflow.lattice import implied
from checkyourself.dataflow.shapes import data, primary
from checkyourself.dataflow.state import Interpreter, Mode, Path
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import UNKNOWN, Function, List, Value, Values, replace
from checkyourself.languages.ir import NOTHING, Node, Op, dotted
from checkyourself.vocabulary import callers

# A handler for one of these takes errors of every sort, so their text may reveal anything.
_ANY_ERROR = frozenset(("", "null", "Exception", "BaseException", "Error", "SQLAlchemyError"))
_OF_A_CALLER = (GuardKind.SIGN_IN, GuardKind.SECRET, GuardKind.SIGNATURE)
_MAX_UNROLLED = 12


def execute(interp: Interpreter, node: Node) -> None:
    if node.op is not Op.BLOCK:
        interp.fuel -= 1
        if node.op is Op.CALL:
            interp.dropped = interp.frame.path, node.start, node.end
        interp.evaluate(node)
        return
    for part in node.parts:
        if not interp.alive:
            break
        execute(interp, part)


def _block(interp: Interpreter, node: Node) -> Value:
    execute(interp, node._replace(parts=node.parts[:-1]))
    return interp.evaluate(node.parts[-1]) if node.parts and interp.alive else UNKNOWN


def _declare(interp: Interpreter, node: Node) -> None:
    pattern, value = node.parts[0], interp.evaluate(node.parts[1])
    if isinstance(value, Function) and not value.name:
        value = replace(value, name=pattern.text)
    patterns.bind(interp, pattern, value)
    interp.frame.last_calls[node.parts[0].text] = node.parts[1]


def _if(interp: Interpreter, node: Node) -> None:
    test, then, otherwise = node.parts
    otherwise = _knowing(test, otherwise)
    value = interp.evaluate(
        promises.settled(interp, test) if _leaves(then) or _leaves(otherwise) else test
    )
    if not interp.alive:
        return
    admitted = conditions.examine(interp, node, value)
    by_setting = value.taints and all(taint.source is Source.SETTING for taint in value.taints)
    outcomes = implied(value, True), implied(value, False)
    before, ends, refuses_strangers = Path(interp.variables, interp.guards), [], False
    for branch, name, guards in zip((then, otherwise), ("then", "else"), outcomes, strict=True):
        if guards is None:
            continue
        variables = dict(before.variables) if branch is then else before.variables
        passed = admitted if node.text != name else UNGUARDED
        if by_setting and _only_returns(branch):
            passed = SKIPPED  # A check that a setting skips.
        interp.resume(Path(variables, before.guards.plus(guards).plus(passed)))
        if branch is then:
            _forget_expected_error(interp, test)
        first = len(interp.effects)
        if branch is not NOTHING:
            execute(interp, branch)
        if branch is then and not interp.alive and _is_dispatch(test, value):
            interp.effects[first:] = [
                s if s.case else s._replace(case=_start_of(test)) for s in interp.effects[first:]
            ]
        refuses_strangers |= not (interp.alive or before.guards or guards)
        ends.append(interp.suspend())
    interp.resume(*ends)
    if refuses_strangers and interp.mode is Mode.OPEN and value.comes_from(Source.SESSION):
        interp.record(Action.GUARD, "", interp.site(node))
    if by_setting and any(end and any(map(end.guards.has, _OF_A_CALLER)) for end in ends):
        interp.enforce(SKIPPED)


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
    names = [taint.last for taint in value.taints if taint.source is Source.TYPED]
    return test.op in (Op.COMPARE, Op.AND, Op.OR) and any(
        name in callers.DISPATCHERS for name in names
    )


def _start_of(test: Node) -> int:
    return test.start or (_start_of(test.parts[0]) if test.parts else 0)


def _only_returns(branch: Node) -> bool:
    only = branch.parts[0] if branch.op is Op.BLOCK and len(branch.parts) == 1 else branch
    value = only.parts[0] if only.op is Op.RETURN else only
    return (value is not only and value.op is Op.LITERAL) or dotted(value) == "next"


def _leaves(branch: Node) -> bool:
    last = branch.parts[-1] if branch.op is Op.BLOCK and branch.parts else branch
    return last.op is Op.THROW or (last.op is Op.RETURN and last.parts[0].op is not Op.NAME)


def _forget_expected_error(interp: Interpreter, test: Node) -> None:
    """After `error instanceof ZodError`, its message is one that was written for the caller."""
    if test.op is Op.COMPARE and test.text == "instanceof" and test.parts[1].text != "Error":
        caught = interp.variables.get(test.parts[0].text)
        if caught and caught.comes_from(Source.ERROR):
            interp.variables[test.parts[0].text] = UNKNOWN


def _return(interp: Interpreter, node: Node) -> None:
    value = interp.evaluate(node.parts[0])
    if interp.alive:
        interp.frame.exits.append((value, interp.guards))
    if node.text == "yield":
        interp.frame.has_yielded = True
    else:
        interp.alive = False


def _throw(interp: Interpreter, node: Node) -> None:
    interp.evaluate(node.parts[0])
    interp.alive, interp.throws = False, True


def _leave(interp: Interpreter, _: Node) -> None:
    if path := interp.suspend():
        interp.frame.leaves.append(path)
    interp.alive = False


def _until_left(interp: Interpreter, body: Node, *others: Path | None) -> None:
    frame = interp.frame
    outer, frame.leaves = frame.leaves, []
    execute(interp, body)
    interp.resume(interp.suspend(), *frame.leaves, *others)
    frame.leaves = outer


def _loop(interp: Interpreter, node: Node) -> None:
    pattern, sequence, body = node.parts
    items = interp.evaluate(sequence)
    listed = one.items if isinstance(one := primary(items), List) and one.exact else ()
    if listed and interp.fuel > 0 and (interp.mode is Mode.SETUP or _are_few_constants(listed)):
        for item in listed:
            if interp.alive:
                patterns.bind(interp, pattern, item)
                _until_left(interp, body)
        return
    skipped = interp.snapshot()
    patterns.bind(interp, pattern, members.element(items))
    _until_left(interp, body, skipped)


def _are_few_constants(items: Values) -> bool:
    return len(items) <= _MAX_UNROLLED and all(item.constant for item in items)


def _try(interp: Interpreter, node: Node) -> None:
    """Any call may throw, so a handler starts with only what was proven before the `try`."""
    body, final, *catches = node.parts
    before, recovering = interp.snapshot(), interp.recovering
    execute(interp, body)
    ends = [interp.suspend()]
    interp.recovering = True
    for catch in catches if before and interp.mode is not Mode.SETUP else ():
        interp.resume(before and Path(dict(before.variables), before.guards))
        patterns.bind(
            interp, catch.parts[0], data(Source.ERROR) if catch.text in _ANY_ERROR else UNKNOWN
        )
        execute(interp, catch.parts[1])
        ends.append(interp.suspend())
    interp.recovering = recovering
    interp.resume(*ends)
    if interp.alive:
        execute(interp, final)
    elif before and final is not NOTHING:  # It runs after a `return` too.
        interp.resume(Path(dict(interp.variables), before.guards))
        interp.recovering = True
        execute(interp, final)
        interp.alive, interp.recovering = False, recovering


def _statement(run: Callable[[Interpreter, Node], None]) -> Callable[[Interpreter, Node], Value]:
    def evaluate(interp: Interpreter, node: Node) -> Value:
        run(interp, node)
        return UNKNOWN

    return evaluate


STATEMENTS: dict[Op, Callable[[Interpreter, Node], Value]] = {
    Op.BLOCK: _block,
    Op.DECLARE: _statement(_declare),
    Op.IF: _statement(_if),
    Op.RETURN: _statement(_return),
    Op.THROW: _statement(_throw),
    Op.LEAVE: _statement(_leave),
    Op.LOOP: _statement(_loop),
    Op.SWITCH: _statement(lambda interp, node: _until_left(interp, node.parts[0])),
    Op.TRY: _statement(_try),
}
