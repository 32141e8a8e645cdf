"""A check that is never awaited: its promise is truthy whatever the answer."""

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import External, Function
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import function_at


def is_pending(interp: Interpreter, node: Node) -> bool:
    """Whether it calls an async function with no `await`."""
    if node.op is not Op.CALL or node.text or node.parts[0].op is not Op.NAME:
        return False
    if interp.mode is Mode.SETUP:
        return False
    callee = names.look_up(interp, node.parts[0].text)
    if isinstance(callee, Function):
        return function_at(interp.project, *callee.closure.site[:3]).is_async
    return isinstance(callee, External) and interp.models.is_async(interp.frame.language, callee)


def settled(interp: Interpreter, test: Node) -> Node:
    """A condition, with `true` in place of each promise that it tests."""
    if test.op in (Op.NOT, Op.AND, Op.OR):
        parts = tuple(settled(interp, part) for part in test.parts)
        same = all(a is b for a, b in zip(parts, test.parts, strict=True))
        return test if same else test._replace(parts=parts)
    call = interp.frame.last_calls.get(test.text) if test.op is Op.NAME else test
    if call is None or not is_pending(interp, call):
        return test
    interp.record(Action.NOT_AWAITED, call.parts[0].text, interp.site(call))
    return Node(Op.LITERAL, "true")
