"""Which functions run a piece of code, and which action of the user's starts one."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access.wording import labels_of, screens_of
from checkyourself.frameworks.flows import FLOWS, uses_of, variable_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.markup import form_handlers
from checkyourself.languages.shapes import (
    argument,
    call_given,
    call_of,
    called_name,
    element_of,
    key_of,
    literal_of,
    receiver_of,
    texts_in,
)

_MAX_FUNCTIONS = 12
_MAX_DEPTH = 4
_MAX_USES = 30
_CLICKS = ("onClick", "onPress", "click")
_SUBMITS = ("onSubmit", "submit")
# Calls that run their callback as a part of the function that makes them.
_RUNS_CALLBACK = frozenset(
    (
        "setTimeout",
        "setInterval",
        "Promise",
        "finally",
        "startTransition",
        *FLOWS.per_item,
        *FLOWS.with_result,
    )
)


class Trigger(NamedTuple):
    is_submission: bool
    # Whether the browser is kept from acting on the event by itself.
    is_taken_over: bool
    # The element that takes the event or, in a plain script, the expression that finds it.
    target: Cursor | None


def runners_of(code: Cursor) -> Iterator[Cursor]:
    """The function around the code, then those that call that one, nearest first."""
    pending = list(filter(None, [_runner(code)]))
    for function in islice(pending, _MAX_FUNCTIONS):
        yield function
        pending += (caller for caller in callers_of(function) if caller not in pending)


def callers_of(function: Cursor) -> list[Cursor]:
    uses = islice(uses_of(function), _MAX_USES)
    calls = (use for use in uses if call_of(use) or called_name(call_given(use)) in _RUNS_CALLBACK)
    return list(dict.fromkeys(filter(None, map(_runner, calls))))


def is_only_run_by(function: Cursor, test: Callable[[Cursor], bool], depth: int = 0) -> bool:
    """Whether it has callers, and every way to it leads through one that passes the test."""
    callers = callers_of(function) if depth < _MAX_DEPTH else []
    return bool(callers) and all(test(c) or is_only_run_by(c, test, depth + 1) for c in callers)


def triggers_of(function: Cursor) -> Iterator[Trigger]:
    for use in islice(uses_of(function), _MAX_USES):
        call = call_of(use)
        outer = call.around(Op.FUNCTION) if call else None
        if call and outer and _is_all_of(outer, call):  # `onClick={() => pay(plan)}`
            use = outer
        given = call_given(use)
        if given and called_name(given) == "handleSubmit":
            yield Trigger(True, True, given.around(Op.ELEMENT))
        elif given and called_name(given) == "addEventListener":
            yield from _on(literal_of(argument(given, 0)) or "", receiver_of(given))
        elif element := element_of(use):
            yield from _on(key_of(use), element)
    variable = variable_of(function)
    name = variable.text if variable else key_of(function)
    if name in form_handlers(function.project, function.path):
        yield Trigger(True, True, None)


def captions_of(function: Cursor) -> list[str]:
    """The text of the buttons that start it, and the selector of a form that a script finds."""
    captions: list[str] = []
    for trigger in triggers_of(function):
        target = trigger.target
        if target and target.op is Op.ELEMENT:
            elements = (inner for inner in target.walk() if inner.op is Op.ELEMENT)
            buttons = (e for e in elements if e.text.lower().endswith("button"))
            for button in buttons if trigger.is_submission else [target]:
                captions += (text for child in button.parts[2:] for text in _shown(child))
        elif target:
            captions += (*texts_in(target), target.text)
    return captions


def topic_of(function: Cursor) -> list[str]:
    """What its files, their folders, its keys and its buttons are called."""
    places = (part for path in screens_of(function) for part in path.split("/")[-2:])
    return [*places, *labels_of(function), *captions_of(function)]


def _is_all_of(function: Cursor, call: Cursor) -> bool:
    return function.part(1).parts == [call]


def _on(event: str, target: Cursor | None) -> Iterator[Trigger]:
    if event in (*_CLICKS, *_SUBMITS):
        yield Trigger(event in _SUBMITS, event in _CLICKS[:2], target)


def _shown(child: Cursor) -> Iterator[str]:
    texts = (inner for inner in child.walk(Op.OBJECT) if inner.op is Op.TEXT)
    return (text.text for text in texts if not text.is_part(Op.ELEMENT, 0))


def _runner(code: Cursor) -> Cursor | None:
    """The function around it, passing over the callbacks of timers, promises and lists."""
    function = code.around(Op.FUNCTION)
    while function and (call_of(function) or called_name(call_given(function)) in _RUNS_CALLBACK):
        function = function.around(Op.FUNCTION)
    return function
