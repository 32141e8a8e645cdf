"""What must hold for every declared command, and what happens to an unsound one."""

import json
import re
import shlex
import sys

import pytest

from checkyourself import commands
from checkyourself.__main__ import main
from checkyourself.documents.kinds import KINDS
from checkyourself.documents.validation import cordon_breach
from checkyourself.interface import cordon
from checkyourself.interface.help import Page, command_help, tool_help
from checkyourself.interface.parser import parse
from checkyourself.interface.registry import all_commands
from checkyourself.interface.tool import ENVIRONMENT
from checkyourself.model.errors import UserError

COMMANDS = all_commands()
DOCUMENT = cordon.document(COMMANDS)
PAGE = Page(80, color=False)
each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)


def described(command):
    return next(entry for entry in DOCUMENT["commands"] if entry["name"] == command.name)


def calls_in(shell_line):
    """The arguments of each `checkyourself` in a line of shell."""
    lexer = shlex.shlex(shell_line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    calls, current = [], None
    for word in lexer:
        if set(word) <= set("|&;<>()"):
            current = None
        elif current is not None:
            current.append(word)
        elif word == "checkyourself":
            calls.append(current := [])
    return calls


def test_the_contract_s_commands_have_its_effects():
    by_effect = {
        "read": "gate map diff backlog next verify validate schema explain describe completions "
        "mcp",
        "local_write": "waive fix scan score coverage report init",
        "remote_write": "github",
    }
    expected = {name: effect for effect, names in by_effect.items() for name in names.split()}
    assert {entry["name"]: entry["effect"] for entry in DOCUMENT["commands"]} == expected
    assert [entry["name"] for entry in DOCUMENT["commands"] if "network" in entry] == ["github"]


def test_the_document_fits_cordon_s_schema(cordon_schema):
    cordon_schema.validate(DOCUMENT)


def test_the_document_keeps_cordon_s_rules_and_its_bytes(shop):
    first, second = (shop.cli("--describe", env={"PYTHONHASHSEED": n}).stdout for n in "12")
    assert first == second and json.loads(first) == DOCUMENT
    assert (cordon_breach(DOCUMENT), *cordon.name_breaches(DOCUMENT)) == ("",)


@each_command
def test_the_parser_takes_exactly_the_described_flags(command):
    def is_taken(flag):
        try:
            parse([command.name, flag], {})
        except UserError as error:
            return "has no option" not in error.message
        return True

    def flags(arguments):
        return {flag for argument in arguments for flag in argument.get("flags", ())}

    everywhere = {flag for entry in DOCUMENT["commands"] for flag in flags(entry["args"])}
    own = flags(described(command)["args"] + DOCUMENT["global_options"])
    assert set(filter(is_taken, everywhere | own)) == own
    assert all(parse([word, "-h"], {}).command is command for word in command.words)


@each_command
def test_help_shows_all_that_is_described(command):
    text, entry = command_help(command, PAGE), described(command)
    flowed = " ".join(text.split())
    for argument in entry["args"]:
        assert all(re.search(rf"(?m)^  (\S+, )*{f}\b", text) for f in argument.get("flags", ()))
        assert argument["help"] in flowed
    assert all(paragraph in flowed for paragraph in entry["paras"])
    assert all(example["command"] in text for example in entry["examples"])
    assert ("\nEffect: " in text) == (command.effect != "read")


@each_command
def test_prose_is_reflowed_to_the_terminal(command):
    examples = {f"  {example.command}" for example in command.examples}
    for line in set(command_help(command, Page(50, color=False)).splitlines()) - examples:
        assert len(line) <= 50 or len(line.split()) <= 2, line


def test_the_short_help_lists_commands_options_and_variables():
    text = tool_help(COMMANDS, PAGE)
    names = [command.name for command in COMMANDS] + list(ENVIRONMENT)
    assert all(f"\n  {name} " in text for name in names)
    assert all(", ".join(option["flags"]) in text for option in DOCUMENT["global_options"])


@each_command
def test_a_required_option_says_so(command):
    for argument, entry in zip(command.command_line, described(command)["args"], strict=True):
        assert entry["help"].endswith("Required.") == argument.required


@each_command
def test_every_example_parses(command):
    assert command.examples
    for example in command.examples:
        assert command in [parse(words, {}).command for words in calls_in(example.command)]


def test_the_tool_s_own_examples_parse():
    lines = [example["command"] for example in DOCUMENT["examples"]]
    assert all(parse(words, {}).command for line in lines for words in calls_in(line))


@each_command
def test_a_json_result_has_a_schema(command):
    named = {command.schema, *command.other_schemas, *(tool.schema for tool in command.tools)}
    assert named - {""} <= set(KINDS)
    if command.tools or any("json" in a.choices for a in command.arguments if a.key == "format"):
        assert named - {""}


@pytest.mark.parametrize("view", ["--help", "--describe"])
def test_a_view_loads_nothing_that_does_the_work(shop, view):
    script = (
        "import sys; before = set(sys.modules); from checkyourself.__main__ import main; "
        f"main([{view!r}]); print(*set(sys.modules) - before, file=sys.stderr)"
    )
    loaded = [name.split(".") for name in shop.run(sys.executable, "-c", script).stderr.split()]
    assert {parts[0] for parts in loaded} - sys.stdlib_module_names == {"checkyourself"}
    rooms = {parts[1] for parts in loaded if parts[0] == "checkyourself" and parts[1:]}
    # `documents` gives the names of the schemas, which are choices of `schema` and `validate`.
    assert rooms <= {"__main__", "commands", "interface", "model", "documents"}


def test_running_a_command_imports_no_other(shop):
    shop.declare("demo", "import sys; return Outcome({'loaded': list(sys.modules)})")
    loaded = json.loads(shop.cli("demo").stdout)["loaded"]
    assert [name for name in loaded if ".commands." in name] == ["checkyourself.commands.demo"]


@pytest.mark.parametrize(
    ("declared", "fault"),
    [
        ({"fields": ""}, "'effect'"),
        ({"fields": "effect='read', effect='deploy'"}, "repeated: effect"),
        ({"fields": "effect=('read', 'deploy')"}, "exactly one of"),
        ({"paragraphs": (" ",)}, "a paragraph is empty"),
        ({"paragraphs": ("It is wrapped\nby hand.",)}, "hard-wrapped"),
        ({"paragraphs": ("It stops in the",)}, "ends mid-sentence"),
        ({"fields": "effect='read', arguments=(output('--out', 'Where.'),)"}, "an argument writes"),
        ({"fields": "effect='read', arguments=(flag('--x', 'X.', short='-q'),)"}, "named '-q'"),
        ({"fields": "effect='deploy', tools=(Tool('demo'),)"}, "offline and read-only"),
    ],
)
def test_an_unsound_declaration_stops_help_json_and_dispatch(
    shop, monkeypatch, capsys, declared, fault
):
    shop.declare("demo", "return Outcome({'ran': True})", **declared)
    monkeypatch.setattr(commands, "__path__", [*commands.__path__, str(shop.modules)])
    for view in ("--help", "--describe", "demo"):
        code, (out, err) = main([view]), capsys.readouterr()
        sys.modules.pop("checkyourself.commands.demo", None)
        assert (code, out) == (2, "")
        assert "The declaration of 'demo' is unsound" in err and fault in err
