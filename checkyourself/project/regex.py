"""Regular expressions that cost nothing until they are used."""

import re
from functools import cached_property
from typing import Any, AnyStr, Generic, cast


class Regex(Generic[AnyStr]):
    """A module-level pattern, compiled on first use.

    It has the methods of `re.Pattern`. Use `linear` wherever a pattern with repetition runs
    over a file's content: RE2 takes linear time on any input, but costs more per call.
    """

    def __init__(self, pattern: AnyStr, *, linear: bool = False) -> None:
        self.pattern: AnyStr = pattern
        self._linear = linear

    @cached_property
    def compiled(self) -> re.Pattern[AnyStr]:
        if not self._linear:
            return re.compile(self.pattern)
        import re2

        return cast(re.Pattern[AnyStr], re2.compile(self.pattern))

    def search(self, text: AnyStr, *span: int) -> re.Match[AnyStr] | None:
        return self.compiled.search(text, *span)

    def match(self, text: AnyStr, *span: int) -> re.Match[AnyStr] | None:
        return self.compiled.match(text, *span)

    def fullmatch(self, text: AnyStr) -> re.Match[AnyStr] | None:
        return self.compiled.fullmatch(text)

    def finditer(self, text: AnyStr, *span: int) -> list[re.Match[AnyStr]]:
        return list(self.compiled.finditer(text, *span))

    def findall(self, text: AnyStr) -> list[Any]:
        return self.compiled.findall(text)

    def sub(self, replacement: AnyStr, text: AnyStr) -> AnyStr:
        return self.compiled.sub(replacement, text)

    def split(self, text: AnyStr) -> list[AnyStr]:
        return self.compiled.split(text)
