"""Expressions."""

from collections.abc import Callable

from checkyourself.dataflow import (
    alternatives,
    calls,
    comparisons,
    conditions,
    elements,
    members,
    names,
    patterns,
    promises,
    texts,
    wrapping,
)
from checkyourself.dataflow.effects import Opacity, Refusal, Site
from checkyourself.dataflow.guards import SIGNED_IN, GuardKind, Guards
from checkyourself.dataflow.lattice import assuming, condition, either, implied, narrowed
from checkyourself.dataflow.shapes import (
    filter_of,
    is_filter,
    list_of,
    made_from,
    object_of,
    primary,
    text,
)
from checkyourself.dataflow.sources import implied_by_reading
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source, of_column, parts_of_rows, recast
from checkyourself.dataflow.values import (
    NEGATIVE,
    NONE,
    UNKNOWN,
    Class,
    Closure,
    Fields,
    Function,
    Input,
    List,
    Literal,
    Object,
    Pattern,
    Session,
    Value,
    Values,
    replace,
)
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import expression_at, flags_at
from checkyourself.vocabulary import callers


def evaluate_all(interp: Interpreter, nodes: tuple[Node, ...]) -> Values:
    """The items of a list or the arguments of a call, with spread lists in their place."""
    values: list[Value] = []
    for node in nodes:
        value = interp.evaluate(node)
        if node.op is not Op.SPREAD:
            values.append(value)
        elif isinstance(value, List):
            values += value.items
        else:
            values.append(members.element(value))
    return tuple(values)


def _member(interp: Interpreter, node: Node) -> Value:
    holder = interp.evaluate(node.parts[0])
    if node.op is Op.MEMBER and holder.taints and interp.frame.language.absent_user_throws:
        interp.enforce(implied_by_reading(holder, node.text))
    return members.member(interp, holder, node.text)


def _index(interp: Interpreter, node: Node) -> Value:
    holder, *keys = [interp.evaluate(part) for part in node.parts]
    insists = isinstance(holder, Session) and interp.frame.language.missing_key_throws
    if insists and keys and callers.names_user(keys[0].constant or ""):
        interp.enforce(SIGNED_IN, interp.site(node))
    return members.index(interp, holder, tuple(keys))


def _object(interp: Interpreter, node: Node) -> Value:
    fields: dict[str, Value] = {}
    spread: list[Value] = []
    for part in node.parts:
        value = interp.evaluate(part.parts[0]) if part.parts else UNKNOWN
        if part.op is Op.FIELD:
            computed = interp.evaluate(part.parts[1]).constant if part.parts[1:] else None
            key = computed or part.text
            fields[key] = either((fields[key], value)) if key == "[]" and key in fields else value
        elif isinstance(source := primary(value), Object):
            fields.update(_as_given(source, fields))
            spread += source.spread
        elif not isinstance(source, Literal):
            fields.update(_overwritten(interp, fields, source))
            spread.append(source)
    return object_of(tuple(fields.items()), tuple(spread), node.text)


def _overwritten(interp: Interpreter, earlier: dict[str, Value], source: Value) -> Fields:
    """In `{ role: "user", ...body }` the body has the last word, unless a schema filters it."""
    is_whole = isinstance(source, Input) and source.path in ("body", "query")
    if not is_whole or source.comes_from(Source.TYPED):
        return ()
    return tuple((key, either((one, interp.member(source, key)))) for key, one in earlier.items())


def _as_given(source: Object, earlier: dict[str, Value]) -> Fields:
    """`...(isDevelopment && { code })` adds its fields only in development."""
    if not source.given.has(GuardKind.DEVELOPMENT):
        return source.fields
    added = ((key, assuming(value, source.given)) for key, value in source.fields)
    return tuple((key, either((value, earlier.get(key, NONE)))) for key, value in added)


def _not(interp: Interpreter, node: Node) -> Value:
    value = interp.frame.operands[id(node.parts[0])] = interp.evaluate(node.parts[0])
    if node.parts[0].op is Op.COMPARE and is_filter(value):  # `Note.owner != user`
        return filter_of((value,), "not")
    taints = parts_of_rows(value.taints)
    if node.parts[0].op is Op.NOT:  # `!!user.password` tells only that there is one.
        taints = of_column(taints, "?")
    return condition(implied(value, False), implied(value, True), taints)


def _only_if(interp: Interpreter, node: Node, guards: Guards | None) -> list[Value]:
    """The value of an operand that runs only where `guards` hold. None if it never returns."""
    if guards is None:
        return []
    before, replied = interp.guards, interp.refusal
    interp.guards = before.plus(guards)
    value = interp.frame.operands[id(node)] = interp.evaluate(node)
    values = [assuming(value, interp.guards.beyond(before))] if interp.alive else []
    interp.guards, interp.alive, interp.refusal = before, True, replied
    return values


def _logical(interp: Interpreter, node: Node) -> Value:
    left = interp.frame.operands[id(node.parts[0])] = interp.evaluate(node.parts[0])
    if not interp.alive:
        return UNKNOWN
    goes_on = node.op is Op.AND
    if goes_on and node.parts[0][:2] == (Op.COMPARE, "==") and is_filter(left):
        return left  # SQLAlchemy's `Note.id == id` is falsy, so what follows `and` is dropped.
    guards = implied(left, goes_on)
    right = _only_if(interp, node.parts[1], guards)
    if guards is not None and not right:  # `user || deny()`
        interp.enforce(implied(left, not goes_on), interp.site(node))
    value = either((*narrowed(left, not goes_on), *right))
    if left.taints <= value.taints:
        return value
    return replace(value, taints=value.taints | parts_of_rows(recast(left.taints, Source.TYPED)))


def _choice(interp: Interpreter, node: Node) -> Value:
    test = interp.evaluate(node.parts[0])
    if not interp.alive:
        return UNKNOWN
    conditions.note(interp, node, test)
    if_true, if_false = implied(test, True), implied(test, False)
    if if_true is not None and if_false is not None:
        gained = if_true.beyond(if_false).plus(if_false.beyond(if_true)).beyond(interp.guards)
        interp.record_enforcement(gained, interp.site(node), Refusal.NONE)
    then = _only_if(interp, node.parts[1], if_true)
    otherwise = _only_if(interp, node.parts[2], if_false)
    if then and otherwise and alternatives.is_callers_choice(test):
        alternatives.note_values(interp, then[0], otherwise[0], interp.site(node))
    return either((*then, *otherwise))


def _compare(interp: Interpreter, node: Node) -> Value:
    left, right = [interp.evaluate(part) for part in node.parts]
    return comparisons.compare(interp, node.text, left, right, interp.site(node))


def _arithmetic(interp: Interpreter, node: Node) -> Value:
    return texts.combine(node.text, interp.evaluate(node.parts[0]), interp.evaluate(node.parts[1]))


def _call(interp: Interpreter, node: Node) -> Value:
    callee = node.parts[0]
    name = dotted(callee).rpartition(".")[2] if callee.op is Op.CALL else callee.text
    site = Site(interp.frame.path, node.start, node.end, name)
    is_abandoned = not node.text and interp.dropped == site[:3]
    if callee.op not in (Op.MEMBER, Op.SAFE_MEMBER):
        function = interp.evaluate(callee)
        arguments = _arguments(interp, promises.handed_on(interp, function, node))
        before = promises.before_call(interp) if is_abandoned else None
        value = calls.call(interp, function, arguments, site)
        if before and before.guards != interp.guards:
            promises.abandon(interp, function, before, site)
        return value
    receiver = interp.evaluate(callee.parts[0])
    arguments = _arguments(interp, node)
    if changed := members.mutated(receiver, callee.text, arguments):
        patterns.update(interp, callee.parts[0], changed)
        return UNKNOWN
    before = promises.before_call(interp) if is_abandoned else None
    value = calls.call_method(interp, receiver, callee.text, arguments, site)
    if before and before.guards != interp.guards:
        promises.abandon(interp, members.member(interp, receiver, callee.text), before, site)
    return value


def _arguments(interp: Interpreter, node: Node) -> Values:
    if node.text != "tag":
        return evaluate_all(interp, node.parts[1:])
    # A tag receives the literal text apart from the values, which is what makes it safe for SQL.
    pieces = node.parts[1].parts
    literal = "".join(piece.text if piece.op is Op.TEXT else "?" for piece in pieces)
    return text(literal), *evaluate_all(interp, tuple(p for p in pieces if p.op is not Op.TEXT))


def _definition(interp: Interpreter, node: Node) -> Value:
    frame = interp.frame
    closure = Closure(interp.site(node, node.text), None if frame.is_module else frame.scope)
    return (Function if node.op is Op.FUNCTION else Class)(node.text, closure)


def _decorated(interp: Interpreter, node: Node) -> Value:
    original = value = interp.evaluate(node.parts[0])
    if not interp.frame.language.applies_decorators or not isinstance(original, Function | Class):
        return original
    for decorator in reversed(node.parts[1:]):
        if isinstance(original, Function):
            site = interp.site(decorator, dotted(decorator).rpartition(".")[2])
            value = wrapping.decorate(interp, interp.evaluate(decorator), value, original, site)
        elif dotted(decorator).endswith(".route"):
            calls.call(interp, interp.evaluate(decorator), (original,), original.closure.site)
    return value


def _assign(interp: Interpreter, node: Node) -> Value:
    value = interp.evaluate(node.parts[1])
    patterns.bind(interp, node.parts[0], value, interp.site(node))
    if node.parts[0].op is Op.NAME:
        interp.frame.last_calls[node.parts[0].text] = node.parts[1]
    return value


def _unreadable(interp: Interpreter, node: Node) -> Value:
    return interp.skip(Opacity.UNREADABLE, "", interp.site(node), evaluate_all(interp, node.parts))


def _other(interp: Interpreter, node: Node) -> Value:
    if node.text == "global" and node.parts:
        interp.frame.outer_names.update(part.text for part in node.parts)
    parts = evaluate_all(interp, node.parts)
    if node.text == NEGATIVE:
        return replace(made_from(*parts), name=NEGATIVE)
    is_negation = node.op is Op.OTHER and len(parts) == 1 and is_filter(parts[0])  # `~Q(...)`
    return filter_of(parts, "not") if is_negation else made_from(*parts)


def _pattern(interp: Interpreter, node: Node) -> Value:
    return Pattern(node.text, flags_at(interp.project, interp.frame.path, node.start, node.end))


def _later(interp: Interpreter, node: Node) -> Value:
    return interp.evaluate(expression_at(interp.project, interp.frame.path, node.start, node.end))


EXPRESSIONS: dict[Op, Callable[[Interpreter, Node], Value]] = {
    Op.NAME: lambda interp, node: names.look_up(interp, node.text),
    Op.TEXT: lambda _, node: text(node.text),
    Op.LITERAL: lambda _, node: NONE if node.text == "null" else Literal(node.text),
    Op.PATTERN: _pattern,
    Op.TEMPLATE: lambda interp, node: texts.concatenate(evaluate_all(interp, node.parts)),
    Op.MEMBER: _member,
    Op.SAFE_MEMBER: _member,
    Op.INDEX: _index,
    Op.CALL: _call,
    Op.OBJECT: _object,
    Op.LIST: lambda interp, node: list_of(evaluate_all(interp, node.parts), not node.text),
    Op.NOT: _not,
    Op.AND: _logical,
    Op.OR: _logical,
    Op.CHOICE: _choice,
    Op.COMPARE: _compare,
    Op.ARITHMETIC: _arithmetic,
    Op.IMPORT: lambda interp, node: names.imported(interp.program, interp.frame.path, node.text),
    Op.FUNCTION: _definition,
    Op.CLASS: _definition,
    Op.DECORATED: _decorated,
    Op.LATER: _later,
    Op.ASSIGN: _assign,
    Op.SPREAD: lambda interp, node: interp.evaluate(node.parts[0]),
    Op.UNREADABLE: _unreadable,
    Op.ELEMENT: elements.render,
    **dict.fromkeys((Op.OTHER, Op.FIELD, Op.DEFAULT), _other),
}
