"""The calls that a migration written in Python makes, in order, through helpers and loops."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.database.catalog import HOLE
from checkyourself.database.migrations.sql import steps_of_script
from checkyourself.database.migrations.steps import Step
from checkyourself.database.schema.code import Code
from checkyourself.languages.ir import NULL, Node, Op
from checkyourself.languages.lowered import expression_at, function_at
from checkyourself.project.regex import Regex

_MAX_HELPERS = 4
# For loops in loops, all their rounds together.
_MAX_ROUNDS = 500
_MAX_CALLS = 20_000
_ESCAPE = Regex(r"""\\(["'`\\]|\n|[nt])""")
_PLACEHOLDER = Regex(r"\{[^{}'\"]*\}|%s|%\(\w+\)s")
# These only wrap a string.
_WRAPPERS = ("text", "DDL", "dedent", "f", "str", "conv")


class Call(NamedTuple):
    code: Code
    # The line of the migration that leads to it.
    line: int
    # It stands under an `if` or a `try`.
    is_guarded: bool = False
    # What the `with` statements around it open, the outermost first.
    within: tuple[Code, ...] = ()
    depth: int = 0
    rounds: int = 1

    def given(self, position: int, keyword: str) -> Code:
        return given(self.code, position, keyword)


def given(call: Code, position: int, keyword: str) -> Code:
    return call.argument(position) or keywords(call)[keyword]


def keywords(call: Code) -> dict[str, Code]:
    last = call.parts[-1] if call.node.op is Op.CALL else call.at(NULL)
    return (last if last.node[:2] == (Op.OBJECT, "keywords") else call.at(NULL)).fields


def line_of(code: Code) -> int:
    return code.project.text(code.path).count(b"\n", 0, code.node.start) + 1


def source_of(code: Code) -> str:
    return code.project.text(code.path)[code.node.start : code.node.end].decode(errors="replace")


def string_of(code: Code) -> str:
    """A string's value, with `HOLE` for each part that could not be told."""
    value = code.value
    match value.node.op:
        case Op.TEXT:
            return _ESCAPE.compiled.sub(
                lambda found: " " if found[1] in "nt\n" else found[1], value.node.text
            )
        case Op.TEMPLATE:
            return "".join(map(string_of, value.parts))
        case Op.ARITHMETIC if value.node.text == "+":
            return "".join(map(string_of, value.parts))
        case Op.ARITHMETIC if value.node.text == "%":
            return _PLACEHOLDER.sub(HOLE, string_of(value.parts[0]))
        case Op.CALL if value.label in _WRAPPERS and value.arguments:
            return string_of(value.argument(0))
        case Op.CALL if value.parts[0].node.op is Op.MEMBER:
            inner = value.parts[0].parts[0]
            if value.label in ("strip", "bindparams"):
                return string_of(inner)
            if value.label == "format":
                return _PLACEHOLDER.sub(HOLE, string_of(inner))
    return HOLE


def sql_steps(sql: Code, at: Call, in_transaction: bool) -> Iterator[Step]:
    """A statement keeps its own line where it is written in the call."""
    if sql.value.node.op is Op.CHOICE:
        for branch in sql.value.parts[1:]:
            yield from sql_steps(branch, at._replace(is_guarded=True), in_transaction)
        return
    is_in_place = sql.value.path == at.code.path and at.code.node.start <= sql.value.node.start
    is_in_place = is_in_place and sql.value.node.end <= at.code.node.end and not at.depth
    for step in steps_of_script(string_of(sql), line_of(sql), in_transaction):
        line = step.line if is_in_place else at.line
        yield step._replace(line=line, is_guarded=step.is_guarded or at.is_guarded)


def calls_in(function: Code) -> Iterator[Call]:
    """Those of the project's own functions are followed, and not told."""
    return islice(_entered(function.value, Call(function, 0), {}), _MAX_CALLS)


def _entered(function: Code, at: Call, arguments: dict[str, Node]) -> Iterator[Call]:
    if function.node.op is Op.FUNCTION:
        body = function_at(function.project, function.path, *function.node[3:]).body
        variables = {**function.variables, **arguments}
        yield from _run(function._replace(node=body, variables=variables, steps=0), at, variables)


def _run(code: Code, at: Call, variables: dict[str, Node]) -> Iterator[Call]:
    """`variables` are those of `code`, and are set as the function runs."""
    node, parts = code.node, code.parts
    match node.op:
        case Op.LATER:
            inner = expression_at(code.project, code.path, node.start, node.end)
            yield from _run(code.at(inner), at, variables)
        case Op.DECLARE | Op.ASSIGN:
            yield from _run(parts[1], at, variables)
            _bind(node.parts[0], parts[1], variables)
        case Op.LOOP:
            items = _items(parts[1])[: _MAX_ROUNDS // at.rounds]
            at = at._replace(rounds=at.rounds * max(len(items), 1))
            yield from _run(parts[1], at, variables)
            for item in items or [code.at(Node(Op.OTHER))]:
                _bind(node.parts[0], item, variables)
                yield from _run(parts[2], at, variables)
        case Op.CALL:
            for part in parts:
                yield from _run(part, at, variables)
            yield from _called(code._replace(variables=dict(variables)), at)
        case _:
            at = at._replace(is_guarded=at.is_guarded or node.op in (Op.IF, Op.TRY))
            is_with = node.op is Op.BLOCK and parts and parts[-1].node.op is Op.BLOCK
            for part in parts:
                yield from _run(part, at, variables)
                if is_with and part.node.op is Op.DECLARE and not part.node.end:
                    at = at._replace(within=(*at.within, part.parts[1]))


def _called(call: Code, at: Call) -> Iterator[Call]:
    at = at._replace(code=call, line=line_of(call))
    callee = call.parts[0].value
    if callee.node.op is not Op.FUNCTION or at.depth >= _MAX_HELPERS:
        yield at
        return
    parameters = function_at(callee.project, callee.path, *callee.node[3:]).parameters
    arguments = {
        parameter.pattern.text: _carried(value, callee.path)
        if (value := given(call, position, parameter.pattern.text))
        else parameter.default or NULL
        for position, parameter in enumerate(parameters)
    }
    for inner in _entered(callee, at._replace(depth=at.depth + 1), arguments):
        yield inner._replace(line=at.line) if callee.path != call.path else inner


def _carried(value: Code, path: str) -> Node:
    """A value for a variable of the file at `path`, with no name left that may be set again."""
    text = string_of(value)
    if HOLE not in text:
        return Node(Op.TEXT, text)
    return value.value.node if value.value.path == path else Node(Op.OTHER)


def _bind(pattern: Node, value: Code, variables: dict[str, Node]) -> None:
    if pattern.op is Op.NAME:
        variables[pattern.text] = _carried(value, value.path)
    elif pattern.op is Op.LIST:
        items = value.value.parts if value.value.node.op is Op.LIST else []
        for position, part in enumerate(pattern.parts):
            _bind(part, (*items[position:], value.at(Node(Op.OTHER)))[0], variables)


def _items(sequence: Code) -> list[Code]:
    value = sequence.value
    is_listed = value.node[:2] == (Op.LIST, "") and value.path == sequence.path
    return [sequence.at(part) for part in value.node.parts] if is_listed else []
