"""Small turns of phrase that every room needs, and the one way to make any text safe to print."""

import re
from collections.abc import Sequence
from typing import SupportsFloat


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def first_few(names: Sequence[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def listed(items: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c"."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def in_tenths(points: SupportsFloat) -> str:
    return f"{round(float(points), 1):g}"


def printable(text: str) -> str:
    """One line with no control codes, and no `##[`, which GitHub's runner obeys anywhere."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs(4))
    return text.replace("##[", "## [")


def without_commands(text: str) -> str:
    """In a GitHub Actions log, a line that starts with two colons is a command."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text)


def printable_lines(text: str) -> str:
    """Lines that a terminal or a CI log will show and not obey."""
    return without_commands("\n".join(map(printable, text.split("\n"))))


def unformatted(code: str) -> str:
    """Code as a finding's subject: its names alone, which no formatter changes."""
    return " ".join(re.findall(r"\w+", code))
