"""A command's typed arguments. Declare each with one of the functions below.

A name with dashes (`--fail-on`) is an option; any other (`path`) is a positional. Either way its
key in a `Call` is the name in snake case (`fail_on`). Every function also takes the `Traits`.

    project("path", "The folder to scan.")                           call.project("path")
    flag("--deep", "Add the supply-chain rules.")                    call.flag("deep")
    choice("--fail-on", ("P0", "P1"), "What blocks.")                call.text("fail_on")
    integer("--min-score", "The lowest score.", bounds=(0, 100))     call.integer("min_score")
    ref("--base", "The branch to compare with.")                     call.text("base")
    document("--findings", "A scan.", repeatable=True)               call.documents("findings")
    output("--json", "Write the JSON.", bare="OUT.json")             call.text("json")
    formats("text", "json", "sarif")                                 call.format
"""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict, Unpack

from checkyourself.model.commands import Kind


class Traits(TypedDict, total=False):
    """The fields of `Argument` that any kind of argument may set."""

    short: str
    metavar: str
    default: str | int | bool | None
    required: bool
    repeatable: bool
    bare: str
    glob: bool
    writes: bool
    cli_only: bool
    mcp_name: str
    action_input: bool
    action_default: str
    secret: bool


class Argument(NamedTuple):
    name: str
    kind: Kind
    help: str
    """Whole sentences. The views add the choices, the default and "Required."."""
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None
    short: str = ""
    """A second spelling, such as `-q`."""
    metavar: str = ""
    default: str | int | bool | None = None
    """A flag whose default is True is turned off by `--no-NAME`."""
    required: bool = False
    repeatable: bool = False
    bare: str = ""
    """Makes the value optional, as in `--json [PATH]`: this is the value when none follows."""
    glob: bool = False
    """A repeatable document's path may be a pattern, since the Action has no shell."""
    writes: bool = False
    """It makes the command write, or steers a write. MCP tools leave it out."""
    cli_only: bool = False
    """MCP tools leave it out although it writes nothing."""
    mcp_name: str = ""
    """Its name over MCP, where that is not its key."""
    action_input: bool = False
    """It is an input in `action.yml`, and `INPUT_NAME` gives its value if no option does."""
    action_default: str = ""
    """The default in `action.yml` when that is an expression, such as `${{ github.token }}`."""
    secret: bool = False
    """An Action input with no option, since any process can read a command line."""

    @property
    def key(self) -> str:
        return self.name.lstrip("-").replace("-", "_")

    @property
    def positional(self) -> bool:
        return not self.name.startswith("-")

    @property
    def takes_value(self) -> bool:
        return self.kind != "flag"

    @property
    def placeholder(self) -> str:
        """What stands for the value in usage lines."""
        if self.metavar:
            return self.metavar
        return self.key.upper() if self.positional else _METAVARS.get(self.kind, self.key.upper())

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.placeholder if self.positional else self.name

    @property
    def negation(self) -> str:
        return f"--no-{self.name[2:]}" if self.default is True else ""

    @property
    def flags(self) -> tuple[str, ...]:
        spellings = () if self.positional else (self.short, self.name, self.negation)
        return tuple(filter(None, spellings))

    @property
    def variable(self) -> str:
        """The variable that holds an Action input. The runner keeps hyphens."""
        return "INPUT_" + self.name.lstrip("-").upper()


_METAVARS = {"integer": "N", "ref": "REF", "project": "DIR", "document": "FILE", "file": "PATH"}


def flag(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    return Argument(name, "flag", help, **traits)


def choice(name: str, choices: Iterable[str], help: str, **traits: Unpack[Traits]) -> Argument:
    """One of a few words. Letter case is free; the command gets the spelling declared here."""
    return Argument(name, "choice", help, tuple(choices), **traits)


def integer(
    name: str, help: str, bounds: tuple[int, int] | None = None, **traits: Unpack[Traits]
) -> Argument:
    return Argument(name, "integer", help, bounds=bounds, **traits)


def text(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    return Argument(name, "text", help, **traits)


def ref(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    """A git revision. It never starts with a dash, so git cannot take it for an option."""
    return Argument(name, "ref", help, **traits)


def project(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    """A project's folder. Over MCP it is named `project` and must lie under the scan root."""
    return Argument(name, "project", help, **traits)._replace(mcp_name="project")


def document(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    """An input document: a file or `-` on the command line, the content itself over MCP."""
    return Argument(name, "document", help, **traits)


def location(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    """A file or folder that the command reads itself. Pass it through `call.reachable`."""
    return Argument(name, "file", help, **traits)


def output(name: str, help: str, **traits: Unpack[Traits]) -> Argument:
    """A path that the command writes to, passed on as typed (`-` included)."""
    return Argument(name, "file", help, **traits)._replace(writes=True)


def formats(*names: str) -> Argument:
    """`--format`, whose default is the first name. With no names: `text` and `json`."""
    names = names or ("text", "json")
    return choice("--format", names, "The form of the result.", default=names[0], cli_only=True)
