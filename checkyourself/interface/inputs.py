"""Reads the documents that a command line names."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from checkyourself.interface.call import Call, Value
from checkyourself.interface.declaration import Command
from checkyourself.interface.values import usage_error
from checkyourself.model.document import MAX_DOCUMENT_BYTES, Document
from checkyourself.model.errors import UserError


def with_documents(command: Command, values: Mapping[str, Value]) -> dict[str, Value]:
    """The values, with the path of each input document replaced by the document."""
    call = Call(values)
    given = [a for a in command.arguments if a.kind == "document" and values[a.key]]
    paths = {a: call.texts(a.key) if a.repeatable else (call.required_text(a.key),) for a in given}
    if sum(names.count("-") for names in paths.values()) > 1:
        raise usage_error("Only one document can come from stdin. Give the others as files.")
    loaded = dict(values)
    for argument, names in paths.items():
        files = _expanded(names, argument.label) if argument.glob else names
        documents = tuple(read_file(name, argument.label) for name in files)
        loaded[argument.key] = documents if argument.repeatable else documents[0]
    return loaded


def within_limit(name: str, data: bytes) -> Document:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise UserError(
            f"{name} is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit for a supplied document. "
            "Make it again from fewer files: for a scan, use `exclude` in the config.",
            "too-large",
        )
    return Document(name, data)


def _expanded(names: Iterable[str], label: str) -> Iterable[str]:
    """Each file once, however many of the patterns match it."""
    files = (file for name in names for file in _matches(name, label))
    return {os.path.realpath(file): file for file in files}.values()


def _matches(name: str, label: str) -> list[str]:
    if os.path.lexists(name) or not any(wildcard in name for wildcard in "*?["):
        return [name]
    path = Path(name, "*") if name.endswith("**") else Path(name)
    try:
        # Unlike the `glob` module, this follows no link into a circle and skips no dotted folder.
        found = Path(path.anchor).glob(str(path.relative_to(path.anchor)))
        files = sorted(str(file) for file in found if file.is_file())
    except ValueError:
        raise usage_error(f"In '{name}', put `**` between slashes, as in `**/*.xml`.") from None
    if not files:
        message = f"No file matches '{name}'. Check {label}, and the step that writes its files."
        raise UserError(message, "unreadable-file")
    return files


def read_file(path: str, label: str) -> Document:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise usage_error(f"{label} is '-', but nothing is piped in. Pipe it or name a file.")
        return within_limit("stdin", sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1))
    try:
        with open(path, "rb") as file:
            return within_limit(path, file.read(MAX_DOCUMENT_BYTES + 1))
    except OSError as error:
        reason = "it is a folder" if os.path.isdir(path) else (error.strerror or "").lower()
        raise UserError(
            f"Cannot read '{path}': {reason}. Give {label} a readable file, or - for stdin.",
            "unreadable-file",
        ) from error
