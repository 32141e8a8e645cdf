"""A unified diff that `git apply` and `patch -p1` take, and that shows no secret."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from checkyourself.fixes.saving import encoding_of
from checkyourself.model.fix import FileChange
from checkyourself.model.wording import without_commands
from checkyourself.project.regex import Regex

_LONE_RETURN = Regex(r"\r(?!\n)")
_LINE = Regex(r"[^\n]*\n|[^\n]+")
_CONTROL = Regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|##\[")
_PLAIN_PATH = Regex(r"[!#-\[\]-~]+")
_CONTEXTS = (3, 2, 1)


def patch_of(change: FileChange, clean: Callable[[str], str]) -> str | None:
    """With fewer lines around an edit where those cannot be shown. None if even one cannot."""
    old, new = _lines(change.before or b""), _lines(change.after)
    source = "/dev/null" if change.before is None else _quoted(f"a/{change.path}")
    header = f"--- {source}\n+++ {_quoted(f'b/{change.path}')}\n"
    # A secret may span lines, or be known as one only by the line before.
    shown = {line for lines in (old, new) for line in _LINE.findall(clean("".join(lines)))}
    for context in _CONTEXTS:
        hunks = list(_hunks(old, new, context))
        is_safe = all(line in shown and _is_inert(line) for _, lines in hunks for _, line in lines)
        if is_safe and clean(change.path) == change.path:
            return header + "".join(_written(*hunk) for hunk in hunks)
    return None


def _lines(data: bytes) -> list[str]:
    text = _LONE_RETURN.sub("\n", data.decode(encoding_of(data), "replace"))
    lines: list[str] = _LINE.findall(text)
    return lines


def _is_inert(line: str) -> bool:
    """Whether a terminal and a CI log would only show it."""
    return not _CONTROL.search(line.removesuffix("\r\n")) and without_commands(line) == line


def _hunks(
    old: list[str], new: list[str], context: int
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(context):
        lines: list[tuple[str, str]] = []
        for kind, start, stop, first, last in group:
            lines += ((" " if kind == "equal" else "-", line) for line in old[start:stop])
            lines += (("+", line) for line in new[first:last] if kind != "equal")
        yield (
            f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n",
            lines,
        )


def _span(start: int, stop: int) -> str:
    return f"{start + (stop > start)},{stop - start}"


def _written(header: str, lines: list[tuple[str, str]]) -> str:
    unended = "\n\\ No newline at end of file\n"
    return header + "".join(sign + line + unended * (line[-1] != "\n") for sign, line in lines)


def _quoted(path: str) -> str:
    if _PLAIN_PATH.fullmatch(path):
        return path
    data = path.encode(errors="surrogateescape")
    escaped = (chr(b) if b == 32 or _PLAIN_PATH.fullmatch(chr(b)) else f"\\{b:03o}" for b in data)
    return f'"{"".join(escaped)}"'
