"""`describe`: the tool, or one command, for a machine."""

from typing import Any

from checkyourself.interface.arguments import flag, formats, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Tool


def run(call: Call) -> Outcome:
    if (name := call.text("command")) is not None:
        return _look_up(name)
    if call.flag("tui"):
        return _explore(call)
    if call.texts("with"):
        federation = _federation(call)
        return Outcome(federation, exit_code=0 if federation["ok"] else 1)
    return _capabilities(call)


def _capabilities(call: Call) -> Outcome:
    from checkyourself.documents.kinds import KINDS
    from checkyourself.interface.capabilities import capabilities
    from checkyourself.interface.help import Page, overview
    from checkyourself.interface.registry import all_commands
    from checkyourself.render.compact import compact_capabilities
    from checkyourself.render.envelope import envelope

    commands = all_commands()
    document = envelope("capabilities") | capabilities(commands, KINDS)
    page = Page(call.width, call.color)
    return Outcome(
        document, lambda: overview(commands, page), compact=lambda: compact_capabilities(document)
    )


def _look_up(name: str) -> Outcome:
    from checkyourself.interface.cordon import scoped
    from checkyourself.interface.failures import safe_text
    from checkyourself.interface.registry import all_commands, find_command
    from checkyourself.model.errors import suggestion

    if command := find_command(name):
        return Outcome(scoped(command))
    names = [command.name for command in all_commands()]
    error = f"There is no command '{name}'.{suggestion(name, names)} Valid: {', '.join(names)}."
    return Outcome({"ok": False, "error": safe_text(error), "code": "unknown-command"}, exit_code=2)


def _federation(call: Call) -> dict[str, Any]:
    from checkyourself.documents.validation import cordon_breach
    from checkyourself.interface.cordon import document
    from checkyourself.interface.federation import federate
    from checkyourself.interface.registry import all_commands

    return federate(document(all_commands()), call.texts("with"), cordon_breach)


def _explore(call: Call) -> Outcome:
    import sys

    from checkyourself.interface.extras import require_extra
    from checkyourself.interface.streams import is_terminal
    from checkyourself.model.errors import UserError

    require_extra("tui", "textual", "The explorer")
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise UserError("--tui needs a terminal. Leave it out to print instead.", "no-terminal")

    from checkyourself.interface.explorer import Explorer

    federation = _federation(call)
    explorer = Explorer(federation["tools"] + federation["siblings"])
    explorer.run()
    return Outcome(None, exit_code=2 if explorer.return_code else int(not federation["ok"]))


COMMAND = Command(
    name="describe",
    summary="Describe the tool, or one command, for an agent.",
    group="Reference",
    order=90,
    effect="read",
    paragraphs=(
        "As JSON, this is the capabilities document: every command with its arguments, exit "
        "codes and effect, the 20 surfaces, and the scoring rules. Given a command's name, it is "
        "that command alone, as a Cordon v4 object.",
        "`--with` runs each named program's `--describe` and prints all the Cordon documents "
        "together. A program that is not installed adds nothing. One that hangs, breaks the "
        "contract or repeats another's `order` is listed with the reason.",
        "In the explorer, the arrows or `j` and `k` move, `/` filters, `e` expands the prose and "
        "examples, Enter copies the invocation, and `q` quits.",
    ),
    examples=(
        Example("checkyourself describe --format json", "Everything that an agent needs"),
        Example("checkyourself describe gate", "One command's arguments and effect"),
        Example("checkyourself describe --with deployer --tui", "Browse this tool and another"),
    ),
    arguments=(
        text("command", "The command to describe."),
        text(
            "--with",
            "Add another program that speaks Cordon.",
            metavar="PROGRAM",
            repeatable=True,
            cli_only=True,
        ),
        flag("--tui", "Browse in a full-screen explorer. It needs the `tui` extra.", cli_only=True),
        formats(),
    ),
    exclusive=(("command", "with"), ("command", "tui")),
    exit_codes={0: "Described.", 1: "A program named by `--with` could not be described."},
    schema="capabilities",
    other_schemas=("description",),
    tools=(Tool("describe"),),
    interactive=True,
    delegates="each program named by --with, which owns its commands and their effects",
    run=run,
)
