"""What a command's `run` gets and returns. It prints nothing, so the CLI and MCP share it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from checkyourself.model.document import Document

Value = bool | int | str | Document | tuple[str, ...] | tuple[Document, ...] | None


class Call(NamedTuple):
    """Checked values by key, with defaults filled in. An undeclared key raises KeyError."""

    values: Mapping[str, Value]
    format: str = "text"
    """The value of `--format`. Over MCP it is `json`."""
    verbose: bool = False
    quiet: bool = False
    color: bool = False
    """Whether the text may hold colour codes."""
    width: int = 100
    reachable: Callable[[str | Path], Path] = Path
    """Gives a path that may be read; over MCP it refuses one outside the scan root. Pass any
    path that a document names through it."""

    def flag(self, key: str) -> bool:
        return bool(self.values[key])

    def integer(self, key: str) -> int | None:
        return cast(int | None, self.values[key])

    def text(self, key: str) -> str | None:
        """The value of a text, choice, ref, project or output argument, if it has one."""
        return cast(str | None, self.values[key])

    def required_text(self, key: str) -> str:
        """The same, for an argument that is required or has a default."""
        return cast(str, self.values[key])

    def texts(self, key: str) -> tuple[str, ...]:
        return cast(tuple[str, ...], self.values[key])

    def project(self, key: str) -> Path:
        """The folder given, or else the current one. `text(key)` tells whether one was given."""
        return self.reachable(self.text(key) or ".")

    def document(self, key: str) -> Document | None:
        return cast(Document | None, self.values[key])

    def required_document(self, key: str) -> Document:
        return cast(Document, self.values[key])

    def documents(self, key: str) -> tuple[Document, ...]:
        return cast(tuple[Document, ...], self.values[key])

    def every_document(self) -> list[Document]:
        groups = (value if type(value) is tuple else (value,) for value in self.values.values())
        return [item for group in groups for item in group if isinstance(item, Document)]


class Outcome(NamedTuple):
    data: Mapping[str, Any] | None
    """The JSON result: what `--format json` prints and an MCP tool's full result."""
    render: Callable[[], str] | None = None
    """Makes the text for any other `call.format`. Without it, the JSON is printed."""
    exit_code: int = 0
    notes: tuple[str, ...] = ()
    """Warnings and remarks such as "Wrote FILE", for stderr. `--quiet` drops them."""
    compact: Callable[[], Mapping[str, Any]] | None = None
    """Makes what an MCP tool returns by default. Without it, that is `data`, if it fits."""
