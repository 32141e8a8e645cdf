"""A check that is never awaited: its promise is truthy whatever the answer."""

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import Act
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import Kind
from checkyourself.languages.ir import Node, Op

_ASYNC_SESSIONS = (
    ".getServerSession",
    "/jwt.getToken",
    "/server.currentUser",
    ".NextAuth.auth",
    "next-auth.auth",
)


def is_pending(walk: Walk, node: Node) -> bool:
    """Whether it calls an async function with no `await`."""
    if node.op is not Op.CALL or node.text or node.parts[0].op is not Op.NAME:
        return False
    if walk.mode is Mode.SETUP or walk.standing is Mode.AUTHORISED:
        return False
    callee = names.look_up(walk, node.parts[0].text)
    if callee.kind is not Kind.FUNCTION:
        return callee.kind is Kind.EXTERNAL and callee.text.endswith(_ASYNC_SESSIONS)
    path, start = callee.ref.site[:2]
    return walk.project.text(path).startswith(b"async", start)


def settled(walk: Walk, test: Node) -> Node:
    """A condition, with `true` in place of each promise that it tests."""
    if test.op in (Op.NOT, Op.AND, Op.OR):
        parts = tuple(settled(walk, part) for part in test.parts)
        return (
            test
            if all(a is b for a, b in zip(parts, test.parts, strict=True))
            else test._replace(parts=parts)
        )
    call = walk.frame.last_calls.get(test.text) if test.op is Op.NAME else test
    if call is None or not is_pending(walk, call):
        return test
    walk.record(Act.NOT_AWAITED, call.parts[0].text, walk.site(call))
    return Node(Op.LITERAL, "true")
