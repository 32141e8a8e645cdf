"""The simple commands of a shell script, as far as their first words tell."""

from checkyourself.project.regex import Regex

_COMMENT = Regex(r"(?m)(?:^|\s)#.*")
# Quoted text and workflow expressions are not split.
_COMMAND = Regex(r"""(?:\$\{\{.*?\}\}|"[^"]*"|'[^']*'|[^\n;&|()])+""", linear=True)
_PREFIX = Regex(
    r"(?:(?:sudo|time|exec|env|if|then|else|do|!|corepack|xvfb-run|--[\w-]+=\S+|\w+=\S*) )*",
    linear=True,
)


def commands(script: str) -> list[str]:
    """Each on one line, without the likes of `sudo` or `CI=1` before it."""
    pieces = _COMMAND.findall(_COMMENT.sub("", script).replace("\\\n", " ")) if script else []
    spaced = (" ".join(piece.split()) for piece in pieces)
    return [piece[match.end() :] for piece in spaced if piece and (match := _PREFIX.match(piece))]
