"""Path patterns in gitignore syntax."""

import fnmatch
import glob
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache


class PathPatterns:
    """Patterns in order. The last one that matches decides, and `!` takes a path back.

    An accent matches whether it is one character with its letter or two, as macOS may write it.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        patterns = (unicodedata.normalize("NFC", line).rstrip() for line in lines)
        self._patterns = [p for p in patterns if p.strip("!/") and not p.startswith("#")][::-1]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def decide(self, path: str, *, folder: bool = False) -> bool | None:
        """Whether the patterns pick this very path, or None if none speaks of it."""
        path = unicodedata.normalize("NFC", path)
        for pattern in self._patterns:
            body = pattern.removeprefix("!")
            if (folder or not body.endswith("/")) and _matcher(body.rstrip("/"))(path):
                return body == pattern
        return None

    def matches(self, path: str) -> bool:
        """Whether they pick this file or one of the folders above it."""
        if not self._patterns:
            return False
        parts = path.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
        return any(self.decide(name, folder=True) for name in folders) or bool(self.decide(path))


@cache
def _matcher(pattern: str) -> Callable[[str], bool]:
    anchored = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
    if anchored.endswith("/**"):
        anchored += "/*"
    steps = [None if step == "**" else _name_matcher(step) for step in anchored.split("/")]

    def matches(path: str) -> bool:
        names = path.split("/")
        if steps[-1] and not steps[-1](names[-1]):
            return False
        # How many names the steps so far can have consumed. `**` takes any number.
        reached = [0]
        for step in steps:
            if step is None:
                reached = list(range(reached[0], len(names) + 1)) if reached else []
            else:
                reached = [at + 1 for at in reached if at < len(names) and step(names[at])]
        return len(names) in reached

    return matches


def _name_matcher(step: str) -> Callable[[str], object]:
    """Git escapes with a backslash and negates with `^` too, where fnmatch does neither."""
    if not any(character in step for character in "*?[\\"):
        return step.__eq__
    unescaped = re.sub(r"\\(.)", lambda match: glob.escape(match[1]), step.replace("[^", "[!"))
    return re.compile(fnmatch.translate(unescaped)).match
