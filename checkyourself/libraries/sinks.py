"""Calls that run, open or decode whatever they are given."""

from collections.abc import Callable

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import made_from, primary, written
from checkyourself.dataflow.taint import CONTROLLED, UNTRACED, Source
from checkyourself.dataflow.values import UNKNOWN, Data, List, Rows, Text, Value
from checkyourself.libraries import cleaning

_SHELLS = ("sh", "bash", "cmd", "powershell", "/bin/sh", "/bin/bash")
_RUNS = (Action.SHELL, Action.EVAL)


def is_untraced(text: Value) -> bool:
    """It was stored, or opaque code made it from the request, so a caller may have written it."""
    return isinstance(primary(text), Text | Data | Rows) and text.comes_from(*UNTRACED)


def reaching(action: Action, position: int = 0) -> Callable[[Call], Value | None]:
    def record(call: Call) -> Value | None:
        given = cleaning.at_sink(action, call.arguments[position] if call.arguments else UNKNOWN)
        is_stored_path = action is Action.FILE and given.comes_from(Source.ROW)
        is_unknown = (action in _RUNS or is_stored_path) and is_untraced(given)
        if given.comes_from(Source.INPUT, Source.LLM) or is_unknown:
            call.record(action, text=given)
        return None

    return record


def spawn(call: Call) -> Value | None:
    """Without a shell, only the program's own name is open to injection."""
    shell, command = call.option("shell"), primary(call.argument(0))
    if shell and written(shell) != "false":
        return reaching(Action.SHELL)(call._replace(arguments=(made_from(*call.arguments[:2]),)))
    program = command.items[0] if isinstance(command, List) and command.items else command
    given = made_from(*call.arguments[:2]) if program.constant in _SHELLS else program
    return reaching(Action.SHELL)(call._replace(arguments=(given,)))


def write_file(call: Call) -> Value | None:
    content = call.argument(1)
    uploaded = any(
        "file" in t.name.lower() or "image" in t.name.lower()
        for t in content.taints
        if t.source in CONTROLLED
    )
    if not uploaded:
        return reaching(Action.FILE)(call)
    call.record(Action.UPLOAD, "disk", name=call.argument(0), content=content)
    return UNKNOWN


def move_file(call: Call) -> Value | None:
    """An upload is moved from where its parser left it, to a name that the sender has a say in."""
    name = call.argument(1)
    if not any(t.source in CONTROLLED and t.name.startswith("file") for t in name.taints):
        return None
    call.record(Action.UPLOAD, "disk", name=name, content=name)
    return UNKNOWN


def open_file(call: Call) -> Value | None:
    path = call.argument(0)
    if "w" in written(call.argument(1)) and any(t.name.startswith("file") for t in path.taints):
        call.record(Action.UPLOAD, "disk", name=path, content=path)
        return UNKNOWN
    reaching(Action.FILE)(call)
    return UNKNOWN
