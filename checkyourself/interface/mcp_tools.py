"""The declarations as MCP tools: their schemas, and a call's arguments as a command's values."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from checkyourself.interface.arguments import Argument, choice, integer, project, text
from checkyourself.interface.budget import COMPACT_SCHEMA, Window
from checkyourself.interface.call import Call, Value
from checkyourself.interface.declaration import Command, Tool
from checkyourself.interface.mcp_documents import Documents
from checkyourself.interface.values import complete, convert, usage_error
from checkyourself.model.document import Document
from checkyourself.model.errors import UserError, suggestion

Json = dict[str, Any]
SchemaLoader = Callable[[str], Mapping[str, Any]]

# A findings document can itself be an array, so further documents get a name of their own.
_MORE = "more_"
_TYPES = {"flag": (bool, "boolean"), "integer": (int, "integer")}
_INLINE = {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}, {"type": "string"}]}
_MOST = 1_000_000
_PROJECT = project("project", "The project's folder.")
_DETAIL = choice(
    "detail",
    ("compact", "full"),
    "`full` has no size limit.",
    default="compact",
)
_FILTERS = (
    choice("severity", ("P0", "P1", "P2", "P3"), "Only rows this severe or worse."),
    text("match", "Only rows with all these words, such as a rule or a path."),
)
_OFFSET = integer("offset", "A page's `next_offset`.", bounds=(0, _MOST))
_LIMIT = integer("limit", "The most rows.", bounds=(1, _MOST))
_OWN = {argument.key: argument for argument in (_PROJECT, _DETAIL, *_FILTERS, _OFFSET, _LIMIT)}
_ALWAYS = (_PROJECT.key, _DETAIL.key)


class ToolView(NamedTuple):
    command: Command
    tool: Tool
    parameters: Mapping[str, Argument]
    """The arguments that it takes, by their names over MCP."""
    added: Mapping[str, Argument]
    """Those that the server handles, and the command never sees."""


class Asked(NamedTuple):
    values: dict[str, Value]
    is_full: bool
    window: Window


def tools_of(commands: Iterable[Command]) -> list[ToolView]:
    return [_view(command, tool) for command in commands for tool in command.tools]


def _view(command: Command, tool: Tool) -> ToolView:
    parameters = {
        tool.renamed.get(a.key) or a.mcp_name or a.key: a._replace(
            required=a.required or a.key in tool.required,
            default=tool.defaults.get(a.key, a.default),
        )
        for a in command.command_line
        if not (a.writes or a.cli_only or a.key in tool.without or a.key in tool.fixed)
    }
    paging = (_OFFSET, _LIMIT._replace(default=tool.pages.size)) if tool.pages.lists else ()
    added = (_PROJECT, *(_FILTERS if tool.pages.filtered else ()), *paging, _DETAIL)
    return ToolView(command, tool, parameters, {a.key: a for a in added if a.key not in parameters})


def description(view: ToolView) -> str:
    """A tool's own summary says it all: the command's prose is about its other uses too."""
    if view.tool.summary:
        return view.tool.summary
    return _in_own_names(view, f"{view.command.summary} {view.command.paragraphs[0]}")


def input_schema(view: ToolView) -> Json:
    properties: Json = {}
    for name, argument in {**view.parameters, **view.added}.items():
        words = _in_own_names(view, argument.help)
        if argument.kind == "document":
            words += " A path, or the content."
        elif argument.kind == "project":
            words = "A folder under the scan root."
        properties[name] = {**_value_schema(argument), "description": words}
        if argument.kind == "document" and argument.repeatable:
            words = f"More like `{name}`."
            properties[_MORE + name] = {"type": "array", "items": {}, "description": words}
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name, argument in view.parameters.items() if argument.required],
        "additionalProperties": False,
    }


def output_schema(view: ToolView, load: SchemaLoader) -> Json:
    command = view.command
    names = [view.tool.schema] if view.tool.schema else [command.schema, *command.other_schemas]
    schemas = [load(name) for name in names if name]
    return {"type": "object", "anyOf": [COMPACT_SCHEMA, *schemas]}


def _in_own_names(view: ToolView, text: str) -> str:
    names = {argument.name: name for name, argument in view.parameters.items()}
    return re.sub(r"--[a-z][a-z-]*", lambda flag: names.get(flag[0], flag[0]), text)


def _value_schema(argument: Argument) -> Json:
    if argument.kind == "document":
        return _INLINE
    schema: Json = {"type": _json_type(argument)[1]}
    if argument.choices:
        schema["enum"] = list(argument.choices)
    if argument.bounds:
        schema["minimum"], schema["maximum"] = argument.bounds
    if argument.default is not None:
        schema["default"] = argument.default
    return {"type": "array", "items": schema} if argument.repeatable else schema


def _json_type(argument: Argument) -> tuple[type, str]:
    return _TYPES.get(argument.kind, (str, "string"))


def asked(
    view: ToolView, sent: Mapping[str, Any], reachable: Callable[[str | Path], Path]
) -> Asked:
    """Checks a call's arguments, which the SDK does not. A null is an argument left out."""
    known = input_schema(view)["properties"]
    for name in sent:
        if name not in known:
            takes = suggestion(name, known) or f" It takes: {', '.join(known)}."
            raise usage_error(f"{view.tool.name} has no argument '{name}'.{takes}")
    own = Call({n: None if sent.get(n) is None else _value(a, n, sent[n]) for n, a in _OWN.items()})
    folder, is_full = own.text("project") or ".", own.text("detail") == "full"
    if not reachable(folder).exists():
        raise UserError(f"'{folder}' does not exist. Give the folder of a project.", "no-such-path")
    narrowing = [name for name in view.added if own.values[name] and name not in _ALWAYS]
    if is_full and narrowing:
        raise usage_error(f"A full result has every row, so '{narrowing[0]}' does not go with it.")
    window = Window(
        own.integer("offset") or 0,
        own.integer("limit"),
        own.text("severity") or "",
        own.text("match") or "",
        is_applied="offset" in view.parameters,
    )
    return Asked(_values(view, sent, Documents(reachable, folder)), is_full, window)


def _values(view: ToolView, sent: Mapping[str, Any], source: Documents) -> dict[str, Value]:
    given: dict[str, Value] = {**view.tool.defaults, **view.tool.fixed}
    for name, argument in view.parameters.items():
        if argument.kind == "document":
            if documents := _documents(name, sent, source):
                given[argument.key] = documents if argument.repeatable else documents[0]
        elif sent.get(name) is not None:
            given[argument.key] = _value(argument, name, sent[name])
        if argument.required and argument.key not in given:
            raise usage_error(f"{view.tool.name} needs '{name}'.")
    names = {argument.key: f"'{name}'" for name, argument in view.parameters.items()}
    return complete(view.command, given, lambda argument: names.get(argument.key, argument.label))


def _value(argument: Argument, name: str, value: object) -> Value:
    if argument.repeatable:
        single = argument._replace(repeatable=False)
        return tuple(str(_value(single, name, item)) for item in _list(name, value))
    expected, type_name = _json_type(argument)
    if type(value) is not expected:
        raise usage_error(f"'{name}' must be of type {type_name}.")
    return convert(argument, str(value), f"'{name}'")


def _list(name: str, value: object) -> list[object]:
    if not isinstance(value, list):
        raise usage_error(f"'{name}' must be of type array.")
    return value


def _documents(name: str, sent: Mapping[str, Any], source: Documents) -> tuple[Document, ...]:
    more = _MORE + name
    contents = {name: sent.get(name)}
    if sent.get(more) is not None:
        contents |= {f"{more}[{n}]": item for n, item in enumerate(_list(more, sent[more]))}
    return tuple(source.read(n, content) for n, content in contents.items() if content is not None)
