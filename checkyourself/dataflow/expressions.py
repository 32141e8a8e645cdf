"""Expressions."""

from collections.abc import Callable

from checkyourself.dataflow import (
    calls,
    comparisons,
    conditions,
    members,
    names,
    patterns,
    statements,
)
from checkyourself.dataflow.effects import UNPROVEN, Proofs, Site, Source
from checkyourself.dataflow.state import Closure, Walk
from checkyourself.dataflow.values import (
    NONE,
    UNKNOWN,
    Kind,
    Value,
    assuming,
    compound,
    condition,
    either,
    made_from,
    narrowed,
    parts_of_rows,
    primary,
    proven,
    recast,
    text,
)
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import expression_at, is_python
from checkyourself.libraries import externals, rows, sessions, texts


def evaluate(walk: Walk, node: Node) -> Value:
    run = _EXPRESSIONS.get(node.op)
    return run(walk, node) if run else statements.execute(walk, node)


def evaluate_all(walk: Walk, nodes: tuple[Node, ...]) -> tuple[Value, ...]:
    """The items of a list or the arguments of a call, with spread lists in their place."""
    values: list[Value] = []
    for node in nodes:
        value = evaluate(walk, node)
        if node.op is not Op.SPREAD:
            values.append(value)
        elif value.kind is Kind.LIST:
            values += value.items
        else:
            values.append(members.element(value))
    return tuple(values)


def _member(walk: Walk, node: Node) -> Value:
    holder = evaluate(walk, node.parts[0])
    if node.op is Op.MEMBER and holder.origins and not is_python(walk.frame.path):
        walk.prove(sessions.proven_by_reading(holder, node.text))
    return members.member(walk, holder, node.text)


def _index(walk: Walk, node: Node) -> Value:
    holder, *keys = (evaluate(walk, part) for part in node.parts)
    if holder.kind is Kind.SESSION and keys and is_python(walk.frame.path):
        walk.prove(sessions.proven_by_key(keys[0]))
    return members.index(walk, holder, tuple(keys))


def _object(walk: Walk, node: Node) -> Value:
    fields: dict[str, Value] = {}
    spread: list[Value] = []
    for part in node.parts:
        value = evaluate(walk, part.parts[0]) if part.parts else UNKNOWN
        if part.op is Op.FIELD:
            fields[part.text] = value
        elif (source := primary(value)).kind is Kind.OBJECT:
            fields.update(source.fields)
            spread += source.items
        elif source.kind is not Kind.LITERAL:
            spread.append(source)
    return compound(Kind.OBJECT, node.text, tuple(spread), tuple(fields.items()))


def _list(walk: Walk, node: Node) -> Value:
    return compound(Kind.LIST, node.text, evaluate_all(walk, node.parts))


def _not(walk: Walk, node: Node) -> Value:
    value = evaluate(walk, node.parts[0])
    origins = parts_of_rows(value.origins)
    if node.parts[0].op is Op.NOT:  # `!!user.password` tells only that there is one.
        origins = rows.column_origins(origins, "?")
    return condition(proven(value, False), proven(value, True), origins)


def _only_if(walk: Walk, node: Node, proofs: Proofs | None) -> list[Value]:
    """The value of an operand that runs only where `proofs` hold. None if it never returns."""
    if proofs is None:
        return []
    before = walk.proofs
    walk.proofs = before | proofs
    value = evaluate(walk, node)
    values = [assuming(value, walk.proofs - before)] if walk.alive else []
    walk.proofs, walk.alive = before, True
    return values


def _logical(walk: Walk, node: Node) -> Value:
    left, goes_on = evaluate(walk, node.parts[0]), node.op is Op.AND
    if not walk.alive:
        return UNKNOWN
    proofs = proven(left, goes_on)
    right = _only_if(walk, node.parts[1], proofs)
    if proofs is not None and not right:  # `user || deny()`
        walk.prove(proven(left, not goes_on) or UNPROVEN)
    value = either((*narrowed(left, not goes_on), *right))
    return (
        value
        if left.origins <= value.origins
        else value._replace(
            origins=value.origins | parts_of_rows(recast(left.origins, Source.TYPED))
        )
    )


def _choice(walk: Walk, node: Node) -> Value:
    test = evaluate(walk, node.parts[0])
    if not walk.alive:
        return UNKNOWN
    conditions.examine(walk, node, test)
    then = _only_if(walk, node.parts[1], proven(test, True))
    return either((*then, *_only_if(walk, node.parts[2], proven(test, False))))


def _compare(walk: Walk, node: Node) -> Value:
    left, right = (evaluate(walk, part) for part in node.parts)
    return comparisons.compare(walk, node.text, left, right, walk.site(node))


def _arithmetic(walk: Walk, node: Node) -> Value:
    return texts.combine(node.text, evaluate(walk, node.parts[0]), evaluate(walk, node.parts[1]))


def _call(walk: Walk, node: Node) -> Value:
    callee = node.parts[0]
    name = dotted(callee).rpartition(".")[2] if callee.op is Op.CALL else callee.text
    site = Site(walk.frame.path, node.start, node.end, name)
    if callee.op not in (Op.MEMBER, Op.SAFE_MEMBER):
        arguments = _arguments(walk, node)
        if callee.op is Op.NAME and names.is_idle_import(
            walk, callee.text, arguments, node.text == "new"
        ):
            return calls.call(walk, externals.unresolved(callee.text), arguments, site)
        return calls.call(walk, evaluate(walk, callee), arguments, site)
    receiver = evaluate(walk, callee.parts[0])
    arguments = _arguments(walk, node)
    if changed := members.mutated(receiver, callee.text, arguments):
        patterns.replace(walk, callee.parts[0], changed)
        return UNKNOWN
    return calls.call_method(walk, receiver, callee.text, arguments, site)


def _arguments(walk: Walk, node: Node) -> tuple[Value, ...]:
    if node.text != "tag":
        return evaluate_all(walk, node.parts[1:])
    # A tag receives the literal text apart from the values, which is what makes it safe for SQL.
    pieces = node.parts[1].parts
    literal = "".join(piece.text if piece.op is Op.TEXT else "?" for piece in pieces)
    return text(literal), *evaluate_all(walk, tuple(p for p in pieces if p.op is not Op.TEXT))


def _definition(walk: Walk, node: Node) -> Value:
    closure = Closure(walk.site(node, node.text), None if walk.frame.is_module else walk.frame)
    return Value(Kind.FUNCTION if node.op is Op.FUNCTION else Kind.CLASS, node.text, ref=closure)


def _decorated(walk: Walk, node: Node) -> Value:
    original = value = evaluate(walk, node.parts[0])
    if not is_python(walk.frame.path):
        return original
    for decorator in reversed(node.parts[1:]):
        if original.kind is Kind.CLASS:
            if dotted(decorator).endswith(".route"):
                calls.call(walk, evaluate(walk, decorator), (original,), original.ref.site)
            continue
        site = original.ref.site._replace(name=dotted(decorator).rpartition(".")[2])
        value = calls.decorate(walk, evaluate(walk, decorator), value, original, site)
    return value


def _assign(walk: Walk, node: Node) -> Value:
    value = evaluate(walk, node.parts[1])
    patterns.bind(walk, node.parts[0], value, walk.site(node))
    if node.parts[0].op is Op.NAME:
        walk.frame.last_calls[node.parts[0].text] = node.parts[1]
    return value


def _later(walk: Walk, node: Node) -> Value:
    return evaluate(walk, expression_at(walk.project, walk.frame.path, node.start, node.end))


_EXPRESSIONS: dict[Op, Callable[[Walk, Node], Value]] = {
    Op.NAME: lambda walk, node: names.look_up(walk, node.text),
    Op.TEXT: lambda _, node: text(node.text),
    Op.LITERAL: lambda _, node: NONE if node.text == "null" else Value(Kind.LITERAL, node.text),
    Op.PATTERN: lambda _, node: Value(Kind.PATTERN, node.text),
    Op.TEMPLATE: lambda walk, node: texts.concatenate(evaluate_all(walk, node.parts)),
    Op.MEMBER: _member,
    Op.SAFE_MEMBER: _member,
    Op.INDEX: _index,
    Op.CALL: _call,
    Op.OBJECT: _object,
    Op.LIST: _list,
    Op.NOT: _not,
    Op.AND: _logical,
    Op.OR: _logical,
    Op.CHOICE: _choice,
    Op.COMPARE: _compare,
    Op.ARITHMETIC: _arithmetic,
    Op.IMPORT: lambda walk, node: names.imported(walk.project, walk.frame.path, node.text),
    Op.FUNCTION: _definition,
    Op.CLASS: _definition,
    Op.DECORATED: _decorated,
    Op.LATER: _later,
    Op.ASSIGN: _assign,
    Op.SPREAD: lambda walk, node: evaluate(walk, node.parts[0]),
    **dict.fromkeys(
        (Op.OTHER, Op.FIELD, Op.DEFAULT, Op.ELEMENT, Op.UNREADABLE),
        lambda walk, node: made_from(*evaluate_all(walk, node.parts)),
    ),
}
