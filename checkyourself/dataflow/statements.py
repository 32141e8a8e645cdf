"""Statements: each branch is walked once, and the proofs of branches that meet are intersected."""

from collections.abc import Callable

from checkyourself.dataflow import conditions, expressions, members, patterns, promises
from checkyourself.dataflow.effects import OPTIONAL, UNPROVEN, Act, Proof, Source
from checkyourself.dataflow.state import Mode, Path, Walk
from checkyourself.dataflow.values import UNKNOWN, Kind, Value, data, primary, proven
from checkyourself.languages.ir import NOTHING, Node, Op, dotted

# A handler for one of these takes errors of every sort, so their text may reveal anything.
_ANY_ERROR = frozenset(("", "null", "Exception", "BaseException", "Error", "SQLAlchemyError"))
_DISPATCHERS = ("method", "action", "operation", "intent", "type")
_OF_A_CALLER = (Proof.USER, Proof.SECRET, Proof.SIGNATURE)
_MAX_UNROLLED = 200


def execute(walk: Walk, node: Node) -> Value:
    """Walks a statement. An expression, or a block that ends in one, gives its value."""
    walk.fuel -= 1
    if walk.fuel < 0:
        walk.partial = True
        return UNKNOWN
    if run := _STATEMENTS.get(node.op):
        run(walk, node)
        return UNKNOWN
    if node.op is not Op.BLOCK:
        return expressions.evaluate(walk, node)
    value = UNKNOWN
    for part in node.parts:
        if not walk.alive:
            break
        value = execute(walk, part)
    return value


def _declare(walk: Walk, node: Node) -> None:
    pattern, value = node.parts[0], execute(walk, node.parts[1])
    if value.kind is Kind.FUNCTION and not value.text:
        value = value._replace(text=pattern.text)
    patterns.bind(walk, pattern, value)
    walk.frame.last_calls[node.parts[0].text] = node.parts[1]


def _if(walk: Walk, node: Node) -> None:
    test, then, otherwise = node.parts
    otherwise = _knowing(test, otherwise)
    value = expressions.evaluate(
        walk, promises.settled(walk, test) if _leaves(then) or _leaves(otherwise) else test
    )
    if not walk.alive:
        return
    admitted = conditions.examine(walk, node, value)
    by_setting = value.origins and all(origin.source is Source.SETTING for origin in value.origins)
    outcomes = proven(value, True), proven(value, False)
    before, ends, refuses_strangers = Path(walk.frame.variables, walk.proofs), [], False
    for branch, name, proofs in zip((then, otherwise), ("then", "else"), outcomes, strict=True):
        if proofs is None:
            continue
        variables = dict(before.variables) if branch is then else before.variables
        passed = admitted if node.text != name else UNPROVEN
        if by_setting and _only_returns(branch):
            passed = OPTIONAL  # A check that a setting skips.
        walk.resume(Path(variables, before.proofs | proofs | passed))
        if branch is then:
            _forget_expected_error(walk, test)
        first, authorised = len(walk.steps), walk.authorised
        if branch is not NOTHING:
            execute(walk, branch)
        if branch is then and not walk.alive and _is_dispatch(test, value):
            walk.steps[first:] = [
                s if s.case else s._replace(case=_start_of(test)) for s in walk.steps[first:]
            ]
            walk.authorised = authorised
        refuses_strangers |= not (walk.alive or before.proofs or proofs)
        ends.append(walk.suspend())
    walk.resume(*ends)
    if refuses_strangers and walk.mode is Mode.OPEN and value.comes_from(Source.SESSION):
        walk.record(Act.GUARD, "", walk.site(node))
    if by_setting and any(end and not end.proofs.isdisjoint(_OF_A_CALLER) for end in ends):
        walk.prove(OPTIONAL)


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
    names = [origin.last for origin in value.origins if origin.source is Source.TYPED]
    return test.op in (Op.COMPARE, Op.AND, Op.OR) and any(name in _DISPATCHERS for name in names)


def _start_of(test: Node) -> int:
    return test.start or (_start_of(test.parts[0]) if test.parts else 0)


def _only_returns(branch: Node) -> bool:
    only = branch.parts[0] if branch.op is Op.BLOCK and len(branch.parts) == 1 else branch
    value = only.parts[0] if only.op is Op.RETURN else only
    return (value is not only and value.op is Op.LITERAL) or dotted(value) == "next"


def _leaves(branch: Node) -> bool:
    last = branch.parts[-1] if branch.op is Op.BLOCK and branch.parts else branch
    return last.op is Op.THROW or (last.op is Op.RETURN and last.parts[0].op is not Op.NAME)


def _forget_expected_error(walk: Walk, test: Node) -> None:
    """After `error instanceof ZodError`, its message is one that was written for the caller."""
    if test.op is Op.COMPARE and test.text == "instanceof" and test.parts[1].text != "Error":
        caught = walk.frame.variables.get(test.parts[0].text)
        if caught and caught.comes_from(Source.ERROR):
            walk.frame.variables[test.parts[0].text] = UNKNOWN


def _return(walk: Walk, node: Node) -> None:
    value = expressions.evaluate(walk, node.parts[0])
    if walk.alive:
        walk.frame.exits.append((value, walk.proofs))
    walk.alive = False


def _throw(walk: Walk, node: Node) -> None:
    expressions.evaluate(walk, node.parts[0])
    walk.alive = False


def _leave(walk: Walk, _: Node) -> None:
    if path := walk.suspend():
        walk.frame.leaves.append(path)
    walk.alive = False


def _until_left(walk: Walk, body: Node, *others: Path | None) -> None:
    frame = walk.frame
    outer, frame.leaves = frame.leaves, []
    execute(walk, body)
    walk.resume(walk.suspend(), *frame.leaves, *others)
    frame.leaves = outer


def _loop(walk: Walk, node: Node) -> None:
    pattern, sequence, body = node.parts
    items = expressions.evaluate(walk, sequence)
    listed = primary(items)
    unroll = listed.kind is Kind.LIST and not listed.text and listed.items
    if unroll and (walk.mode is Mode.SETUP or all(item.constant for item in listed.items[:12])):
        for item in listed.items[: _MAX_UNROLLED if walk.mode is Mode.SETUP else 12]:
            if walk.alive:
                patterns.bind(walk, pattern, item)
                _until_left(walk, body)
        return
    skipped = walk.snapshot()
    patterns.bind(walk, pattern, members.element(items))
    _until_left(walk, body, skipped)


def _try(walk: Walk, node: Node) -> None:
    """Any call may throw, so a handler starts with only what was proven before the `try`."""
    body, final, *catches = node.parts
    before, recovering = walk.snapshot(), walk.recovering
    execute(walk, body)
    ends = [walk.suspend()]
    walk.recovering = True
    for catch in catches if before and walk.mode is not Mode.SETUP else ():
        walk.resume(before and Path(dict(before.variables), before.proofs))
        patterns.bind(
            walk, catch.parts[0], data(Source.ERROR) if catch.text in _ANY_ERROR else UNKNOWN
        )
        execute(walk, catch.parts[1])
        ends.append(walk.suspend())
    walk.recovering = recovering
    walk.resume(*ends)
    if walk.alive:
        execute(walk, final)


_STATEMENTS: dict[Op, Callable[[Walk, Node], None]] = {
    Op.DECLARE: _declare,
    Op.IF: _if,
    Op.RETURN: _return,
    Op.THROW: _throw,
    Op.LEAVE: _leave,
    Op.LOOP: _loop,
    Op.SWITCH: lambda walk, node: _until_left(walk, node.parts[0]),
    Op.TRY: _try,
}
