"""The simple commands of a shell script, as far as their first words tell."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from checkyourself.project.regex import Regex

_COMMENT = Regex(r"(?m)(?:^|\s)#.*")
# Quoted text and workflow expressions are not split.
_COMMAND = Regex(r"""(?:\$\{\{.*?\}\}|"[^"]*"|'[^']*'|[^\n;&|()])+""", linear=True)
_PREFIX = Regex(
    r"(?:(?:sudo|time|exec|env|if|then|else|do|!|corepack|xvfb-run|--[\w-]+=\S+|\w+=\S*) )*",
    linear=True,
)
_HERE_DOCUMENT = Regex(r"""(?<!<)<<-? *["']?([A-Za-z_]\w*)["']?""")
_FUNCTION = Regex(r"\s*(?:function +([\w-]+)(?: *\(\))?|([\w-]+) *\(\))")


def commands(script: str) -> list[str]:
    """Each on one line, without the likes of `sudo` or `CI=1` before it."""
    pieces = _COMMAND.findall(_COMMENT.sub("", script).replace("\\\n", " ")) if script else []
    spaced = (" ".join(piece.split()) for piece in pieces)
    return [piece[match.end() :] for piece in spaced if piece and (match := _PREFIX.match(piece))]


class Step(NamedTuple):
    command: str
    # Counted from 0.
    line: int
    # The tests that it stands behind, with `!` before one that must fail.
    tests: tuple[str, ...]
    # The shell function that holds it, if any.
    function: str
    # With what is set for it, such as `CI=1`.
    whole: str


def steps(script: str) -> Iterator[Step]:
    """The commands, each with the branches that it is in. A test that is a command counts too."""
    blocks: list[str] = []
    function, depth = "", 0
    for number, line in _logical_lines(script):
        if defined := _FUNCTION.match(line):
            function, depth, line = defined[1] or defined[2], 0, line[defined.end() :]
        inline: list[str] = []
        for match in _COMMAND.finditer(line):
            whole = " ".join(match[0].split())
            depth += whole.split().count("{") - whole.split().count("}")
            whole = whole.strip("{} ") if whole[:1] in "{}" else whole
            first, _, rest = whole.removeprefix("then ").partition(" ")
            prefix = _PREFIX.match(whole.removeprefix("el") if first == "elif" else whole)
            command = whole[prefix.end() + 2 * (first == "elif") :] if prefix else whole
            is_test = command.startswith(("[", "test "))
            if first in ("fi", "esac", "elif") and blocks:
                blocks.pop()
            elif first == "else" and blocks:
                blocks[-1] = blocks[-1] and f"!{blocks[-1]}".removeprefix("!!")
            if first in ("if", "elif", "case"):
                blocks.append(rest if is_test or first == "case" else "")
            elif is_test:
                inline.append("!" * line[match.end() :].startswith("||") + command)
            if command and not is_test and first not in ("fi", "esac", "case"):
                yield Step(command, number, (*filter(None, blocks), *inline), function, whole)
            if line[match.end() :].startswith(";"):
                inline = []
        function = "" if "}" in line and depth <= 0 else function


def _logical_lines(script: str) -> Iterator[tuple[int, str]]:
    """A here-document becomes an argument of its command."""
    pending, first = "", 0
    lines = enumerate(f"{script}\n".split("\n"))
    for number, line in lines:
        first = first if pending else number
        pending += _COMMENT.sub("", line)
        if here := _HERE_DOCUMENT.search(pending):
            body = takewhile(here[1].__ne__, (text.strip() for _, text in lines))
            given = " ".join(body).replace('"', "")
            pending = f'{pending[: here.start()]} "{given}"{pending[here.end() :]}'
        if pending.rstrip().endswith(("\\", "&&", "||")):
            pending = pending.rstrip().removesuffix("\\") + " "
        else:
            yield first, pending
            pending = ""
