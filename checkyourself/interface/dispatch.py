"""The one dispatcher: parses, asks for consent, runs, prints and gives the exit code."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from checkyourself import __version__
from checkyourself.interface import streams
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.consent import require_consent
from checkyourself.interface.declaration import Command
from checkyourself.interface.failures import failure, safe_text
from checkyourself.interface.inputs import with_documents
from checkyourself.interface.parser import Request, named_command, parse
from checkyourself.interface.registry import all_commands
from checkyourself.interface.tool import NAME
from checkyourself.model.caching import caching
from checkyourself.model.document import json_text
from checkyourself.model.errors import UserError


def dispatch(argv: Sequence[str]) -> int:
    request = None
    try:
        request = parse(argv, os.environ)
        if request.view or request.command is None:
            streams.write_result(_view(request))
            return 0
        return _run(request.command, request)
    except Exception as error:
        _report(error, argv, request)
        return 2


def _view(request: Request) -> str:
    """The answer to `--version`, `--describe` or `--help`."""
    if request.view == "version":
        return f"{NAME} {__version__}\n"
    command = request.command
    if request.view == "describe":
        from checkyourself.interface import cordon

        return json_text(cordon.scoped(command) if command else cordon.document(all_commands()))
    from checkyourself.interface.help import Page, command_help, tool_help

    color = streams.wants_color(request.options.get("color"), sys.stdout)
    page = Page(streams.terminal_width(), color)
    return command_help(command, page) if command else tool_help(all_commands(), page)


def _run(command: Command, request: Request) -> int:
    require_consent(command)
    call = Call(
        with_documents(command, request.values),
        format=str(request.values.get("format", "text")),
        verbose="verbose" in request.options,
        quiet="quiet" in request.options,
        color=streams.wants_color(request.options.get("color"), sys.stdout),
        width=streams.terminal_width(),
    )
    with (
        streams.progress("" if call.quiet or command.interactive else command.activity),
        caching(command.uses_cache and "no_cache" not in request.options),
    ):
        outcome = command.run(call)
        text = _result_text(outcome, call.format)
    streams.write_result(text)
    for note in () if call.quiet else outcome.notes:
        streams.write_message(safe_text(note) + "\n")
    return outcome.exit_code


def _result_text(outcome: Outcome, format: str) -> str:
    if outcome.data is not None and (format == "json" or outcome.render is None):
        return json_text(outcome.data)
    text = outcome.render() if outcome.render else ""
    return text if text.endswith("\n") or not text else text + "\n"


def _report(error: Exception, argv: Sequence[str], request: Request | None) -> None:
    verbose = "verbose" in request.options if request else not {"-v", "--verbose"}.isdisjoint(argv)
    if verbose and not isinstance(error, UserError):
        import traceback

        streams.write_message(safe_text("".join(traceback.format_exception(error))))
    problem = failure(error)
    streams.write_message(f"{NAME}: {problem['error']}\n")
    if _asks_for_json(argv, request):
        with suppress(UserError):
            streams.write_result(json_text(problem))
    command = request.command if request else named_command(argv)
    if command and command.on_failure:
        with suppress(UserError, OSError):
            streams.write_result(command.on_failure(problem["error"]))


def _asks_for_json(argv: Sequence[str], request: Request | None) -> bool:
    """Also answers for a command line that could not be parsed."""
    if request:
        return request.values.get("format") == "json"
    words = [word.lower() for word in argv]
    return "--format=json" in words or ("--format", "json") in pairwise(words)
