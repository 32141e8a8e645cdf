"""Shares the costliest per-file facts with a forked process.

The child works through the files from the front while this process does its other work, and then
this one joins in from the back. Whatever the child does not deliver is computed here when it is
asked for, so a result never depends on it.
"""

import mmap
import os
import pickle
import signal
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, NoReturn

from checkyourself.project.facts import Project
from checkyourself.rules.checks import Groundwork

Task = tuple[Groundwork, str]


@contextmanager
def in_background(sides: Sequence[Project], tasks: list[Task]) -> Iterator[None]:
    """Computes the groundwork of these files, for every side, while the body runs."""
    if not tasks or not _can_fork():
        yield
        return
    with mmap.mmap(-1, len(tasks)) as claimed, _child(sides, tasks, claimed) as results:
        yield
        _work(sides, tasks, claimed, reversed(range(len(tasks))))
        with suppress(EOFError, pickle.UnpicklingError):
            for position, values in pickle.load(results).items():
                each, path = tasks[position]
                for (side, fact), value in zip(product(sides, each.facts), values, strict=True):
                    side.adopt(fact, path, value)


def _can_fork() -> bool:
    """A server runs each call on a thread of its own, where a fork could copy a held lock."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return hasattr(os, "fork") and on_main_thread and (os.cpu_count() or 1) > 1


@contextmanager
def _child(sides: Sequence[Project], tasks: list[Task], claimed: mmap.mmap) -> Iterator[Any]:
    reader, writer = os.pipe()
    pid = None
    # The only other thread draws the progress line, and shares nothing with the child.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), suppress(OSError):
        pid = os.fork()
    if pid == 0:
        os.close(reader)
        _serve(sides, tasks, claimed, writer)
    os.close(writer)
    try:
        with open(reader, "rb") as results:
            yield results
    finally:
        if pid:
            os.kill(pid, signal.SIGTERM)
            os.waitpid(pid, 0)


def _serve(sides: Sequence[Project], tasks: list[Task], claimed: mmap.mmap, pipe: int) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            done = _work(sides, tasks, claimed, range(len(tasks)))
        finally:
            for side in sides:
                side.snapshot.close()
        with open(pipe, "wb") as results:
            pickle.dump(done, results, pickle.HIGHEST_PROTOCOL)
    finally:
        os._exit(0)


def _work(
    sides: Sequence[Project], tasks: list[Task], claimed: mmap.mmap, order: Iterable[int]
) -> dict[int, list[object]]:
    """Takes tasks until it meets the other process. If both take one, they only repeat work."""
    done = {}
    for position in order:
        if claimed[position]:
            break
        claimed[position] = 1
        each, path = tasks[position]
        with suppress(RecursionError):  # The check that asks for it reports the file.
            done[position] = [fact(side, path) for side, fact in product(sides, each.facts)]
    return done
