"""The prefilter: one pass over a file tells which of all declared keywords it holds."""

from functools import lru_cache
from hashlib import blake2b

import hyperscan

# Every keyword declared so far, with its bit in a file's mask.
_BITS: dict[tuple[str, bool], int] = {}
_NAMED: dict[str, "Keywords"] = {}


class Keywords:
    """Literal words that pick the files worth reading. Declare them at module level."""

    __slots__ = ("mask", "name", "words")

    def __init__(self, *words: str, ignore_case: bool = False) -> None:
        self.words = words
        # The same in every process, which the mask is not.
        self.name = blake2b(repr((words, ignore_case)).encode(), digest_size=8).hexdigest()
        _NAMED[self.name] = self
        self.mask = 0
        for word in words:
            self.mask |= 1 << _BITS.setdefault((word, ignore_case), len(_BITS))


def keywords_named(name: str) -> Keywords:
    return _NAMED[name]


class Prefilter:
    """A matcher for all the keywords declared when it was made."""

    def __init__(self) -> None:
        self.known = (1 << len(_BITS)) - 1
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=[word.encode() for word in declared_words()],
            ids=list(_BITS.values()),
            flags=[
                hyperscan.HS_FLAG_SINGLEMATCH | (hyperscan.HS_FLAG_CASELESS if caseless else 0)
                for _, caseless in _BITS
            ],
            literal=True,
        )

    def mask(self, text: bytes) -> int:
        found = 0

        def on_match(bit: int, _start: int, _end: int, _flags: int, _context: object) -> None:
            nonlocal found
            found |= 1 << bit

        self._database.scan(text, match_event_handler=on_match)
        return found


def prefilter() -> Prefilter:
    return _compiled(len(_BITS))


@lru_cache(maxsize=1)
def _compiled(_keywords: int) -> Prefilter:
    return Prefilter()


def declared_words() -> list[str]:
    return [word for word, _ in _BITS]
