"""Where an edit has moved the offsets of a file.

The answer is a guess from the lines' lengths and a byte of each one's checksum, so that it needs
no earlier text. Whoever uses it compares what lies at both places.
"""

from array import array
from bisect import bisect_right
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple
from zlib import crc32


class UnmappedError(Exception):
    """An offset lies in text that the other version lacks."""


def layout(text: bytes) -> bytes:
    lines = text.splitlines(keepends=True)
    return array("Q", [len(line) << 8 | crc32(line) & 0xFF for line in lines]).tobytes()


class _Run(NamedTuple):
    start: int
    moved_to: int
    length: int


class Shift:
    def __init__(self, runs: list[_Run]) -> None:
        self._runs = runs
        self._starts = [run.start for run in runs]

    def inverse(self) -> "Shift":
        return Shift([_Run(moved_to, start, length) for start, moved_to, length in self._runs])

    def span(self, start: int, end: int) -> tuple[int, int]:
        if not end:
            return start and self._offset(start), 0
        moved = self._offset(start)
        return moved, moved if end == start else self._offset(end - 1) + 1

    def _offset(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        if index < 0 or offset >= (run := self._runs[index]).start + run.length:
            raise UnmappedError
        return run.moved_to + offset - run.start


def shift_between(old_layout: bytes, new_layout: bytes) -> Shift:
    old, new = (array("Q", lines).tolist() for lines in (old_layout, new_layout))
    before, after = ([0, *accumulate(line >> 8 for line in lines)] for lines in (old, new))
    runs, old_end, new_end = [], 0, 0
    for i, j, size in _common_lines(old, new):
        # Of rewritten lines, the two ends stay: a function's start, or its closing bracket.
        shared = min(before[i] - old_end, after[j] - new_end)
        head, tail = shared // 2, shared - shared // 2
        runs.append(_Run(old_end, new_end, head))
        old_end, new_end = before[i + size], after[j + size]
        runs.append(_Run(before[i] - tail, after[j] - tail, old_end - before[i] + tail))
    return Shift([run for run in runs if run.length])


def _common_lines(old: list[int], new: list[int]) -> list[tuple[int, int, int]]:
    """Most edits are small, so the same start and end are not left to the slower matcher."""
    first = len(list(takewhile(bool, map(eq, old, new))))
    last = len(list(takewhile(bool, map(eq, reversed(old[first:]), reversed(new[first:])))))
    middle = SequenceMatcher(None, old[first : len(old) - last], new[first : len(new) - last])
    blocks = [(first + i, first + j, size) for i, j, size in middle.get_matching_blocks() if size]
    return [(0, 0, first), *blocks, (len(old) - last, len(new) - last, last)]
