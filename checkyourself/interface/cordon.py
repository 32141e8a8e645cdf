"""The declarations as Cordon v4: an open contract that says what each command can do."""

from collections.abc import Iterator, Sequence
from typing import Any

from checkyourself.interface import tool, wording
from checkyourself.interface.arguments import Argument
from checkyourself.interface.declaration import Command
from checkyourself.interface.registry import repeated
from checkyourself.model.commands import CORDON_VERSION

HEADER = {"ok": True, "schema_version": CORDON_VERSION}


def document(commands: Sequence[Command]) -> dict[str, Any]:
    """The whole tool. Its own effect and positionals are those of a call with no command."""
    bare = next(command for command in commands if command.name == tool.DEFAULT_COMMAND)
    return {
        **HEADER,
        "name": tool.NAME,
        "description": tool.DESCRIPTION,
        "group": tool.GROUP,
        "order": tool.ORDER,
        "effect": bare.effect,
        "global_options": [_argument(option) for option in tool.GLOBAL_OPTIONS],
        "positionals": [_argument(a) for a in bare.command_line if a.positional],
        "paras": list(tool.PARAGRAPHS),
        "examples": [example._asdict() for example in tool.EXAMPLES],
        "commands": [_command(command) for command in commands],
    }


def scoped(command: Command) -> dict[str, Any]:
    return {**HEADER, "tool": tool.NAME, **_command(command)}


def name_breaches(document: Any) -> Iterator[str]:
    """The rules that a JSON Schema cannot state, for a document of the right shape."""
    for name in repeated(command["name"] for command in document["commands"]):
        yield f"two commands are named '{name}'"
    scopes = [("the tool", document["global_options"] + document["positionals"])]
    scopes += [(f"'{command['name']}'", command["args"]) for command in document["commands"]]
    for scope, arguments in scopes:
        options = [argument for argument in arguments if not argument["positional"]]
        names = repeated(argument["name"] for argument in arguments)
        for name in names + repeated(flag for option in options for flag in option["flags"]):
            yield f"{scope} has two arguments named '{name}'"
        for option in options:
            if option["name"] not in option["flags"]:
                yield f"in {scope}, '{option['name']}' is not among its own flags"
            if not option["takes_value"] and option.keys() & {"metavar", "choices"}:
                yield f"in {scope}, '{option['name']}' takes no value but describes one"


def _command(command: Command) -> dict[str, Any]:
    return {
        "name": command.name,
        "summary": command.summary,
        "args": [_argument(argument) for argument in command.command_line],
        "effect": command.effect,
        **_present(network=command.network, interactive=command.interactive),
        "paras": list(wording.paragraphs(command)),
        "examples": [example._asdict() for example in command.examples],
        **_present(delegates=command.delegates),
    }


def _argument(argument: Argument) -> dict[str, Any]:
    # Cordon has no required options, so only their help can say so.
    common = {
        "name": argument.label,
        "positional": argument.positional,
        "required": argument.required and argument.positional,
        "help": wording.explanation(argument),
    }
    choices = list(argument.choices)
    if argument.positional:
        return common | _present(variadic=argument.repeatable, choices=choices)
    return {
        **common,
        "flags": list(argument.flags),
        "takes_value": argument.takes_value,
        **_present(
            metavar=argument.takes_value and argument.placeholder,
            repeatable=argument.repeatable,
            choices=choices,
        ),
    }


def _present(**fields: object) -> dict[str, object]:
    """Cordon leaves out a field that is false or empty."""
    return {name: value for name, value in fields.items() if value}
