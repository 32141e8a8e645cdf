"""A document that is sent to a tool: its content, or the path of a file under the scan root."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from checkyourself.interface.inputs import read_file, within_limit
from checkyourself.interface.values import usage_error
from checkyourself.model.document import Document
from checkyourself.model.errors import UserError

# An error may quote a document, so a key file or an env file is never opened as one.
_SUFFIXES = (".json", ".sarif", ".xml", ".yml", ".yaml")
_LONGEST_PATH = 1000
_CONTENT = re.compile(r"[\n\r\0]|^\W*[{<]|:\s|^\s*$|^\s*\[(?!.*\.\w+$)")


class Documents(NamedTuple):
    reachable: Callable[[str | Path], Path]
    project: str

    def read(self, name: str, sent: object) -> Document:
        """`name` is the argument's."""
        if isinstance(sent, str) and len(sent) <= _LONGEST_PATH and not _CONTENT.search(sent):
            return read_file(str(self._file(name, sent)), f"'{name}'")._replace(name=sent)
        if not isinstance(sent, dict | list | str):
            raise usage_error(f"'{name}' must be a document: a path, an object, an array or text.")
        text = sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)
        return within_limit(name, text.encode("utf-8", "backslashreplace"))

    def _file(self, name: str, path: str) -> Path:
        """A relative path may start at the project or at the root, if only one has the file."""
        reached, refusals = [], []
        for start in (self.project, "."):
            try:
                reached.append(self.reachable(Path(start, path)))
            except UserError as refusal:
                refusals.append(refusal)
        files = list(dict.fromkeys(file for file in reached if file.is_file()))
        if not files:
            message = f"'{name}' names '{path}', which is no file. Give a path or the content."
            raise refusals[0] if not reached else UserError(message, "unreadable-file")
        if len(files) > 1:
            raise usage_error(f"Both the project and the root have '{path}'. Give its full path.")
        if not files[0].name.lower().endswith(_SUFFIXES):
            raise usage_error(f"'{name}' takes a file whose name ends in {', '.join(_SUFFIXES)}.")
        return files[0]
