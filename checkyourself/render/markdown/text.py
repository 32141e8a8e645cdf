"""Puts any words into GitHub's Markdown so that they stay words.

GitHub finds mentions, issue numbers, addresses, emoji and formulas after it has undone
backslash escapes. Only a code span stops it, so a word that could be one goes into a code span.
"""

import re
from collections.abc import Iterable, Sequence

from checkyourself.model.wording import clipped, printable, printable_lines
from checkyourself.render.review import split_fix

_LONGEST_PROSE = 1200
_LONGEST_CODE = 4000
_TOKEN = r"`[^`]+`|[^ `]+|."
_ACTIVE = r"(?i)[@#$`]|:[^ ]|www\.|gh-\d|[0-9a-f]{7}"
_MARKUP = r"[\\*_~\[\]<>&]|^[-+=:]|(?<=\d)[.)]$"


def prose(text: str) -> str:
    """One line of text, in which `backticks` mark code."""
    parts = [""]
    for token in re.findall(_TOKEN, printable(clipped(text, _LONGEST_PROSE))):
        if len(token) > 2 and token[0] == "`":
            part = code(token[1:-1])
        elif re.search(_ACTIVE, token):
            word = token.rstrip(".,;")
            part = code(word) + token[len(word) :]
        else:
            part = re.sub(_MARKUP, r"\\\g<0>", token)
        # Two code spans that touch would be read as one, with other fences.
        parts.append(f" {part}" if part[0] == "`" and parts[-1].endswith("`") else part)
    return "".join(parts).strip()


def code(text: str) -> str:
    text = printable(clipped(text, _LONGEST_PROSE)) or " "
    fence = fence_for(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(text: str, language: str = "") -> str:
    # The page may be printed to a workflow's log.
    text = printable_lines(clipped(text, _LONGEST_CODE))
    fence = fence_for(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def passage(text: str) -> str:
    """Prose and the indented code that follows it."""
    words, lines = split_fix(text)
    return f"{prose(words)}\n\n{code_block(lines)}" if lines else prose(words)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown. A head that ends in a colon is aligned right."""
    ruler = ["--:" if head.endswith(":") else "---" for head in heads]
    every = ([head.rstrip(":") for head in heads], ruler, *rows)
    escaped = ((cell.replace("|", "\\|") for cell in row) for row in every)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def folded(title: str, body: str) -> str:
    """`title` is HTML, and so must be the program's own words."""
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def fence_for(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
