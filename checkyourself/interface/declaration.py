"""A command, declared once. The parser, help, `describe`, MCP and the docs are views of it.

Each module in `checkyourself.commands` is named after its command and sets `COMMAND`. A module
whose name starts with an underscore is not a command. Help imports every declaration, so a
module imports the rooms that do its work inside `run`:

    def run(call: Call) -> Outcome:
        from checkyourself.assess.diff import compare

        result = compare(call.required_document("old"), call.required_document("new"))
        failed = call.flag("ci") and result.regression
        return Outcome(as_json(result), lambda: as_text(result, call.width), int(failed))

    COMMAND = Command(
        name="diff",
        summary="Compare two findings files.",
        group="Assess",
        order=20,
        effect="read",
        paragraphs=("Whole sentences with no line breaks. Code goes in `backticks`.",),
        examples=(Example("checkyourself diff --old a.json --new b.json", "Compare two scans"),),
        arguments=(document("--old", "The earlier findings.", required=True), ..., formats()),
        exit_codes={0: "No regression.", 1: "A regression, with `--ci`."},
        schema="diff",
        tools=(Tool("diff"),),
        run=run,
    )

`arguments.py` has the kinds of argument, and `call.py` has what `run` gets and returns.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from checkyourself.interface.arguments import Argument
from checkyourself.interface.call import Call, Outcome
from checkyourself.model.commands import Effect

Group = Literal["Check", "Assess", "Set up", "Integrate", "Reference"]
"""The headings in help, in order."""


class Example(NamedTuple):
    command: str
    """A shell line. A test parses each `checkyourself` command in it."""
    comment: str


class Pages(NamedTuple):
    """How a tool's default result comes in pages."""

    lists: tuple[str, ...] = ()
    """The keys of the lists that count as one, in order."""
    size: int = 20
    """The most rows in a page, unless the call says otherwise."""
    filtered: bool = False
    """Whether its rows are findings or the like, which `severity` and `match` choose among."""
    whole: tuple[str, ...] = ()
    """The keys of texts that would do harm if they were cut short, and so are left out instead."""


class Tool(NamedTuple):
    """An MCP tool. It takes the command's arguments, less those that write or are `cli_only`."""

    name: str
    summary: str = ""
    """Replaces the command's summary, for a command that gives several tools."""
    fixed: Mapping[str, str | bool] = {}
    """Values that the tool always passes, by key: `{"emit": True}`."""
    defaults: Mapping[str, int] = {}
    """This tool's own defaults, by key: `{"limit": 50}`."""
    without: tuple[str, ...] = ()
    """The keys of further arguments to leave out."""
    required: tuple[str, ...] = ()
    """The keys of arguments that this tool needs although the command does not."""
    renamed: Mapping[str, str] = {}
    """This tool's own names for arguments, by key: `{"check": "coverage"}`."""
    schema: str = ""
    """Replaces the command's schema."""
    pages: Pages = Pages()


class Command(NamedTuple):
    name: str
    summary: str
    """One short sentence."""
    group: Group
    order: int
    """Its place within the group."""
    effect: Effect
    run: Callable[[Call], Outcome]
    paragraphs: tuple[str, ...]
    examples: tuple[Example, ...]
    arguments: tuple[Argument, ...] = ()
    aliases: tuple[str, ...] = ()
    exclusive: tuple[tuple[str, ...], ...] = ()
    """Sets of argument keys, of each of which a call may give at most one."""
    exit_codes: Mapping[int, str] = {0: "Done."}
    """What 0 means, and 1 if it is used. The views add 2, which means the same everywhere."""
    schema: str = ""
    """The name of its JSON result's schema, as the `schema` command takes it."""
    other_schemas: tuple[str, ...] = ()
    """The schemas of the results that some arguments give in its place."""
    tools: tuple[Tool, ...] = ()
    network: bool = False
    interactive: bool = False
    uses_cache: bool = True
    delegates: str = ""
    """Which other tool owns some of its arguments."""
    activity: str = "Working"
    """What a terminal shows once the run passes a second. Empty shows nothing."""
    on_failure: Callable[[str], str] | None = None
    """Is told why the call ends with exit 2, even if it never ran. It returns text for stdout."""

    @property
    def words(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def command_line(self) -> tuple[Argument, ...]:
        """The arguments that can be typed."""
        return tuple(argument for argument in self.arguments if not argument.secret)
