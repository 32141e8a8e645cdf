"""The two sides of a change, and which of their lines it touches."""

from bisect import bisect_right
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from checkyourself.model.config import InlineWaiver
from checkyourself.project.facts import Project


class Hunk(NamedTuple):
    """Lines of the base, and those that stand for them in the head. They count from 1."""

    old: range
    new: range


class Edits:
    """How one file differs. White space makes no difference to a line."""

    def __init__(self, before: bytes, after: bytes) -> None:
        self.before, self.after = (
            [b"".join(line.split()) for line in text.split(b"\n")] for text in (before, after)
        )
        self.hunks = [] if before == after else _hunks(self.before, self.after)

    def touch(self, first: int, last: int) -> Hunk | None:
        """An edit of these lines of the base, or an insertion between two of them."""
        return next((h for h in self.hunks if h.old.start <= last and h.old.stop > first), None)

    def in_head(self, line: int) -> range:
        """Where a line of the base is now: itself, or all that replaced it."""
        position = bisect_right(self.hunks, line, key=lambda hunk: hunk.old.start)
        if not position:
            return range(line, line + 1)
        old, new = self.hunks[position - 1]
        moved = line + new.stop - old.stop
        return new if line in old else range(moved, moved + 1)

    @cached_property
    def words(self) -> bytes:
        """All the lines that were removed or added."""
        removed = (self.before[n - 1] for hunk in self.hunks for n in hunk.old)
        return b"\n".join((*removed, *(self.after[n - 1] for h in self.hunks for n in h.new)))


def _hunks(before: list[bytes], after: list[bytes]) -> list[Hunk]:
    pairs = zip(before, after, strict=False)
    same = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(before), len(after)))
    steps = SequenceMatcher(None, before[same:], after[same:]).get_opcodes()
    at = same + 1
    return [
        Hunk(range(at + a, at + b), range(at + c, at + d))
        for kind, a, b, c, d in steps
        if kind != "equal"
    ]


class Change:
    """What a rule that reads both sides is given."""

    def __init__(
        self, base: Project, head: Project, comments: frozenset[InlineWaiver] = frozenset()
    ) -> None:
        self.base = base
        self.head = head
        # The ignore comments that it adds.
        self.comments = comments
        self._edits: dict[str, Edits] = {}

    @cached_property
    def paths(self) -> frozenset[str]:
        """The files that it adds, edits or deletes."""
        listed = {*self.base.paths, *self.head.paths, *self.base.outside, *self.head.outside}
        return frozenset(p for p in listed if self.base.version(p) != self.head.version(p))

    @cached_property
    def undone(self) -> "Change":
        return Change(self.head, self.base)

    def edits(self, path: str) -> Edits:
        if path not in self._edits:
            texts = (
                side.text(path) if path in self.paths else b"" for side in (self.base, self.head)
            )
            self._edits[path] = Edits(*texts)
        return self._edits[path]
