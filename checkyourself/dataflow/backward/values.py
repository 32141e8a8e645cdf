"""Where a value comes from: followed back through variables, state, props, calls and imports."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from checkyourself.dataflow.backward.callers import aliases_of, uses_of
from checkyourself.dataflow.backward.deferred import starts_of
from checkyourself.dataflow.backward.flows import Flows, Frame, Value
from checkyourself.dataflow.backward.members import assigned_to, members_of, owner_of_receiver
from checkyourself.languages.bindings import ANY, Slot, binding_of, export_of, slot_of, target_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import NULL, Op
from checkyourself.languages.lowered import language_of
from checkyourself.languages.modules import Namespace
from checkyourself.languages.references import changes, references
from checkyourself.languages.shapes import (
    ACCESSES,
    argument,
    arguments_of,
    call_given,
    call_of,
    called_name,
    field_of,
    last_name,
    receiver_of,
    returns_of,
    whole_chain,
)

_MAX_STEPS = 600
_MAX_CALL_DEPTH = 8
_MAX_KEYS = 6
_MAX_USES = 40

Stop = Callable[[Value], bool]


def origins(
    start: Value, flows: Flows, stop: Stop = lambda _: False, *, callers: bool = True
) -> list[Value]:
    """The expressions that a value is made of and that cannot be followed further.

    What a limit cuts short is among them, as any value that is not known. Without `callers`, so
    are the parameters of the function that holds `start`.
    """
    return _Search(flows, stop, callers).origins(start)


class _Search:
    """One budget of steps for all that it follows. A step that gives its own value ends there."""

    def __init__(self, flows: Flows, stop: Stop, callers: bool) -> None:
        self._flows = flows
        self._stop = stop
        self._callers = callers
        self._budget = _MAX_STEPS

    def origins(self, start: Value) -> list[Value]:
        found, pending, seen = [], [start], set()
        while pending:
            value = pending.pop()
            key = value.code, value.keys, value.frame and value.frame.call.code
            if key in seen:
                continue
            seen.add(key)
            self._budget -= 1
            ends = self._budget < 0 or len(value.keys) > _MAX_KEYS or self._stop(value)
            steps = [] if ends else list(islice(self._steps(value), _MAX_STEPS))
            self._budget -= len(steps) // 4
            pending += (step._replace(via=value) for step in steps[::-1] if step is not value)
            if not steps or any(step is value for step in steps):
                found.append(value)
        return found

    def _steps(self, value: Value) -> Iterable[Value]:
        code, op = value.code, value.code.op
        if op in (Op.NAME, Op.IMPORT):
            return self._named(value)
        if op is Op.CALL:
            return self._result(value)
        if op in ACCESSES:
            key = last_name(code) or ANY
            ends = key in self._flows.measures or self._flows.is_input(code)
            return () if ends else [value.at(code.part(0), key)]
        if op in (Op.OBJECT, Op.LIST, Op.CLASS):
            return members_of(value)
        if op is Op.TEMPLATE:
            return [value.at(part) for part in code.parts if part.op is not Op.TEXT]
        if op is Op.OR or (op is Op.ARITHMETIC and code.text == "+"):
            return map(value.at, code.parts)
        if op in (Op.CHOICE, Op.AND, Op.ASSIGN):
            return map(value.at, code.parts[1:])
        if op in (Op.SPREAD, Op.DECORATED):
            return [value.at(code.part(0))]
        return map(value.at, code.parts[-1:]) if op is Op.BLOCK else ()

    def _named(self, value: Value) -> Iterator[Value]:
        code = value.code
        if code.text in self._flows.receivers and (owner := owner_of_receiver(code)):
            yield value.at(owner)
            return
        target, keys = target_of(code), value.keys
        while isinstance(target, Namespace):
            exported = export_of(code.project, target.path, keys[0]) if keys else None
            keys = keys[1:] if exported else keys
            target = exported or export_of(code.project, target.path, "default")
            if not exported and isinstance(target, Namespace):
                return
        if not isinstance(target, Cursor):
            return
        if target.path != code.path or not slot_of(target):
            yield Value(target, keys)
        elif target != code:
            yield value.at(target)
        elif binding := binding_of(target):
            found = list(islice(changes(binding), _MAX_USES))
            yield from [value] if len(found) == _MAX_USES else []
            for use in found:
                if slot := slot_of(use):
                    yield from self._stored(value, slot)
                else:
                    yield from assigned_to(value, use, self._flows)

    def _stored(self, value: Value, slot: Slot) -> Iterator[Value]:
        owner = slot.owner
        if owner.op is Op.FUNCTION:
            given = list(self._arguments(value, owner, int(slot.keys[0]), slot.keys[1:]))
            yield from given or [value]
            if not (given or value.frame):
                return
        elif owner.op is Op.LOOP:
            yield value.at(owner.part(1), ANY, *slot.keys)
        elif slot.keys == ("0",) and called_name(owner.part(1)) in self._flows.states:
            yield from self._state(value, owner)
        elif owner.op is not Op.CATCH and (owner.op is Op.ASSIGN or owner.part(1).node is not NULL):
            yield value.at(owner.part(1), *slot.keys)
        if slot.default:
            yield value.at(slot.default)

    def _arguments(
        self, value: Value, function: Cursor, position: int, path: tuple[str, ...]
    ) -> Iterator[Value]:
        keys, frame = (*path, *value.keys), value.frame
        parameters = function.part(0).parts
        keyword = next(c.text for c in (*parameters[position].walk(),) if c.op is not Op.DEFAULT)
        if language_of(function.path).explicit_receiver:
            position -= parameters[0].text in self._flows.receivers
        while frame and frame.function != function:
            frame = frame.outer
        if frame:
            if given := argument(frame.call.code, position, keyword):
                yield Value(given, keys, frame.call.frame)
            return
        uses = list(islice(uses_of(function, self._flows), _MAX_USES if self._callers else 1))
        for use in uses:
            if call := call_of(use):
                given = argument(call, position, keyword)
                yield from [Value(given, keys)] if given else []
            elif position == 0 and use.parent and use.is_part(Op.ELEMENT, 0):
                prop = field_of(use.parent, keys[0]) if keys else None
                yield from [Value(prop, keys[1:])] if prop else []
                if any(part.op is Op.SPREAD for part in use.parent.part(1).parts):
                    yield value
            elif position == 0 and (source := self._called_back_with(use)):
                yield Value(source.code, (*source.keys, *keys), value.frame)
        starts = list(starts_of(function, self._flows)) if self._callers and not position else []
        yield from (Value(given, keys) for call in starts if (given := argument(call, 0)))
        # What a library keeps may also be started in ways that are not followed.
        if starts or len(uses) == _MAX_USES:
            yield value

    def _called_back_with(self, function: Cursor) -> Value | None:
        """What `rows.map(function)` and `promise.then(function)` give the function."""
        call = call_given(function)
        receiver = receiver_of(call) if call and function.index == 1 else None
        if receiver and called_name(call) in self._flows.per_item:
            return Value(receiver, (ANY,))
        return (
            Value(receiver) if receiver and called_name(call) in self._flows.with_result else None
        )

    def _state(self, value: Value, declaration: Cursor) -> Iterator[Value]:
        """The first value of a state variable, and all that its setter is given."""
        given = arguments_of(declaration.part(1))[:1]
        for setter in declaration.part(0).parts[1:2]:
            for use in islice(aliases_of(setter), _MAX_STEPS):
                if call := call_of(use):
                    given += arguments_of(call)
                elif source := self._called_back_with(use):
                    yield value.at(source.code, *source.keys)
        for code in given:
            yield from map(value.at, returns_of(code) if code.op is Op.FUNCTION else [code])

    def _result(self, value: Value) -> Iterator[Value]:
        call, flows = value.code, self._flows
        name, receiver, first = called_name(call), receiver_of(call), argument(call, 0)
        if receiver and name in flows.same_value:
            yield value.at(receiver)
        elif receiver and name in flows.one_item:
            yield value.at(receiver, ANY)
        elif first and name in flows.callback_result:
            yield from self._returned(value.without(ANY, *flows.boxes), first, None)
        elif first and name in flows.contexts:
            yield from self._provided(value, first, flows.contexts[name])
        elif first and (name in flows.first_argument or name in flows.wrappers):
            own = [] if receiver else list(self._returned(value, call.part(0), value))
            yield from own or [value.without(*flows.boxes).at(first)]
        elif _depth(value, call) < _MAX_CALL_DEPTH:
            yield from self._returned(value, call.part(0), value)

    def _returned(self, value: Value, callee: Cursor, call: Value | None) -> Iterator[Value]:
        for function, keys, made_in, _ in self._apart(value.only(callee)):
            if function.op is Op.CLASS and not keys:
                yield Value(function, value.keys)
            elif function.op is Op.FUNCTION and not keys:
                frame = Frame(function, call, made_in) if call else made_in
                yield from (Value(result, value.keys, frame) for result in returns_of(function))

    def _provided(self, value: Value, context: Cursor, prop: str) -> Iterator[Value]:
        """What the elements that provide a context give it."""
        for made in self._apart(value.only(context)):
            declaration = made.code.holder(Op.DECLARE)
            for use in islice(references(declaration.part(0)), _MAX_USES) if declaration else ():
                element = whole_chain(use).holder(Op.ELEMENT)
                if given := element and field_of(element, prop):
                    yield Value(given, value.keys)

    def _apart(self, value: Value) -> list[Value]:
        """A search within the search, which recursive code cannot nest without end."""
        self._budget -= 3
        return self.origins(value)


def _depth(value: Value, call: Cursor) -> int:
    """How many calls were entered. One that is entered again counts as too many."""
    if value.frame is None:
        return 0
    return _MAX_CALL_DEPTH if value.frame.call.code == call else 1 + _depth(value.frame.call, call)
