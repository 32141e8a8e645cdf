"""Finds the declarations in a package, and refuses any that is unsound."""

import importlib
import os
from collections.abc import Iterable, Iterator
from typing import get_args

from checkyourself.interface.declaration import Command, Group
from checkyourself.interface.tool import DEFAULT_COMMAND, GLOBAL_OPTIONS
from checkyourself.model.commands import Effect
from checkyourself.model.errors import UserError

PACKAGE = "checkyourself.commands"


def find_command(word: str) -> Command | None:
    """The command with this name or alias. A name imports that command's module alone."""
    if word in _module_names():
        return _load(word)
    return next((command for command in all_commands() if word in command.aliases), None)


def default_command() -> Command:
    """The command that runs when none is named."""
    return _load(DEFAULT_COMMAND)


def all_commands() -> tuple[Command, ...]:
    """Every command, in the order of help."""
    commands = [_load(name) for name in _module_names()]
    words = [word for command in commands for word in command.words]
    tools = [tool.name for command in commands for tool in command.tools]
    for name in (*repeated(words), *repeated(tools)):
        raise _unsound(name, "two commands use this name")
    groups = get_args(Group)
    return tuple(sorted(commands, key=lambda c: (groups.index(c.group), c.order, c.name)))


def repeated(names: Iterable[str]) -> list[str]:
    every = list(names)
    return sorted({name for name in every if every.count(name) > 1})


def _module_names() -> list[str]:
    folders = importlib.import_module(PACKAGE).__path__
    files = sorted(file for folder in folders for file in os.listdir(folder))
    return [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]


def _load(name: str) -> Command:
    try:
        command: Command = importlib.import_module(f"{PACKAGE}.{name}").COMMAND
    except (AttributeError, SyntaxError, TypeError) as error:
        # Python itself refuses a missing or repeated field, such as the effect.
        raise _unsound(name, str(error)) from error
    if command.name != name:
        raise _unsound(name, f"its module declares '{command.name}'")
    for fault in _faults(command):
        raise _unsound(name, fault)
    return command


def _unsound(name: str, fault: str) -> UserError:
    return UserError(f"The declaration of '{name}' is unsound: {fault}.", "bad-declaration")


def _faults(command: Command) -> Iterator[str]:
    if command.effect not in get_args(Effect):
        yield f"its effect must be exactly one of {', '.join(get_args(Effect))}"
    if command.group not in get_args(Group):
        yield f"its group must be one of {', '.join(get_args(Group))}"
    for prose in (command.summary, *command.paragraphs, *(a.help for a in command.arguments)):
        if not prose.strip():
            yield "a paragraph is empty"
        elif "\n" in prose:
            yield f"{prose[:40]!r} is hard-wrapped"
        elif not prose.rstrip("\"')").endswith((".", "?", "!")):
            yield f"{prose[-40:]!r} ends mid-sentence"
    yield from _argument_faults(command)


def _argument_faults(command: Command) -> Iterator[str]:
    every = (*command.arguments, *GLOBAL_OPTIONS)
    for name in repeated(a.key for a in every) + repeated(f for a in every for f in a.flags):
        yield f"two arguments are named '{name}'"
    if command.effect == "read" and any(argument.writes for argument in command.arguments):
        yield "an argument writes, but the effect is 'read'"
    named = {key for keys in command.exclusive for key in keys}
    for tool in command.tools:
        named.update(tool.fixed, tool.defaults, tool.without, tool.required, tool.renamed)
    for key in sorted(named - {argument.key for argument in command.arguments}):
        yield f"it names '{key}', which is not one of its arguments"
    if command.tools and (command.network or command.effect not in ("read", "local_write")):
        yield "MCP tools are offline and read-only"
