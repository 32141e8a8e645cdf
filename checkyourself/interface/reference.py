"""The declarations as parts of files: the CLI reference, tables, and the Action's inputs."""

import json
from collections.abc import Iterable, Sequence

from checkyourself.interface import tool, wording
from checkyourself.interface.arguments import Argument
from checkyourself.interface.declaration import Command
from checkyourself.interface.mcp_tools import input_schema, tools_of

_CONVENTIONS = (
    "Results go to stdout; progress, remarks and errors go to stderr. A file given as `-` is "
    "stdin or stdout. The format never changes the exit code. With `--format json`, an error also "
    'prints `{"error", "code"}` on stdout. Ctrl-C exits with 130.'
)
_ON_EFFECTS = (
    "Each command declares the most that it can do. From `remote_write` up, a command asks "
    f"first at a terminal, and elsewhere exits with 2 unless `{tool.ASSUME_YES}=1`. "
    f"`{tool.NAME} --describe` prints all of this page as Cordon v4 JSON."
)


def cli_page(commands: Sequence[Command]) -> str:
    blocks = [
        "# Command reference",
        *tool.PARAGRAPHS,
        command_table(commands, ""),
        "## Every command",
        _CONVENTIONS,
        _arguments("Option", tool.GLOBAL_OPTIONS),
        _table(("Variable", "Meaning"), ((f"`{n}`", t) for n, t in tool.ENVIRONMENT.items())),
        _table(("Exit code", "Meaning"), tool.EXIT_CODES.items()),
        _ON_EFFECTS,
        _table(("Effect", "Meaning"), ((f"`{n}`", t) for n, t in tool.EFFECTS.items())),
        *(block for command in commands for block in _section(command)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def command_table(commands: Sequence[Command], page: str) -> str:
    rows = ((f"[`{c.name}`]({page}#{c.name})", c.summary, f"`{c.effect}`") for c in commands)
    return _table(("Command", "What it does", "Effect"), rows)


def tool_table(commands: Sequence[Command]) -> str:
    rows = []
    for view in tools_of(commands):
        needs = (f"`{name}`" for name in input_schema(view)["required"])
        summary = view.tool.summary.split(". ")[0].rstrip(".") or view.command.summary.rstrip(".")
        rows.append((f"`{view.tool.name}`", f"{summary}.", ", ".join(needs)))
    return _table(("Tool", "What it does", "Needs"), rows)


def action_inputs(commands: Sequence[Command]) -> str:
    """The `inputs` key of `action.yml`. A JSON string is also a YAML one."""
    lines = ["inputs:"]
    for argument in (a for command in commands for a in command.arguments if a.action_input):
        bare = argument._replace(default=None, bare="", repeatable=False)
        text = wording.explanation(bare) + (" One to a line." if argument.repeatable else "")
        lines += [
            f"  {argument.name.lstrip('-')}:",
            f"    description: {json.dumps(text, ensure_ascii=False)}",
            f"    required: {json.dumps(argument.required)}",
            f"    default: {json.dumps(_action_default(argument))}",
        ]
    return "\n".join(lines)


def _action_default(argument: Argument) -> str:
    if argument.action_default:
        return argument.action_default
    if not argument.takes_value:
        return json.dumps(bool(argument.default))
    return "" if argument.default is None else str(argument.default)


def _section(command: Command) -> list[str]:
    examples = "\n\n".join(f"# {e.comment}\n{e.command}" for e in command.examples)
    codes = " ".join(f"**{code}:** {text}" for code, text in command.exit_codes.items())
    schemas = ", ".join(f"`{name}`" for name in (command.schema, *command.other_schemas) if name)
    facts = [f"- Effect: {wording.effect_sentence(command)}", f"- Exit codes: {codes}"]
    return [
        f"## {command.name}",
        command.summary,
        f"    {wording.usage(command)}",
        *wording.paragraphs(command),
        _arguments("Argument", command.command_line),
        f"```sh\n{examples}\n```",
        "\n".join([*facts, *([f"- JSON schema: {schemas}"] if schemas else [])]),
    ]


def _arguments(title: str, arguments: Sequence[Argument]) -> str:
    rows = [(f"`{wording.spelling(a)}`", wording.explanation(a)) for a in arguments]
    return _table((title, "Meaning"), rows) if rows else ""


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (
        " | ".join(str(cell).replace("|", "\\|") for cell in row)
        for row in (titles, ["---"] * len(titles), *rows)
    )
    return "\n".join(f"| {line} |" for line in lines)
