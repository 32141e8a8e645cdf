"""The declarations as MCP tools: their schemas, and a call's arguments as a command's values."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from checkyourself.interface.arguments import Argument
from checkyourself.interface.call import Value
from checkyourself.interface.declaration import Command, Tool
from checkyourself.interface.inputs import within_limit
from checkyourself.interface.values import complete, convert, usage_error
from checkyourself.model.document import Document
from checkyourself.model.errors import suggestion

Json = dict[str, Any]
SchemaLoader = Callable[[str], Mapping[str, Any]]

# A findings document can itself be an array, so further documents get a name of their own.
_MORE = "more_"
_TYPES = {"flag": (bool, "boolean"), "integer": (int, "integer")}
_INLINE = {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}, {"type": "string"}]}
_FILE_NAME = r"-|[^\n{\[<:#]{1,300}\.(json|sarif|xml|ya?ml)|/[^\n]{0,300}"


class ToolView(NamedTuple):
    command: Command
    tool: Tool
    parameters: Mapping[str, Argument]
    """The arguments that it takes, by their names over MCP."""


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
    return ToolView(command, tool, parameters)


def description(view: ToolView) -> str:
    """A tool's own summary says it all: the command's prose is about its other uses too."""
    if view.tool.summary:
        return view.tool.summary
    return _in_own_names(view, f"{view.command.summary} {view.command.paragraphs[0]}")


def input_schema(view: ToolView) -> Json:
    properties: Json = {}
    for name, argument in view.parameters.items():
        text = _in_own_names(view, argument.help)
        if argument.kind == "document":
            text += " Pass the content itself, as JSON or as text, not a path."
        elif argument.kind == "project":
            text += " A relative path starts at the scan root."
        properties[name] = {**_value_schema(argument), "description": text}
        if argument.kind == "document" and argument.repeatable:
            text = f"Further documents of the same kind as `{name}`."
            properties[_MORE + name] = {"type": "array", "items": _INLINE, "description": text}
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
    return {"type": "object", **({"anyOf": schemas} if len(schemas) > 1 else dict(*schemas))}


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


def values_of(view: ToolView, sent: Mapping[str, Any]) -> dict[str, Value]:
    """Checks a call's arguments, which the SDK does not. A null is an argument left out."""
    known = input_schema(view)["properties"]
    for name in sent:
        if name not in known:
            takes = suggestion(name, known) or f" It takes: {', '.join(known)}."
            raise usage_error(f"{view.tool.name} has no argument '{name}'.{takes}")
    given: dict[str, Value] = {**view.tool.defaults, **view.tool.fixed}
    for name, argument in view.parameters.items():
        if argument.kind == "document":
            if documents := _documents(name, sent):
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


def _documents(name: str, sent: Mapping[str, Any]) -> tuple[Document, ...]:
    more = _MORE + name
    contents = {name: sent.get(name)}
    if sent.get(more) is not None:
        contents |= {f"{more}[{n}]": item for n, item in enumerate(_list(more, sent[more]))}
    return tuple(_document(n, content) for n, content in contents.items() if content is not None)


def _document(name: str, content: object) -> Document:
    if isinstance(content, str) and re.fullmatch(_FILE_NAME, content):
        raise usage_error(f"'{name}' takes the document's content, not its path. Pass it inline.")
    if not isinstance(content, dict | list | str):
        raise usage_error(f"'{name}' must be a document: an object, an array or text.")
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    return within_limit(name, text.encode("utf-8", "backslashreplace"))
