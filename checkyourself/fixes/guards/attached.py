"""Guards that are attached to a handler: middleware, decorators, dependencies and wrappers."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.dataflow.effects import Effect
from checkyourself.fixes.guards.code import (
    CALLS,
    FUNCTIONS,
    Code,
    Edit,
    children,
    holds,
    names_in,
    nearest,
    parameter_name,
)
from checkyourself.fixes.guards.names import imports_for

_PARAMETERS = ("default_parameter", "typed_default_parameter", "typed_parameter")
_REQUEST = {"request": "req", "_req": "req", "_request": "req", "response": "res"}


class Borrowed(NamedTuple):
    edits: list[Edit]
    # The guard, as a summary names it.
    name: str


def attached(donor: Code, checks: Sequence[Effect], target: Code) -> Borrowed | None:
    sites = dict.fromkeys(check.trail[0] if check.trail else check.site for check in checks)
    nodes = list(filter(None, map(donor.node_at, sites)))
    if donor.handler.framework == "tRPC":
        return _procedure(donor, target)
    if len(nodes) == len(sites):
        for form in (_decorators, _dependencies, _middleware):
            if found := form(donor, nodes, target):
                return found
    return _wrapper(donor, checks, target)


def _borrowing(
    donor: Code, nodes: list[Node], target: Code, at: Node, *edits: Edit
) -> Borrowed | None:
    imports = imports_for(donor._replace(function=None), nodes, target._replace(function=None), at)
    name = ", ".join(" ".join(donor.text(node).split()) for node in nodes)
    return None if imports is None else Borrowed([*imports, *edits], f"`{name}`")


def _middleware(donor: Code, nodes: list[Node], target: Code) -> Borrowed | None:
    if not all(
        n.parent and n.parent.type == "arguments" and n.type not in FUNCTIONS for n in nodes
    ):
        return None
    start = target.handler.site.start
    first = target.source.root.named_descendant_for_byte_range(start, start + 1)
    call = nearest(first, *CALLS) if first else None
    given = children(call.child_by_field_name("arguments")) if call else []
    if len(given) < 2 or given[0].type not in ("string", "template_string"):
        return None
    joint = f",\n{target.indent(given[1])}" if target.starts_line(given[1]) else ", "
    text = "".join(donor.text(node) + joint for node in nodes)
    return _borrowing(
        donor, nodes, target, given[1], Edit(given[1].start_byte, given[1].start_byte, text)
    )


def _decorators(donor: Code, nodes: list[Node], target: Code) -> Borrowed | None:
    found = [nearest(node, "decorator", *FUNCTIONS) for node in nodes]
    marks = list(dict.fromkeys(mark for mark in found if mark and mark.type == "decorator"))
    function = target.function
    if (
        not marks
        or len(marks) < len(set(found))
        or not function
        or not target.starts_line(function)
    ):
        return None
    # One of the same kind that lets everyone in was put there on purpose.
    own = (
        n
        for n in children(function.parent)
        if n.type == "decorator" and n.end_byte <= function.start_byte
    )
    is_python = function.type == "function_definition"
    called = {target.text(mark).partition("(")[0] for mark in own if is_python}
    is_route = any(mark.start_byte <= donor.handler.site.start < mark.end_byte for mark in marks)
    if is_route or any(donor.text(mark).partition("(")[0] in called for mark in marks):
        return None
    at = target.line_start(function)
    text = "".join(f"{target.indent(function)}{donor.text(mark)}\n" for mark in marks)
    return _borrowing(donor, marks, target, function, Edit(at, at, text))


def _dependencies(donor: Code, nodes: list[Node], target: Code) -> Borrowed | None:
    found = list(dict.fromkeys(nearest(node, *_PARAMETERS) for node in nodes))
    parameter, function = found[-1], target.function
    if not parameter or not function or parameter not in donor.parameters:
        return None
    name, own = parameter_name(parameter), target.parameters
    if not name or donor.text(name) in map(target.text, names_in(function)):
        return None
    listed = function.child_by_field_name("parameters")
    if not listed or any("splat" in one.type or "separator" in one.type for one in own):
        return None
    text = donor.text(parameter)
    joint = f",\n{target.indent(own[0])}" if own and target.starts_line(own[0]) else ", "
    if own and parameter.child_by_field_name("value"):
        edit = Edit(own[-1].end_byte, own[-1].end_byte, joint + text)
    else:
        at = own[0].start_byte if own else listed.start_byte + 1
        edit = Edit(at, at, text + joint * bool(own))
    borrowed = _borrowing(donor, children(parameter)[1:], target, function, edit)
    return borrowed and borrowed._replace(name=f"`{text}`")


def _procedure(donor: Code, target: Code) -> Borrowed | None:
    theirs, ours = _builder(donor), _builder(target)
    if not theirs or not ours or donor.text(theirs) == target.text(ours):
        return None
    edit = Edit(ours.start_byte, ours.end_byte, donor.text(theirs))
    return _borrowing(donor, [theirs], target, ours, edit)


def _builder(code: Code) -> Node | None:
    """`publicProcedure` in `publicProcedure.input(...).mutation(handler)`."""
    holder = code.function.parent if code.function else None
    node = holder.parent if holder and holder.type == "arguments" else None
    while node and node.type in ("call_expression", "member_expression"):
        node = node.named_children[0]
    return node if node and node.type == "identifier" else None


def _wrapper(donor: Code, checks: Sequence[Effect], target: Code) -> Borrowed | None:
    """`export const POST = withAuth(handler)`, where both handlers take the same parameters."""
    theirs, ours = donor.function, target.function
    call = (
        theirs.parent.parent
        if theirs and theirs.parent and theirs.parent.type == "arguments"
        else None
    )
    if not theirs or not ours or not call or len(children(theirs.parent)) != 1:
        return None
    inside = (donor.node_at(site) for check in checks for site in (*check.trail[1:2], check.site))
    is_assigned = call.parent is not None and call.parent.type == "variable_declarator"
    if not is_assigned or any(node and holds(theirs, node) for node in inside):
        return None
    if _parameters(target) != _parameters(donor)[: len(target.parameters)]:
        return None
    wrapper, name = call.named_children[0], ours.child_by_field_name("name")
    start, end = f"{donor.text(wrapper)}(", ")"
    if (
        ours.type == "function_declaration"
        and name
        and not target.text(ours.parent or ours).startswith("export default")
    ):
        start, end = f"const {target.text(name)} = {start}", ");"
    elif not ours.parent or ours.parent.type != "variable_declarator":
        return None
    edits = Edit(ours.start_byte, ours.start_byte, start), Edit(ours.end_byte, ours.end_byte, end)
    return _borrowing(donor, [wrapper], target, ours, *edits)


def _parameters(code: Code) -> list[str]:
    patterns = (one.child_by_field_name("pattern") or one for one in code.parameters)
    names = ("".join(code.text(pattern).split()) for pattern in patterns)
    return [_REQUEST.get(name, name) for name in names]
