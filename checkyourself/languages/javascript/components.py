"""The scripts inside a page, or a Vue, Svelte or Astro component."""

from collections.abc import Iterator

from checkyourself.languages.repair import Span
from checkyourself.project.regex import Regex

# For `bytes.translate`: keeps the line ends, and turns all else to spaces.
BLANK = bytes(byte if byte == 10 else 32 for byte in range(256))

_ATTRIBUTES = rb"""(?:[^>"'{]|"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\})*?"""
_SCRIPT_OR_COMMENT = Regex(
    rb"(?is)<!--.*?-->|<script(\s%s)??(?:/>|>(.*?)</script)" % _ATTRIBUTES, linear=True
)
_FRONT_MATTER = Regex(rb"(?s)\A\s*---(.*?)\n---", linear=True)
_TYPE = Regex(rb"""(?i)\s(?:type|lang)\s*=\s*["']?([\w/+-]+)""")
_SCRIPT_TYPE = Regex(
    rb"(?i)module|[jt]sx?|(?:\w+/)?(?:(?:java|ecma|type)script|babel|jsx|partytown)"
)
_TYPESCRIPT = Regex(rb"""<script\s[^>]*lang=["']?ts\b""", linear=True)


def scripts_in(text: bytes, suffix: str) -> bytes:
    """The file with all but its scripts blanked, so that offsets stay true."""
    code = bytearray(text.translate(BLANK))
    front = _FRONT_MATTER.match(text) if suffix == ".astro" else None
    for start, end in (*([front.span(1)] if front else ()), *script_spans(text, suffix)):
        code[start:end] = text[start:end]
    return bytes(code)


def script_spans(text: bytes, suffix: str) -> Iterator[Span]:
    """The content of each script tag that holds code, and not data or a template."""
    front = _FRONT_MATTER.match(text) if suffix == ".astro" else None
    for tag in _SCRIPT_OR_COMMENT.finditer(text, front.end() if front else 0):
        if tag[2] and all(map(_SCRIPT_TYPE.fullmatch, _TYPE.findall(tag[1] or b""))):
            yield tag.span(2)


def is_typescript(component: bytes) -> bool:
    return bool(_TYPESCRIPT.search(component))
