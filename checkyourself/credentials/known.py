"""Hides values that are already known to be secret, which no pattern would recognise."""

from collections.abc import Iterator
from urllib.parse import quote_from_bytes, unquote_to_bytes

from checkyourself.credentials.patterns import ends_word, short, starts_word
from checkyourself.credentials.placeholders import is_filler, looks_random
from checkyourself.credentials.places import Span
from checkyourself.credentials.redact import masked

# This much of a generated value gives it away, wherever the rest went.
_PIECE = 12
# A longer value is a key in a block, which only its pieces give away.
_WHOLE = 200
_HEAD = 3
_WORD = rb"[a-z]{1,11}|.{1,5}"
_QUOTES = (b'"', b"'")


class KnownSecrets:
    """Search time depends on the text, and not on how many values are known."""

    def __init__(self) -> None:
        # The spellings in lower case, each with whether it is an everyday word too.
        self._spellings: dict[bytes, bool] = {}
        self._lengths: dict[bytes, set[int]] = {}

    def add(self, value: bytes) -> None:
        for spelling in map(bytes.lower, _spellings(value)):
            if len(spelling) >= _HEAD:
                self._spellings[spelling] = _is_everyday(spelling)
                self._lengths.setdefault(spelling[:_HEAD], set()).add(len(spelling))

    def occur_in(self, text: str) -> bool:
        return any(self._occurrences(text.encode(errors="surrogatepass")))

    def hide(self, text: str) -> str:
        """A secret such as `admin` is hidden only where it stands as a value.

        Masking that word in every path and sentence would garble them, and so tell what it is.
        """
        data = text.encode(errors="surrogatepass")
        spans = [
            span
            for span, everyday in self._occurrences(data)
            if not everyday or _stands_as_value(data, *span)
        ]
        return masked(data, spans).decode(errors="surrogatepass") if spans else text

    def _occurrences(self, text: bytes) -> Iterator[tuple[Span, bool]]:
        lowered = text.lower() if self._lengths else b""
        for start in range(len(lowered)):
            for length in self._lengths.get(lowered[start : start + _HEAD], ()):
                end = start + length
                everyday = self._spellings.get(lowered[start:end]) if end <= len(text) else None
                if everyday is False or (
                    everyday and starts_word(text, start) and ends_word(text, end)
                ):
                    yield (start, end), everyday


def _spellings(value: bytes) -> Iterator[bytes]:
    """The value as code, JSON and URLs write it. A generated one counts piece by piece."""
    forms = {value}
    for plain in (short(rb"\\(\W)").sub(rb"\1", value), unquote_to_bytes(value)):
        forms |= {plain, short(rb"""(["'\\])""").sub(rb"\\\1", plain)}
        if len(value) < _WHOLE:
            forms.add(quote_from_bytes(plain, safe="").encode())
    for form in forms:
        parts = short(rb"\s|\\n").split(form)
        generated = [part for part in parts if looks_random(part)]
        if len(form) < _WHOLE or not generated:
            yield form
        for part in generated:
            yield from (part[at : at + _PIECE] for at in range(len(part) - _PIECE + 1))


def _is_everyday(value: bytes) -> bool:
    has_digit = bool(short(rb"\d").search(value))
    return bool(short(_WORD).fullmatch(value)) or (not has_digit and is_filler(value))


def _stands_as_value(text: bytes, start: int, end: int) -> bool:
    before, after = text[max(start - 1, 0) : start], text[end : end + 2].lstrip(b"\\")[:1]
    return before == b"=" or (before in _QUOTES and after == before)
