"""A check that is never awaited: its promise is truthy whatever the answer."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import names
from checkyourself.dataflow.effects import CHANGES, Action, Refusal, Site
from checkyourself.dataflow.guards import AUTHORISING, Guards
from checkyourself.dataflow.shapes import primary
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import External, Function, Value
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import function_at
from checkyourself.vocabulary.checks import is_guard_name

_LOGIC = (Op.NOT, Op.AND, Op.OR)
_TRUE = Node(Op.LITERAL, "true")


def _is_bare_call(node: Node) -> bool:
    return node.op is Op.CALL and not node.text and _is_path(node.parts[0])


def _is_path(node: Node) -> bool:
    return node.op is Op.NAME or (node.op is Op.MEMBER and _is_path(node.parts[0]))


def is_pending(interp: Interpreter, node: Node) -> bool:
    """Whether it calls an async function with no `await`."""
    if interp.mode is Mode.SETUP or not _is_bare_call(node):
        return False
    callee = interp.evaluate(node.parts[0])
    # A package's function answers through a callback instead, if it is given one.
    is_known = node.parts[0].op is Op.NAME or isinstance(callee, Function)
    is_known = is_known or (isinstance(callee, External) and node.parts[-1].op is not Op.FUNCTION)
    return is_known and _gives_promise(interp, callee, ())


def _gives_promise(interp: Interpreter, callee: Value, through: tuple[Value, ...]) -> bool:
    """It is async, or does nothing but return the promise of one that is."""
    if not isinstance(callee, Function) or callee in through:
        return isinstance(callee, External) and interp.models.is_async(
            interp.frame.language, callee
        )
    code = function_at(interp.project, *callee.closure.site[:3])
    only = code.body.parts[0] if code.body.op is Op.BLOCK and code.body.parts else code.body
    if code.is_async or only.op is not Op.RETURN or only.text or callee.closure.scope:
        return code.is_async
    call, own = only.parts[0], [parameter.pattern.text for parameter in code.parameters]
    if not _is_bare_call(call) or call.parts[0].op is not Op.NAME or call.parts[0].text in own:
        return False
    inner = names.module_name(interp.program, callee.closure.site.path, call.parts[0].text)
    return _gives_promise(interp, inner, (*through, callee))


def _call_behind(interp: Interpreter, node: Node) -> Node:
    return interp.frame.last_calls.get(node.text, node) if node.op is Op.NAME else node


def settled(interp: Interpreter, test: Node) -> Node:
    """A condition, with `true` in place of each promise that it tests."""
    if test.op in _LOGIC:
        parts = tuple(settled(interp, part) for part in test.parts)
        same = all(a is b for a, b in zip(parts, test.parts, strict=True))
        return test if same else test._replace(parts=parts)
    call = _call_behind(interp, test)
    if not is_pending(interp, call):
        return test
    interp.record(Action.NOT_AWAITED, dotted(call.parts[0]), interp.site(call))
    return _TRUE


def handed_on(interp: Interpreter, callee: Value, call: Node) -> Node:
    """A call, with `true` in place of each promise that its function does nothing with but test."""
    if not isinstance(callee, Function):
        return call
    parts = list(call.parts)
    for position, argument in enumerate(parts[1:]):
        if is_pending(interp, _call_behind(interp, argument)):
            code = function_at(interp.project, *callee.closure.site[:3])
            for parameter in code.parameters[position : position + 1]:
                uses = set(_uses(code.body, parameter.pattern.text, False))
                if uses == {True} and parameter.pattern.op is Op.NAME:
                    parts[position + 1] = settled(interp, argument)
                    call = call._replace(parts=tuple(parts))
    return call


def _uses(node: Node, name: str, is_test: bool) -> Iterator[bool]:
    """For each place that may use a variable, whether it is a condition."""
    if node.op is Op.NAME and node.text == name:
        yield is_test
    elif node.op in (Op.FUNCTION, Op.CLASS, Op.LATER):
        yield False
    for position, part in enumerate(node.parts):
        is_first_of_if = node.op is Op.IF and not position
        yield from _uses(part, name, is_first_of_if or (is_test and node.op in _LOGIC))


class Before(NamedTuple):
    guards: Guards
    refusal: Refusal
    effects: int


def before_call(interp: Interpreter) -> Before | None:
    is_live = interp.alive and interp.mode is not Mode.SETUP
    return Before(interp.guards, interp.refusal, len(interp.effects)) if is_live else None


def abandon(interp: Interpreter, callee: Value, before: Before, site: Site) -> None:
    """An async check whose promise is dropped refuses nobody: the code after it runs anyway."""
    if not _gives_promise(interp, primary(callee), ()):
        return
    gained, made = interp.guards.beyond(before.guards), interp.effects[before.effects :]
    interp.guards, interp.refusal, interp.alive = before.guards, before.refusal, True
    if any(effect.action in (*CHANGES, Action.NEXT) for effect in made):
        return  # It is work that was set going, and that checks the caller for itself.
    interp.effects[before.effects :] = [e for e in made if e.action is not Action.ENFORCE]
    is_check = isinstance(callee, External) or is_guard_name(site.name)
    if is_check and (gained.kinds & AUTHORISING or (gained.checked and not interp.verified)):
        interp.record(Action.NOT_AWAITED, site.name, site)
