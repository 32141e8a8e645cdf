"""Answers one call of a tool, within the budget. It needs no SDK."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from checkyourself.interface.budget import (
    MOST_CHARACTERS,
    Window,
    clipped_within,
    fitted,
    is_within,
    sent,
)
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.failures import failure, safe_text
from checkyourself.interface.mcp_tools import Asked, ToolView, asked
from checkyourself.model.errors import UserError, suggestion

Confine = Callable[[str | Path, list[str]], Path]
"""Gives a path that may be read, or refuses it. It may add a remark to the list."""

_MESSAGE = 1500
_NOTES = 2000


class Reply(NamedTuple):
    blocks: list[str]
    """The JSON, then any remarks."""
    failed: bool


def answer(
    views: Mapping[str, ToolView], name: str, arguments: Mapping[str, Any], confine: Confine
) -> Reply:
    """A failed gate is a result. Only a call that the CLI would end with exit 2 is an error."""
    notes: list[str] = []

    def reachable(path: str | Path) -> Path:
        return confine(path, notes)

    try:
        if name not in views:
            nearest = suggestion(name, views) or f" The tools: {', '.join(views)}."
            raise UserError(f"There is no tool '{name}'.{nearest}", "unknown-tool")
        view = views[name]
        request = asked(view, arguments, reachable)
        outcome = view.command.run(Call(request.values, "json", reachable=reachable))
        if outcome.exit_code > 1:
            return _failed(outcome.data or {}, notes)
        remarks = _remarks([*notes, *outcome.notes])
        data = _shown(view, request, outcome, MOST_CHARACTERS - sum(map(len, remarks)))
        return Reply([sent(data), *remarks], failed=False)
    except Exception as error:
        return _failed(failure(error), notes)


def _shown(view: ToolView, request: Asked, outcome: Outcome, room: int) -> Mapping[str, Any]:
    data = outcome.data or {}
    if request.is_full:
        return data
    if outcome.compact is None and request.window == Window() and is_within(data, room):
        return data
    # What is left of a document must not pass for one of its kind.
    data = outcome.compact() if outcome.compact else {k: data[k] for k in data if k != "schema"}
    return fitted(data, view.tool.pages, request.window, room)


def _failed(problem: Mapping[str, Any], notes: Sequence[str]) -> Reply:
    message = clipped_within(problem["error"], _MESSAGE)
    return Reply([sent({**problem, "error": message}), *_remarks(notes)], failed=True)


def _remarks(notes: Sequence[str]) -> list[str]:
    text = "\n".join(map(safe_text, dict.fromkeys(notes)))
    return [clipped_within(text, _NOTES)] if text else []
