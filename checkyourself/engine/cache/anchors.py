"""Keeps the project's text out of the cache: a word is stored as the place where it is written.

A checksum finds it again after an edit. So that it confirms no guess at a password, its key is
stored only under the hashes of a few of the project's files: reading the cache takes the code.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from heapq import nlargest
from typing import NamedTuple

from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

WORD = Regex(rb"([0-9A-Za-z\x80-\xff]+)")
_KEY_BYTES = 16
_KEYHOLDERS = 8


class Anchor(NamedTuple):
    """A word is all or part of one that the code has, as after `\\n` or in `ownerId`."""

    # Up to two files that have that one, each with its offset, so that one edit loses nothing.
    places: list[tuple[str, int]]
    checksum: str
    whole_length: int
    offset: int
    length: int
    # The analysis has put it in lower case.
    is_lowered: bool


class Source:
    """The code that words may have come from."""

    def __init__(self, project: Project, paths: Iterable[str]) -> None:
        self._texts = {path: project.text(path) for path in paths}
        self._key = os.urandom(_KEY_BYTES)
        held = [dict.fromkeys(WORD.findall(text), path) for path, text in self._texts.items()]
        self._first, self._last = dict[bytes, str](), dict[bytes, str]()
        for forward, backward in zip(held, reversed(held), strict=True):
            self._last.update(forward)
            self._first.update(backward)
        self._words = b" %s " % b" ".join(self._first)
        self._lowered = self._words.lower()

    def locked_keys(self) -> dict[str, tuple[str, str]]:
        """Under each of the largest files, with a checksum of its own."""
        largest = nlargest(_KEYHOLDERS, self._texts, key=lambda path: len(self._texts[path]))
        proof = _checksum(self._key, b"")
        return {path: (_masked(self._key, self._texts[path]).hex(), proof) for path in largest}

    def anchor(self, word: bytes) -> Anchor | None:
        """None for a word of our own."""
        whole, offset = (word, 0) if word in self._first else self._around(word)
        if not whole:
            return None
        paths = dict.fromkeys((self._first[whole], self._last[whole]))
        places = [(path, self._texts[path].find(whole)) for path in paths]
        is_lowered = not whole.startswith(word, offset)
        return Anchor(
            places, _checksum(self._key, whole), len(whole), offset, len(word), is_lowered
        )

    def _around(self, part: bytes) -> tuple[bytes, int]:
        if (at := self._words.find(part)) < 0 and (at := self._lowered.find(part)) < 0:
            return b"", 0
        start = self._words.rfind(b" ", 0, at) + 1
        return self._words[start : self._words.find(b" ", at)], at - start


class Reader:
    """Finds the words again, in whichever state of the project still has them."""

    def __init__(self, sides: Sequence[Project], locked: dict[str, tuple[str, str]]) -> None:
        self._sides = sides
        tries = (
            (_masked(bytes.fromhex(masked), side.text(path)), proof)
            for path, (masked, proof) in locked.items()
            for side in sides
        )
        self._key = next((key for key, proof in tries if _checksum(key, b"") == proof), b"")
        self._words_in = cache(self._by_checksum)

    def word(self, anchor: Anchor) -> bytes | None:
        for path, start in anchor.places if self._key else ():
            whole = self._sides[0].text(path)[start : start + anchor.whole_length]
            if _checksum(self._key, whole) != anchor.checksum:
                whole = self._words_in(path).get(anchor.checksum, b"")
            if word := whole[anchor.offset : anchor.offset + anchor.length]:
                return word.lower() if anchor.is_lowered else word
        return None

    def _by_checksum(self, path: str) -> dict[str, bytes]:
        words = {word for side in self._sides for word in WORD.findall(side.text(path))}
        return {_checksum(self._key, word): word for word in words}


def _checksum(key: bytes, word: bytes) -> str:
    return blake2b(word, digest_size=8, key=key).hexdigest()


def _masked(key: bytes, text: bytes) -> bytes:
    """Its own inverse."""
    pad = blake2b(text, digest_size=_KEY_BYTES).digest()
    return bytes(a ^ b for a, b in zip(key, pad, strict=True))
