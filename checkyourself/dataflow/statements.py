"""Statements: each branch is walked once, and the guards of branches that meet are intersected."""

from collections.abc import Callable

from checkyourself.dataflow import branches, members, patterns, refusals
from checkyourself.dataflow.effects import CHANGES, Action, Refusal
from checkyourself.dataflow.guards import UNCONFIRMED
from checkyourself.dataflow.shapes import data, primary
from checkyourself.dataflow.state import Exit, Interpreter, Mode, Path
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.dataflow.values import UNKNOWN, Function, List, Response, Value, Values, replace
from checkyourself.languages.ir import NOTHING, Node, Op

# A handler for one of these takes errors of every sort, so their text may reveal anything.
_ANY_ERROR = frozenset(("", "null", "Exception", "BaseException", "Error", "SQLAlchemyError"))
_WORK = CHANGES | {Action.RESPOND}
_MAX_UNROLLED = 12


def execute(interp: Interpreter, node: Node) -> None:
    if node.op is not Op.BLOCK:
        interp.fuel -= 1
        if node.op is Op.CALL:
            interp.dropped = interp.frame.path, node.start, node.end
        endings = len(interp.frame.endings)
        interp.evaluate(node)
        if node.op is Op.CALL and interp.mode is Mode.SETUP:
            interp.alive = True  # An app does start, so what seems always to throw was misread.
        if not interp.alive and len(interp.frame.endings) == endings:  # A call that throws.
            interp.frame.endings.append(interp.refusal)
        return
    for position, part in enumerate(node.parts):
        if not interp.alive:
            break
        if part.op is Op.IF and (
            whole := branches.with_rest(part, node.parts[position + 1 : position + 6])
        ):
            execute(interp, whole)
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


def _return(interp: Interpreter, node: Node) -> None:
    value, frame = interp.evaluate(node.parts[0]), interp.frame
    if not interp.alive:
        return
    frame.exits.append(Exit(value, interp.guards, interp.refusal))
    if node.text == "yield":
        frame.has_yielded = True
    else:
        frame.endings.append(max(interp.refusal, refusals.of_returned(value)))
        interp.alive = False


def _throw(interp: Interpreter, node: Node) -> None:
    error = interp.evaluate(node.parts[0])
    if interp.alive:
        known = error.refusal if isinstance(error, Response) else Refusal.NONE
        interp.refuse(known or refusals.of_error(refusals.said_by((error,))))


def _leave(interp: Interpreter, _: Node) -> None:
    if path := interp.suspend():
        interp.frame.leaves.append(path)
        interp.frame.endings.append(interp.refusal)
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
    skipped, first = interp.snapshot(), len(interp.effects)
    patterns.bind(interp, pattern, members.element(items))
    _until_left(interp, body, skipped)
    if items.comes_from(*FROM_CALLER) and not interp.guards.attempted:
        # Each item that the caller sent is checked. An empty list passes, and may do nothing.
        tests = (one for one in interp.effects[first:] if one.refusal is Refusal.DENIED)
        if any(test.enforces.plausible for test in tests):
            interp.enforce(UNCONFIRMED)


def _are_few_constants(items: Values) -> bool:
    return len(items) <= _MAX_UNROLLED and all(item.constant for item in items)


def _try(interp: Interpreter, node: Node) -> None:
    """Any call may throw, so a handler starts with only what was proven before the `try`."""
    body, final, *catches = node.parts
    before, recovering, replied = interp.snapshot(), interp.recovering, interp.refusal
    first = len(interp.effects)
    execute(interp, body)
    ends, tried = [interp.suspend()], slice(first, len(interp.effects))
    interp.recovering, succeeded = True, interp.refusal
    for catch in catches if before and interp.mode is not Mode.SETUP else ():
        interp.resume(before and Path(dict(before.variables), before.guards))
        patterns.bind(
            interp, catch.parts[0], data(Source.ERROR) if catch.text in _ANY_ERROR else UNKNOWN
        )
        interp.refusal = replied
        execute(interp, catch.parts[1])
        if interp.alive and not interp.refusal:
            _swallow_refusals(interp, tried)
        ends.append(interp.suspend())
    interp.recovering, interp.refusal = recovering, succeeded if ends[0] else interp.refusal
    interp.resume(*ends)
    if interp.alive:
        execute(interp, final)
    elif before and final is not NOTHING:  # It runs after a `return` too.
        interp.resume(Path(dict(interp.variables), before.guards))
        interp.recovering = True
        execute(interp, final)
        interp.alive, interp.recovering = False, recovering


def _swallow_refusals(interp: Interpreter, tried: slice) -> None:
    """What a call throws only to be caught, with nothing done after it, turns nobody away."""
    effects = interp.effects[tried]
    last = max((position for position, e in enumerate(effects) if e.refusal), default=None)
    if last is not None and not any(e.action in _WORK for e in effects[last:]):
        interp.effects[tried] = [
            e._replace(refusal=Refusal.NONE) if e.refusal and e.trail != interp.trail else e
            for e in effects
        ]


def _statement(run: Callable[[Interpreter, Node], None]) -> Callable[[Interpreter, Node], Value]:
    def evaluate(interp: Interpreter, node: Node) -> Value:
        run(interp, node)
        return UNKNOWN

    return evaluate


STATEMENTS: dict[Op, Callable[[Interpreter, Node], Value]] = {
    Op.BLOCK: _block,
    Op.DECLARE: _statement(_declare),
    Op.IF: _statement(branches.run_if),
    Op.RETURN: _statement(_return),
    Op.THROW: _statement(_throw),
    Op.LEAVE: _statement(_leave),
    Op.LOOP: _statement(_loop),
    Op.SWITCH: _statement(lambda interp, node: _until_left(interp, node.parts[0])),
    Op.TRY: _statement(_try),
}
