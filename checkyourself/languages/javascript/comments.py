"""Blanks the comments of a script or a page, for searches that need no syntax tree."""

from checkyourself.languages.javascript.components import BLANK
from checkyourself.project.regex import Regex

# Only where a comment plainly starts: `"image/*"` and `https://` are not comments.
_COMMENT = Regex(
    rb"(?s)/(?:(?<![^\s;{,]/)/[^\n]*|(?<![^\s;{,(]/)\*.*?(?:\*/|\Z))|<!--(?<!\S<!--).*?(?:-->|\Z)"
)


def without_comments(text: bytes) -> bytes:
    """Offsets stay true."""
    code = bytearray(text)
    for comment in _COMMENT.finditer(text):
        start, end = comment.span()
        code[start:end] = text[start:end].translate(BLANK)
    return bytes(code)
