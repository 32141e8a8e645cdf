"""A file's new text as bytes, with the encoding and the line ends that it had."""

import codecs
from collections import Counter
from difflib import SequenceMatcher

from checkyourself.project.regex import Regex

_LINE = Regex(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def encoding_of(data: bytes) -> str:
    return _MARKS.get(data[:2], "utf-8")


def lines_of(data: bytes) -> list[str]:
    """With their ends and any byte order mark. Bytes that are not UTF-8 become lone surrogates."""
    return _LINE.findall(data.decode(encoding_of(data), _errors(data)))


def saved(before: bytes, text: str, model: bytes = b"") -> bytes | None:
    """Lines that stay keep their bytes. A new file takes the line ends of `model`.

    None if a line that changes has bytes that are not UTF-8, and would lose them.
    """
    old = lines_of(before)
    mark = "\ufeff" if old and old[0].startswith("\ufeff") else ""
    old[:1] = [line.removeprefix(mark) for line in old[:1]]
    ends = Counter(line[len(line.rstrip("\r\n")) :] for line in old or lines_of(model))
    end = next((end for end, _ in ends.most_common() if end), "\n")
    new: list[str] = _LINE.findall(text)
    same = SequenceMatcher(None, list(map(_as_read, old)), list(map(_bare, new)), autojunk=False)
    lines = [mark]
    for kind, start, stop, first, last in same.get_opcodes():
        if kind != "equal" and any("\ufffd" in line for line in new[first:last]):
            return None
        for at, line in enumerate(new[first:last], start):
            kept = old[at] if kind == "equal" and at < stop else _bare(line)
            lines.append(kept + end if line.endswith("\n") and kept == _bare(kept) else kept)
    return "".join(lines).encode(encoding_of(before), _errors(before))


def _errors(data: bytes) -> str:
    return "surrogateescape" if encoding_of(data) == "utf-8" else "surrogatepass"


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def _as_read(line: str) -> str:
    return _bare(line).encode(errors="surrogateescape").decode(errors="replace")
