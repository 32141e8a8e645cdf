"""The one function that all quoted text passes through.

It hides more than the rules report: public keys, near misses and weak passwords too. Hiding a
harmless value costs nothing, while prose, code and identifiers have to stay readable.
"""

from collections.abc import Iterator
from functools import lru_cache

from checkyourself.credentials.assignments import find_assigned
from checkyourself.credentials.format import literals
from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.matcher import find_by_keyword, holds_keyword
from checkyourself.credentials.patterns import linear, starts_word
from checkyourself.credentials.placeholders import looks_random
from checkyourself.credentials.places import (
    Span,
    authorization_values,
    named_values,
    passwords_in_place,
)

MASK = "[redacted]"
_MASK = MASK.encode()

_PREFIXES = [word for format in FORMATS if format.prefixed for word in format.keywords]
_NEAR_MISS = (
    rf"(?:{literals(sorted([*_PREFIXES, 'AKIA', 'ASIA', 'AIza', 'eyJ'], key=len, reverse=True))})"
    r"([\w-]{8,}(?:[.+/][\w-]{10,})*)"
)
_NAMES = (b"key", b"secret", b"token", b"pass", b"pwd", b"authorization")
_JOINTS = (b"=", b":", b'"', b"'", b"--", b"||", b"??")


def redact(text: str) -> str:
    """The text with every credential in it replaced by `MASK`."""
    return _remembered(text) if len(text) < 1000 else _redacted(text)


def _redacted(text: str) -> str:
    data = original = text.encode(errors="surrogatepass")
    # Hiding one value can bring another within reach of the name that gives it away.
    while (hidden := masked(data, sorted(_spans(data)))) != data:
        data = hidden
    return text if data is original else data.decode(errors="surrogatepass")


# Findings of one rule repeat most of their text.
_remembered = lru_cache(maxsize=2**10)(_redacted)


def masked(text: bytes, spans: list[Span]) -> bytes:
    """The spans come in the order of their starts, and may overlap."""
    parts: list[bytes] = []
    done = 0
    for start, end in spans:
        while end < len(text) and text[end] & 0xC0 == 0x80:  # Never split a character.
            end += 1
        if start >= done:
            parts += text[done:start], _MASK
        done = max(done, end)
    return b"".join(parts) + text[done:]


def _spans(text: bytes) -> Iterator[Span]:
    if b"eyJ" in text or b"ASIA" in text or holds_keyword(text):
        yield from ((token.start, token.end) for token in find_by_keyword(text))
        yield from _near_misses(text)
    yield from passwords_in_place(text)
    lowered = text.lower()
    if b"bearer" in lowered or b"basic" in lowered or b"authorization" in lowered:
        yield from authorization_values(text)
    if _may_name_a_value(lowered):
        yield from ((found.start, found.end) for found in find_assigned(text))
        yield from named_values(text)


def _may_name_a_value(lowered: bytes) -> bool:
    """Most text has a credential's name with no value, or neither."""
    return any(map(lowered.__contains__, _NAMES)) and any(map(lowered.__contains__, _JOINTS))


def _near_misses(text: bytes) -> Iterator[Span]:
    """A known prefix and a random tail: a token that is cut short, mistyped or of a new kind."""
    for match in linear(_NEAR_MISS).finditer(text):
        distinctive = match.start(1) - match.start() > 3 and len(match.group(1)) >= 20
        if (distinctive or starts_word(text, match.start())) and looks_random(match.group(1), 8):
            yield match.span()
