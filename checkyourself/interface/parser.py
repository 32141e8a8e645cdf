"""Turns a command line, and the Action's inputs, into a command and its values."""

import argparse
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from checkyourself.interface.arguments import Argument
from checkyourself.interface.call import Value
from checkyourself.interface.declaration import Command
from checkyourself.interface.registry import all_commands, default_command, find_command
from checkyourself.interface.tool import GLOBAL_OPTIONS, NAME
from checkyourself.interface.values import complete, convert, usage_error
from checkyourself.model.errors import UserError, suggestion

_GLOBAL_FLAGS = {flag: option for option in GLOBAL_OPTIONS for flag in option.flags}
_VIEWS = ("help", "version", "describe")


class Request(NamedTuple):
    """A parsed command line. A document's value is still its path."""

    command: Command | None
    """None when a view is asked of the whole tool."""
    values: Mapping[str, Value]
    options: Mapping[str, Value]
    """The global options that were given."""

    @property
    def view(self) -> str | None:
        """The global option that answers in place of the command, if any."""
        return next((view for view in _VIEWS if view in self.options), None)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        message = message.replace(": expected one argument", " needs a value")
        message = message.replace(": ignored explicit argument", " takes no value, but got")
        raise usage_error(f"{message}. See `{self.prog} -h`.")


def parse(argv: Sequence[str], environment: Mapping[str, str]) -> Request:
    command, words = _split_command(argv)
    if command is None:
        options, _ = _read_words(NAME, GLOBAL_OPTIONS, words)
        if (request := Request(None, {}, options)).view:
            return request
        return _parse_bare(words, environment)
    return _parse_command(command, words, environment)


def named_command(argv: Sequence[str]) -> Command | None:
    """The command of a line whose arguments may be wrong."""
    try:
        return _split_command(argv)[0]
    except UserError:
        return None


def _parse_bare(words: list[str], environment: Mapping[str, str]) -> Request:
    request = _parse_command(default_command(), words, environment)
    path = str(request.values.get("path") or ".")
    if not os.path.lexists(path) and find_command(path):
        raise usage_error(f"Put the command first, then its options: {NAME} {path} ...")
    return request


def _split_command(argv: Sequence[str]) -> tuple[Command | None, list[str]]:
    """The command that the line names after any global options, and the other words."""
    at = 0
    while at < len(argv) and _is_global(argv[at]):
        option = _GLOBAL_FLAGS.get(argv[at])
        at += 2 if option and option.takes_value else 1
    if at >= len(argv) or argv[at].startswith("-"):
        return None, list(argv)
    word, others = argv[at], [*argv[:at], *argv[at + 1 :]]
    if command := find_command(word):
        return command, others
    if os.path.lexists(word) or not word.replace("-", "_").isidentifier():
        return None, list(argv)
    if word == "help":
        return _split_command([*others, "--help"])
    nearest = suggestion(word, [name for c in all_commands() for name in c.words])
    raise UserError(
        f"'{word}' is neither a command nor a folder.{nearest or f' See `{NAME} -h`.'}",
        "unknown-command",
    )


def _is_global(word: str) -> bool:
    if word.startswith("--"):
        return word.partition("=")[0] in _GLOBAL_FLAGS
    return word.startswith("-") and all(f"-{letter}" in _GLOBAL_FLAGS for letter in word[1:])


def _parse_command(command: Command, words: list[str], environment: Mapping[str, str]) -> Request:
    arguments = (*command.command_line, *GLOBAL_OPTIONS)
    given, extra = _read_words(f"{NAME} {command.name}", arguments, words)
    options = {o.key: given.pop(o.key) for o in GLOBAL_OPTIONS if o.key in given}
    if (request := Request(command, {}, options)).view:
        return request
    if extra:
        raise _unexpected(command, arguments, extra[0])
    given = _action_inputs(command, environment) | given
    return Request(command, complete(command, given, lambda argument: argument.label), options)


def _read_words(
    program: str, arguments: Sequence[Argument], words: list[str]
) -> tuple[dict[str, Value], list[str]]:
    """The values that the words give, and the words that no argument takes."""
    parser = _Parser(program, add_help=False, allow_abbrev=False)
    for argument in arguments:
        _add(parser, argument)
    namespace, extra = parser.parse_known_args(words)
    given: dict[str, Value] = {}
    for argument in arguments:
        found = getattr(namespace, argument.key)
        if found is not None and found != []:
            typed = [found] if isinstance(found, str) else found
            given[argument.key] = _value(argument, typed, argument.label)
    return given, extra


def _add(parser: argparse.ArgumentParser, argument: Argument) -> None:
    """argparse only sorts the words. `values.py` checks them, as it does for MCP."""
    if argument.positional:
        parser.add_argument(argument.key, nargs="*" if argument.repeatable else "?")
    elif argument.takes_value:
        optional: dict[str, Any] = {"nargs": "?", "const": argument.bare} if argument.bare else {}
        parser.add_argument(*argument.flags, dest=argument.key, action="append", **optional)
    else:
        for flag in argument.flags:
            word = "false" if flag == argument.negation else "true"
            parser.add_argument(flag, dest=argument.key, action="store_const", const=word)


def _value(argument: Argument, words: Sequence[str], label: str) -> Value:
    values = [convert(argument, word, label) for word in words]
    if argument.repeatable:
        return tuple(map(str, values))
    if argument.kind in ("document", "file") and len(set(values)) > 1:
        raise usage_error(f"{label} takes one file, and was given {len(values)}.")
    return values[-1]


def _action_inputs(command: Command, environment: Mapping[str, str]) -> dict[str, Value]:
    """The runner sets every input, so an empty one was not given. Lists have an item a line."""
    given = {}
    for argument in command.arguments:
        if argument.action_input and (raw := environment.get(argument.variable, "").strip()):
            lines = [line.strip() for line in raw.splitlines() if line.strip()]
            label = f"The input '{argument.name.lstrip('-')}'"
            given[argument.key] = _value(argument, lines if argument.repeatable else [raw], label)
    return given


def _unexpected(command: Command, arguments: Sequence[Argument], word: str) -> UserError:
    see = f" See `{NAME} {command.name} -h`."
    if not word.startswith("-") or word == "-":
        return usage_error(f"{command.name} did not expect '{word}'.{see}")
    flag = word.partition("=")[0]
    nearest = suggestion(flag, [flag for argument in arguments for flag in argument.flags])
    return usage_error(f"{command.name} has no option '{flag}'.{nearest or see}")
