"""The shape of a Cordon document, in which this tool and others describe their commands."""

from typing import get_args

from checkyourself.documents.schemas.shapes import (
    FLAG,
    POSITION,
    TEXT,
    TEXTS,
    Schema,
    closed,
    described,
    each,
    one_of,
    record,
)
from checkyourself.model.commands import CORDON_VERSION, Effect

EFFECT = one_of(get_args(Effect))

_TRUE, _FALSE = {"const": True}, {"const": False}
_WORD = TEXT | {"minLength": 1}
_FLAG_NAME = TEXT | {"pattern": "^-"}


def _distinct(word: Schema) -> Schema:
    return each(word) | {"minItems": 1, "uniqueItems": True}


_OPTION = closed(
    {
        "name": _FLAG_NAME,
        "positional": _FALSE,
        "required": _FALSE,
        "help": TEXT,
        "flags": _distinct(_FLAG_NAME),
        "takes_value": FLAG,
    },
    {"metavar": _WORD, "repeatable": _TRUE, "choices": _distinct(_WORD)},
)
_POSITIONAL = closed(
    {"name": _WORD, "positional": _TRUE, "required": FLAG, "help": TEXT},
    {"variadic": _TRUE, "repeatable": _TRUE, "choices": _distinct(_WORD)},
)
_ARGUMENT = {"if": record({"positional": _TRUE}), "then": _POSITIONAL, "else": _OPTION}
_HEADER = {"ok": _TRUE, "schema_version": {"const": CORDON_VERSION}}
_RUNNABLE = {
    "name": _WORD,
    "effect": EFFECT,
    "paras": TEXTS,
    "examples": each(closed({"command": _WORD, "comment": TEXT})),
}
_TRAITS = {"network": _TRUE, "interactive": _TRUE}
_COMMAND = {**_RUNNABLE, "summary": TEXT, "args": each(_ARGUMENT)}
_COMMAND_TRAITS = {**_TRAITS, "delegates": _WORD}

TOOL = closed(
    {
        **_HEADER,
        **_RUNNABLE,
        "description": TEXT,
        "group": _WORD,
        "order": POSITION,
        "global_options": each(_OPTION),
        "positionals": each(_POSITIONAL),
        "commands": each(closed(_COMMAND, _COMMAND_TRAITS)),
    },
    _TRAITS,
)
_SEVERAL_TOOLS = {
    **_HEADER,
    "ok": FLAG,
    "repo": TEXT,
    "tools": described(each(record({})), "Each has the form of one tool."),
    "siblings": described(
        each(record({"ok": FLAG, "name": TEXT}, {"error": TEXT})), "The same, or why not."
    ),
}

DESCRIPTION = {
    "description": "What `--describe`, `describe COMMAND` and `describe --with` print.",
    "type": "object",
    "anyOf": [
        described(TOOL, "One tool."),
        described(record({**_HEADER, "tool": TEXT, **_COMMAND}, _COMMAND_TRAITS), "One command."),
        described(record(_SEVERAL_TOOLS), "Several tools."),
        described(record({"ok": _FALSE, "error": TEXT}, {"code": TEXT}), "An unknown command."),
    ],
}
