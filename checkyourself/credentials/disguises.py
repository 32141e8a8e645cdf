"""Tokens that are written so that no search finds them whole: in base64, or in pieces."""

import base64
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from checkyourself.credentials.format import Credential, Harm, literals
from checkyourself.credentials.formats import FORMATS
from checkyourself.credentials.patterns import linear, short

Search = Callable[[bytes], Iterable[Credential]]

_PIECE = r"""["'][\w.:/+=-]+["']"""
_PIECES = rf"{_PIECE}(?:\s*\+\s*{_PIECE})+|\[\s*{_PIECE}(?:,\s*{_PIECE})+,?\s*\]\.join\(.{{2}}\)"


def find_disguised(search: Search, text: bytes) -> Iterator[Credential]:
    for match in linear(_pattern()).finditer(text):
        found = (each for each in search(_plain(match.group())) if each.harm is not Harm.NONE)
        if token := next(found, None):
            yield token._replace(start=match.start(), end=match.end(), disguised=True)


def _plain(written: bytes) -> bytes:
    if pieces := short(_PIECE.encode()).findall(written):
        return b"".join(piece[1:-1] for piece in pieces)
    return base64.b64decode(written + b"==") if len(written) % 4 != 1 else b""


@cache
def _pattern() -> str:
    """A value's prefix decides how it starts in base64."""
    live = (format for format in FORMATS if format.prefixed and format.harm is Harm.LIVE)
    prefixes = (word.encode()[:6] for word in ("eyJ", *(w for f in live for w in f.keywords)))
    starts = {base64.b64encode(word).decode()[: len(word) * 4 // 3] for word in prefixes}
    return rf"\b(?:{literals(sorted(starts))})[A-Za-z0-9+/]{{16,}}|{_PIECES}"
